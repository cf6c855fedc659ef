//go:build !linux || purego

package tree

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

type file struct{ *os.File }

// A state is what is known of an open file at one moment.
type state struct{ fs.FileInfo }

func (s *state) regular() bool      { return s.Mode().IsRegular() }
func (s *state) length() int64      { return s.Size() }
func (s *state) changed() time.Time { return s.ModTime() }
func (s *state) same(t *state) bool { return s.Size() == t.Size() && s.ModTime().Equal(t.ModTime()) }

type identities []fs.FileInfo

func identify(infos []fs.FileInfo) identities { return infos }

func (ids identities) has(s *state) bool {
	return slices.ContainsFunc(ids, func(id fs.FileInfo) bool { return os.SameFile(id, s.FileInfo) })
}

type opener struct{}

func (*opener) close() {}

func (*opener) open(dir, name string, _ bool) (file, error) {
	f, err := os.Open(dir + name)
	return file{f}, err
}

func (f *file) stat() (state, error) {
	info, err := f.Stat()
	return state{info}, err
}

func (f *file) close() { f.Close() }

func isRegular(path string) (bool, error) {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular(), err
}

// readDir calls found for each entry of a folder, in any order.
func readDir(path string, found func(name []byte, kind fs.FileMode)) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		entries, err := dir.ReadDir(1024)
		for _, e := range entries {
			found([]byte(e.Name()), e.Type())
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}
