package observe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Code says which code is the user's, and where its source is.
type Code struct {
	// Packages are import paths. One that ends in "/" covers every package below it.
	Packages []string

	// Source returns a file's name as the report should show it, and its lines if they can be had.
	// It is called often.
	Source func(file string) (shown string, lines []string)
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

// shortName returns a function's name without its package's folders.
func shortName(function string) string {
	return function[strings.LastIndexByte(packageOf(function), '/')+1:]
}

func (c Code) owns(function string) bool {
	pkg := packageOf(function)
	return slices.ContainsFunc(c.Packages, func(p string) bool {
		return pkg == strings.TrimSuffix(p, "/") || strings.HasSuffix(p, "/") && strings.HasPrefix(pkg, p)
	})
}

// blame returns the user's innermost frame that is more than a wrapper, or else that of
// a dependency. It also reports whether the test harness stands between that frame and the event.
func (c Code) blame(stack []frame) (f frame, harness bool) {
	at := slices.IndexFunc(stack, func(f frame) bool { return c.owns(f.function) })
	for at >= 0 && at+1 < len(stack) && c.owns(stack[at+1].function) && c.onlyWraps(stack, at) {
		at++
	}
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

var (
	lockMethod = regexp.MustCompile(`\.R?(Lock|Unlock)$`)
	atomicCall = regexp.MustCompile(`\batomic\.\w+\(`)
)

// onlyWraps reports whether a frame's function does nothing but pass on a lock's
// or an atomic operation. Its line would not say which lock or counter is meant.
func (c Code) onlyWraps(stack []frame, at int) bool {
	f, callee := stack[at], ""
	if at > 0 {
		callee = stack[at-1].function
	}
	if lockMethod.MatchString(f.function) && (lockMethod.MatchString(callee) || packageOf(f.function) == "sync") {
		return true
	}
	l := c.locate(f)
	oneStatement := strings.HasPrefix(l.Text, "func ") || strings.HasPrefix(l.Before, "func ") && l.After == "}"
	return oneStatement && (packageOf(callee) == "sync/atomic" || atomicCall.MatchString(l.Text))
}

// statementOf moves a frame from a closing brace to the statement before it. A profile
// charges a stalled instruction to the next, which after a last statement is the return.
func (c Code) statementOf(f frame) frame {
	for f.line > 1 && c.locate(f).Text == "}" {
		f.line--
	}
	return f
}

// locate adds the source text to a frame.
func (c Code) locate(f frame) study.Location {
	if f.file == "" {
		return study.Location{}
	}
	shown, lines := c.Source(f.file)
	text := func(line int) string {
		if line < 1 || line > len(lines) {
			return ""
		}
		return strings.TrimSpace(lines[line-1])
	}
	return study.Location{
		File: shown, Line: f.line, Function: shortName(f.function),
		Before: text(f.line - 1), Text: text(f.line), After: text(f.line + 1),
	}
}
