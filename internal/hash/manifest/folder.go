package manifest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sweetspot/sweetspot/internal/hash/tree"
)

// A Folder is a tree that manifests should cover, with the files that they have listed so far.
type Folder struct {
	path, absolute, workingDir string
	listed                     nameSet
}

// NewFolder returns a Folder for path.
func NewFolder(path string) (*Folder, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, syscall.ENOTDIR
	}
	wd, err := os.Getwd()
	f := &Folder{path: path, workingDir: wd}
	f.absolute = f.resolve(path)
	return f, err
}

func (f *Folder) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.workingDir, path)
}

// base returns what to put before the names of a manifest that starts with
// these lines. A manifest is made either outside the folder, with names that
// lead into it, or inside, with names relative to it.
func (f *Folder) base(lines []Line) string {
	if f == nil {
		return ""
	}
	leadIn, foundOutside, foundInside := false, 0, 0
	for _, l := range lines {
		if l.Kind != Entry {
			continue
		}
		if rel, err := filepath.Rel(f.absolute, f.resolve(l.Name)); err == nil && filepath.IsLocal(rel) {
			if leadIn = true; exists(l.Name) {
				foundOutside++
			}
		}
		if exists(filepath.Join(f.path, l.Name)) {
			foundInside++
		}
	}
	if leadIn && foundOutside >= foundInside {
		return ""
	}
	return strings.TrimSuffix(f.path, "/") + "/"
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// locate returns the path of a listed file, and remembers that it is listed.
func (f *Folder) locate(base, name string) string {
	if f == nil {
		return name
	}
	if !filepath.IsAbs(name) && name != "-" {
		name = base + name
	}
	f.listed.add(f.resolve(name))
	return name
}

// Unlisted reports what the folder holds that no manifest listed, apart from the given files, and whether there was nothing.
// A link or a special file counts: nothing says whether it is new, or what it was before.
func (c *Checker) Unlisted(ctx context.Context, except []fs.FileInfo) (bool, error) {
	f := c.Folder
	f.listed.sort()
	type finding struct {
		path string
		err  error
	}
	note := func(s *tree.Source[finding], path string, err error) {
		if f.listed.has(f.resolve(path)) && (err == nil || hasNoContent(err)) {
			return
		}
		info, _ := os.Lstat(path) // one that has gone is none of the exceptions
		if !slices.ContainsFunc(except, func(e fs.FileInfo) bool { return os.SameFile(e, info) }) {
			s.Note(finding{path, err})
		}
	}
	extra, unchecked, unreadable := 0, 0, 0
	_, err := tree.Hash(ctx, c.Tree, func(s *tree.Source[finding]) error {
		return s.Walk(f.path, func(dir, name string, err error) { note(s, dir+name, err) })
	}, func(r *tree.Result[finding]) error {
		switch path, err := r.Tag.path, r.Tag.err; {
		case hasNoContent(err):
			unchecked++
			return c.say(path, "NOT CHECKED")
		case err != nil:
			unreadable++
			c.Complain(Problem(path, err))
		case IsUnfinished(path):
			c.Complain(SkippedUnfinished(path))
		default:
			extra++
			return c.say(path, "NOT LISTED")
		}
		return nil
	})
	if !c.Status {
		in := " in " + Quote(f.path)
		c.warn(extra, "file"+in+" is not listed", "files"+in+" are not listed")
		const fix = " checked; give -follow, here and when hashing, or -exclude"
		c.warn(unchecked, "link or special file"+in+" was not"+fix, "links or special files"+in+" were not"+fix)
	}
	return extra+unchecked+unreadable == 0, err
}

func hasNoContent(err error) bool { return err == tree.ErrLink || err == tree.ErrSpecial }
