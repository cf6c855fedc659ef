package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/sweetspot/sweetspot/internal/hash/tree"
)

// A Checker checks files against manifests, with the messages of GNU sha256sum.
type Checker struct {
	Tree                                       tree.Options
	Quiet, Status, Strict, Warn, IgnoreMissing bool

	// Folder, if set, is a folder that the manifests should cover.
	Folder *Folder

	Stdout   io.Writer
	Terminal bool                 // Stdout is one, so names must not carry escape sequences
	Complain func(message string) // for stderr

	Stats tree.Stats // of all the checks so far
}

// A tally counts what one manifest held.
type tally struct {
	verified, malformed, unsigned, unreadable, mismatched int

	entries nameSet
	suspect []int  // the numbers of the lines that may have named a file
	others  []Line // the entries by other algorithms
}

// Check checks one manifest, and reports whether all was well. An error means that it could not go on.
func (c *Checker) Check(ctx context.Context, name string, r io.Reader) (bool, error) {
	m, shown := NewReader(r), Quote(name)
	if m.Signed && !c.Status {
		c.Complain(shown + ": reading only the signed part; the PGP signature was NOT verified (use gpg --verify)")
	}
	var t tally
	var readErr error
	stats, err := tree.Hash(ctx, c.Tree, func(s *tree.Source[Line]) error {
		readErr = c.feed(m, s)
		return nil
	}, func(r *tree.Result[Line]) error { return c.judge(r, &t, shown) })
	c.Stats.Files, c.Stats.Bytes = c.Stats.Files+stats.Files, c.Stats.Bytes+stats.Bytes
	switch {
	case err != nil:
		return false, err
	case readErr != nil:
		c.Complain(Problem(name, readErr))
		return false, nil
	case len(t.entries) == 0:
		c.explainEmpty(&t, shown)
		return false, nil
	}
	if !c.Status {
		c.warn(t.malformed, "line is improperly formatted", "lines are improperly formatted")
	}
	complete := c.checkedAll(&t, shown)
	c.warn(t.unsigned, "line outside the signed part was ignored", "lines outside the signed part were ignored")
	if !c.Status {
		c.warn(t.unreadable, "listed file could not be read", "listed files could not be read")
		c.warn(t.mismatched, "computed checksum did NOT match", "computed checksums did NOT match")
		if c.IgnoreMissing && t.verified == 0 {
			c.Complain(shown + ": no file was verified")
		}
	}
	wellFormed := !c.Strict || t.malformed+t.unsigned == 0
	return t.verified > 0 && t.unreadable+t.mismatched == 0 && complete && wellFormed, nil
}

func (c *Checker) warn(n int, one, many string) {
	if n == 1 {
		c.Complain("WARNING: 1 " + one)
	} else if n > 1 {
		c.Complain(fmt.Sprintf("WARNING: %d %s", n, many))
	}
}

// explainEmpty says why a manifest gave nothing to check.
func (c *Checker) explainEmpty(t *tally, manifest string) {
	c.Complain(manifest + ": no properly formatted checksum lines found")
	if len(t.others) > 0 {
		c.Complain(fmt.Sprintf("%s: it holds %s digests, and hasher checks only SHA-256; use cksum -c, or the tool that made it",
			manifest, Quote(t.others[0].Algorithm)))
	} else if len(t.suspect) > 0 {
		c.Complain(manifest + ": a line needs a SHA-256 digest of 64 hex digits, and then a file's name; " +
			"for a bare digest, hash the file and compare")
	}
}

// checkedAll reports whether every file that the manifest seems to list was checked. Even --status says if not.
func (c *Checker) checkedAll(t *tally, manifest string) bool {
	if len(t.suspect) > 0 {
		c.Complain(fmt.Sprintf("%s: %d: this line seems to hold a digest, but cannot be read, so a file was not checked; "+
			"mend it, or start it with #", manifest, t.suspect[0]))
		return false
	}
	if len(t.others) > 0 {
		t.entries.sort()
	}
	for _, l := range t.others {
		if !t.entries.has(l.Name) && (!c.IgnoreMissing || exists(l.Name)) {
			c.Complain(fmt.Sprintf("%s: %d: %s has a digest by %s and none by SHA-256, so it was not checked",
				manifest, l.Number, Quote(l.Name), Quote(l.Algorithm)))
			return false
		}
	}
	return true
}

// feed adds the manifest's lines to the source.
func (c *Checker) feed(m *Reader, s *tree.Source[Line]) error {
	// The first entries show what the names are relative to.
	const sample = 64
	var head []Line
	var err error
	for err == nil && len(head) < sample && c.Folder != nil {
		var l Line
		if l, err = m.Next(); err == nil {
			head = append(head, l)
		}
	}
	base := c.Folder.base(head)
	for len(head) > 0 || err == nil {
		var l Line
		if len(head) > 0 {
			l, head = head[0], head[1:]
		} else if l, err = m.Next(); err != nil {
			break
		}
		if l.Kind == Entry && l.Name == "-" && c.Tree.Stdin == nil {
			l.Kind = Suspect // standard input is the manifest itself
		}
		if l.Kind != Entry {
			s.Note(l)
		} else if err := s.File(c.Folder.locate(base, l.Name), l); err != nil {
			return err
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func (c *Checker) judge(r *tree.Result[Line], t *tally, manifest string) error {
	l := r.Tag
	switch l.Kind {
	case Unsigned:
		t.unsigned++
		return nil
	case Suspect, Malformed, OtherDigest:
		t.malformed++
		if l.Kind == Suspect {
			t.suspect = append(t.suspect, l.Number)
		} else if l.Kind == OtherDigest {
			t.others = append(t.others, l)
		}
		if c.Warn {
			c.Complain(fmt.Sprintf("%s: %d: improperly formatted SHA256 checksum line", manifest, l.Number))
		}
		return nil
	}
	t.entries.add(l.Name)
	switch {
	case c.IgnoreMissing && errors.Is(r.Err, fs.ErrNotExist):
		return nil
	case r.Err != nil:
		t.unreadable++
		c.Complain(Problem(r.Path(), r.Err))
		return c.say(l.Name, "FAILED open or read")
	case r.Sum != l.Sum:
		t.mismatched++
		return c.say(l.Name, "FAILED")
	}
	if t.verified++; c.Quiet {
		return nil
	}
	return c.say(l.Name, "OK")
}

func (c *Checker) say(name, outcome string) error {
	if c.Status {
		return nil
	}
	if strings.Contains(name, "\n") {
		name = `\` + escaper.Replace(name)
	}
	if c.Terminal && strings.ContainsFunc(name, func(r rune) bool { return !printable(r) }) {
		name = Quote(name)
	}
	_, err := io.WriteString(c.Stdout, name+": "+outcome+"\n")
	return err
}
