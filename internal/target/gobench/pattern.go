package gobench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
)

// A Pattern is the argument of -bench: alternatives, each with a regular expression for each level of a name.
type Pattern [][]string

// ParsePattern splits a pattern as the testing package does, outside brackets and parentheses.
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{nil}
	start, brackets, parens := 0, 0, 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || brackets == 0 && parens == 0 && (text[i] == '/' || text[i] == '|'):
			if _, err := regexp.Compile(text[start:i]); err != nil {
				return nil, fmt.Errorf("-bench %s: %w", text, err)
			}
			p[len(p)-1] = append(p[len(p)-1], text[start:i])
			start = i + 1
			if i < len(text) && text[i] == '|' {
				p = append(p, nil)
			}
		case text[i] == '\\' && i+1 < len(text):
			i++
		case text[i] == '[':
			brackets++
		case text[i] == ']':
			brackets = max(0, brackets-1)
		case brackets == 0 && text[i] == '(':
			parens++
		case brackets == 0 && text[i] == ')':
			parens--
		}
	}
	return p, nil
}

// within returns the pattern confined to one function, or "" if it matches nothing there.
func (p Pattern) within(function string) string {
	var alternatives []string
	for _, levels := range p {
		if regexp.MustCompile(levels[0]).MatchString(function) {
			alternatives = append(alternatives, strings.Join(append([]string{exactly(function)}, levels[1:]...), "/"))
		}
	}
	return strings.Join(alternatives, "|")
}

// Selects reports whether the pattern matches one of the package's benchmark functions.
func (p Pattern) Selects(pkg *Package) bool {
	return slices.ContainsFunc(pkg.Benchmarks, func(f string) bool { return p.within(f) != "" })
}

// NoMatch returns the error for a pattern that found nothing, with the nearest of the names that exist.
func (p Pattern) NoMatch(text string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("no benchmark matches %s, for there are none here; "+
			"name a package that has some, or add its -tags", text)
	}
	wanted := strings.ToLower(strings.TrimPrefix(strings.Trim(p[0][0], "^$"), "Benchmark"))
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		name, _, _ = strings.Cut(strings.ToLower(strings.TrimPrefix(name, "Benchmark")), "/")
		return !strings.Contains(name, wanted) && !strings.Contains(wanted, name) &&
			!english.Resembles(wanted, name) && !english.Resembles(wanted, name[:min(len(name), len(wanted))])
	})
	if len(near) > 0 {
		return fmt.Errorf("no benchmark matches %s; the nearest are %s", text, english.List(near))
	}
	return fmt.Errorf("no benchmark matches %s; there are %s", text, english.List(names))
}
