package manifest

import (
	"context"
	"fmt"
	"hash/maphash"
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

	// Names are kept as 64-bit hashes under a random seed, so that a million
	// take 8 MB. Among that many, an unlisted file escapes once in 10¹³.
	seed   maphash.Seed
	listed []uint64
}

// NewFolder returns a Folder for path.
func NewFolder(path string) (*Folder, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, syscall.ENOTDIR
	}
	wd, err := os.Getwd()
	f := &Folder{path: path, workingDir: wd, seed: maphash.MakeSeed()}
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
	f.listed = append(f.listed, maphash.String(f.seed, f.resolve(name)))
	return name
}

// Unlisted reports the files in the folder that no manifest listed, apart from the given ones, and whether there were none.
func (c *Checker) Unlisted(ctx context.Context, except []fs.FileInfo) (bool, error) {
	f := c.Folder
	slices.Sort(f.listed)
	type finding struct {
		path string
		err  error
	}
	extra, unreadable := 0, 0
	stats, err := tree.Hash(ctx, c.Tree, func(s *tree.Source[finding]) error {
		return s.Walk(f.path, func(dir, name string, err error) {
			if _, listed := slices.BinarySearch(f.listed, maphash.String(f.seed, f.resolve(dir+name))); listed && err == nil {
				return
			}
			info, statErr := os.Stat(dir + name)
			if statErr != nil || !slices.ContainsFunc(except, func(e fs.FileInfo) bool { return os.SameFile(e, info) }) {
				s.Note(finding{dir + name, err})
			}
		})
	}, func(r *tree.Result[finding]) error {
		if r.Tag.err != nil {
			unreadable++
			c.Complain(Problem(r.Tag.path, r.Tag.err))
			return nil
		}
		extra++
		return c.say(r.Tag.path, "NOT LISTED")
	})
	c.Stats.Links, c.Stats.Special = stats.Links, stats.Special
	if extra == 1 && !c.Status {
		c.Complain(fmt.Sprintf("WARNING: 1 file in %s is not listed", Quote(f.path)))
	} else if extra > 1 && !c.Status {
		c.Complain(fmt.Sprintf("WARNING: %d files in %s are not listed", extra, Quote(f.path)))
	}
	return extra+unreadable == 0, err
}
