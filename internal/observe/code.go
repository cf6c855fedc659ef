package observe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Code says which code is the user's, and where its source is.
type Code struct {
	// Packages are import paths. One that ends in "/" covers every package below it.
	Packages []string

	// Source returns a file's name as the report should show it, and its text if that can be had.
	Source func(file string) (shown string, text []byte)
}

// A frame is a call on a stack. Stacks run from the innermost call.
type frame struct {
	function, file string
	line           int
}

// packageOf returns the import path of a function's package.
func packageOf(function string) string {
	function, _, _ = strings.Cut(function, "[") // type arguments hold paths too
	slash := strings.LastIndexByte(function, '/') + 1
	name, _, _ := strings.Cut(function[slash:], ".")
	return strings.TrimSuffix(function[:slash]+strings.ReplaceAll(name, "%2e", "."), "_test")
}

func (c Code) owns(function string) bool {
	pkg := packageOf(function)
	return slices.ContainsFunc(c.Packages, func(p string) bool {
		return pkg == strings.TrimSuffix(p, "/") || strings.HasSuffix(p, "/") && strings.HasPrefix(pkg, p)
	})
}

// blame returns the user's innermost frame, or else that of a dependency. It
// also reports whether the test harness stands between that frame and the event.
func (c Code) blame(stack []frame) (f frame, harness bool) {
	at := slices.IndexFunc(stack, func(f frame) bool { return c.owns(f.function) })
	if at < 0 {
		at = slices.IndexFunc(stack, func(f frame) bool {
			root, _, _ := strings.Cut(packageOf(f.function), "/")
			return strings.Contains(root, ".")
		})
	}
	if at < 0 {
		return frame{}, true
	}
	inHarness := func(f frame) bool { return strings.HasPrefix(f.function, "testing.") }
	return stack[at], slices.ContainsFunc(stack[:at], inHarness)
}

// locate adds the source text to a frame.
func (c Code) locate(f frame) study.Location {
	if f.file == "" {
		return study.Location{}
	}
	shown, text := c.Source(f.file)
	function := f.function[strings.LastIndexByte(packageOf(f.function), '/')+1:] // without its package's folders
	l := study.Location{File: shown, Line: f.line, Function: function}
	if lines := strings.Split(string(text), "\n"); f.line >= 1 && f.line <= len(lines) {
		l.Text = strings.TrimSpace(lines[f.line-1])
	}
	return l
}

// A ledger adds up time by activity and line.
type ledger map[charge]float64

type charge struct {
	frame
	activity study.Activity
}

// keptSites bounds the size of a journal. Smaller sites keep their activity but lose their line.
const keptSites = 16

func (l ledger) sites(code Code) []study.Site {
	var charges []charge
	for c, seconds := range l {
		if seconds > 0 {
			charges = append(charges, c)
		}
	}
	slices.SortFunc(charges, func(a, b charge) int {
		byPlace := cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line, cmp.Compare(a.activity, b.activity))
		return cmp.Or(cmp.Compare(l[b], l[a]), byPlace)
	})
	sites := []study.Site{}
	for i, c := range charges {
		site := study.Site{Activity: c.activity, Seconds: l[c]}
		if i < keptSites {
			site.Location = code.locate(c.frame)
		}
		same := func(s study.Site) bool { return s.Location == site.Location && s.Activity == site.Activity }
		if at := slices.IndexFunc(sites, same); at >= 0 {
			sites[at].Seconds += site.Seconds
		} else {
			sites = append(sites, site)
		}
	}
	return sites
}
