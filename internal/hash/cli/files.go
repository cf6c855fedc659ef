package cli

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/sweetspot/sweetspot/internal/hash/manifest"
)

// statOf describes the file behind a standard stream, or returns nil.
func statOf[Stream any](stream Stream) fs.FileInfo {
	if file, ok := any(stream).(*os.File); ok {
		info, _ := file.Stat()
		return info
	}
	return nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// isWithin reports whether a file is the same as root, or below it.
func isWithin(path, root string) bool {
	wanted, _ := os.Stat(root)
	path, _ = filepath.EvalSymlinks(path)
	path, _ = filepath.Abs(path)
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if info, _ := os.Stat(path); os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}

// overwritesInput reports whether output is among what the paths hold, and is something other than an earlier manifest.
func overwritesInput(output string, paths []string) bool {
	old, err := os.Stat(output)
	if err != nil || !old.Mode().IsRegular() || isManifest(output) || old.Size() == 0 {
		return false
	}
	return slices.ContainsFunc(paths, func(path string) bool { return isWithin(output, path) })
}

func isManifest(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	first, err := manifest.NewReader(file).Next()
	return err == nil && first.Kind == manifest.Entry
}

// An atomicFile takes its target's place only when it is complete. A manifest
// can be larger than memory allows, so it is written as it comes.
type atomicFile struct {
	*os.File
	target     string        // empty if it is written in place, as a device must be
	identities []fs.FileInfo // of itself and of what it replaces
}

func createAtomic(path string) (*atomicFile, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &atomicFile{File: file}, err
	}
	temporary := filepath.Join(filepath.Dir(path), manifest.TemporaryName())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	f := &atomicFile{File: file, target: path, identities: []fs.FileInfo{statOf(file)}}
	if old != nil {
		f.identities = append(f.identities, old)
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return nil, f.finish(err)
		}
	}
	return f, nil
}

func (f *atomicFile) inPlace() bool { return f.target == "" }

// finishAsPartial puts the file beside its target, under a name that nothing has, and returns that.
func (f *atomicFile) finishAsPartial() (string, error) {
	stem := f.target + ".partial"
	f.target = stem
	for n := 2; exists(f.target); n++ {
		f.target = fmt.Sprint(stem, n)
	}
	return f.target, f.finish(nil)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// finish puts the file in place if err is nil, and otherwise removes it.
func (f *atomicFile) finish(err error) error {
	if f.inPlace() {
		return cmp.Or(err, f.Close())
	}
	if err == nil {
		err = f.Sync()
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), f.target)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}
