package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A walker goes through a tree in order, while other goroutines list the folders that it will reach next.
type walker struct {
	*engine
	ctx       context.Context
	root      string
	visit     func(dir, name string, err error)
	tokens    chan struct{} // one for each listing that is held ahead
	ancestors []fs.FileInfo // only when following links
}

// An entry is a name in a folder, with its type if the folder says.
type entry struct {
	name string
	kind fs.FileMode // fs.ModeIrregular if unknown
}

// A listing is a folder's entries after some name, in order.
type listing struct {
	entries []entry
	partial bool // more follow
	err     error
}

// How many bytes of entries a listing may hold. A larger folder is read in
// several passes, so memory does not grow with it.
const (
	listingBytes = 12 << 20
	aheadBytes   = 512 << 10
	entryBytes   = 40 // beside the name itself
)

// list returns as many of the first entries after the given name as fit in limit.
func list(dir, after string, limit int) listing {
	var l listing
	sort := func() { slices.SortFunc(l.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) }) }
	size, before := 0, ""
	l.err = readDir(dir, func(name []byte, kind fs.FileMode) {
		if string(name) <= after || l.partial && string(name) >= before {
			return
		}
		l.entries = append(l.entries, entry{string(name), kind})
		if size += len(name) + entryBytes; size > limit && len(l.entries) > 4 {
			sort()
			keep := len(l.entries) * 3 / 4
			for _, e := range l.entries[keep:] {
				size -= len(e.name) + entryBytes
			}
			before, l.partial = l.entries[keep].name, true
			l.entries = slices.Delete(l.entries, keep, len(l.entries))
		}
	})
	sort()
	return l
}

// walk visits a folder. Its first listing may have been started already.
func (w *walker) walk(path string, ahead chan listing) {
	var l listing
	if ahead != nil {
		l = <-ahead
		<-w.tokens
	} else {
		l = list(path, "", listingBytes)
	}
	if w.Follow {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(w.ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
			w.visit("", path, ErrLink) // a loop
			return
		}
		w.ancestors = append(w.ancestors, info)
		defer func() { w.ancestors = w.ancestors[:len(w.ancestors)-1] }()
	}
	dir := path
	if !os.IsPathSeparator(dir[len(dir)-1]) {
		dir += "/"
	}
	for {
		if l.err != nil {
			w.visit("", path, l.err)
		}
		last := ""
		if l.partial {
			last = l.entries[len(l.entries)-1].name
		}
		w.visitAll(dir, l.entries)
		if last == "" || l.err != nil || w.ctx.Err() != nil {
			return
		}
		l = listing{}
		l = list(path, last, listingBytes)
	}
}

func (w *walker) visitAll(dir string, entries []entry) {
	if w.Exclude != nil {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return w.Exclude(w.root, dir+e.name) })
	}
	started := map[int]chan listing{}
	next := 0 // the first entry not yet considered for listing ahead
	for i, e := range entries {
		for next = max(next, i+1); next < len(entries) && len(w.tokens) < cap(w.tokens); next++ {
			if entries[next].kind.IsDir() {
				w.tokens <- struct{}{}
				ahead, path := make(chan listing, 1), dir+entries[next].name
				started[next] = ahead
				go func() { ahead <- list(path, "", aheadBytes) }()
			}
		}
		if w.ctx.Err() != nil {
			return
		}
		kind, err := w.resolve(dir, e)
		switch {
		case err != nil:
			w.visit(dir, e.name, err)
		case kind.IsRegular():
			w.visit(dir, e.name, nil)
		case kind.IsDir():
			w.walk(dir+e.name, started[i])
			delete(started, i)
		case kind&fs.ModeSymlink != 0:
			w.visit(dir, e.name, ErrLink)
		default:
			w.visit(dir, e.name, ErrSpecial)
		}
	}
}

// resolve returns an entry's type, or that of its target when following links. A link that leads nowhere stays a link.
func (w *walker) resolve(dir string, e entry) (fs.FileMode, error) {
	if e.kind == fs.ModeIrregular {
		info, err := os.Lstat(dir + e.name)
		if err != nil {
			return 0, err
		}
		e.kind = info.Mode().Type()
	}
	if e.kind&fs.ModeSymlink != 0 && w.Follow {
		info, err := os.Stat(dir + e.name)
		if err == nil {
			return info.Mode().Type(), nil
		} else if errors.Is(err, fs.ErrPermission) {
			return 0, err
		}
	}
	return e.kind, nil
}
