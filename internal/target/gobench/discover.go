package gobench

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Found is a benchmark or sub-benchmark that gives a result, or would but for its Failure.
type Found struct {
	Name    string
	Failure *study.Failure
}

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

var (
	announced = regexp.MustCompile(`^Benchmark\S*$`)
	verdict   = regexp.MustCompile(`^\s*--- (FAIL|SKIP): (Benchmark\S*)`)
)

// Discover finds the benchmarks that match, by running each for one iteration
// at the given setting. That is the only way to learn of sub-benchmarks. After
// a crash it runs again without those that it has seen, so that the crash does not hide the rest.
func (r *Runner) Discover(ctx context.Context, pkg *Package, p Pattern, s study.Setting, timeout time.Duration) ([]Found, error) {
	var found []Found
	for _, function := range pkg.Benchmarks {
		in := invocation{pkg: pkg, setting: s, pattern: p.within(function), benchtime: "1x", timeout: timeout}
		var seen []string
		for in.pattern != "" {
			in.flags = []string{"-test.v", "-test.skip=" + strings.Join(seen, "|")}
			o, err := r.invoke(ctx, in)
			if err != nil {
				return nil, err
			}
			news := o.leaves(pkg)
			if len(news) == 0 && o.Fault != "" {
				f := o.failure(pkg)
				return nil, fmt.Errorf("the test binary of %s failed before any benchmark: %s", pkg.ImportPath, strings.TrimSpace(f.Reason+"\n"+f.Output))
			}
			known := len(found)
			for _, f := range news {
				if !slices.ContainsFunc(found, func(g Found) bool { return g.Name == f.Name || strings.HasPrefix(g.Name, f.Name+"/") }) {
					found, seen = append(found, f), append(seen, exactly(f.Name))
				}
			}
			if o.Fault == "" || len(found) == known || !strings.Contains(found[known].Name, "/") {
				break
			}
		}
	}
	return found, nil
}

// leaves returns the innermost benchmarks of a verbose run.
func (o *outcome) leaves(pkg *Package) (found []Found) {
	var names []string
	for _, line := range o.Kept[resultLines] {
		if announced.MatchString(line) {
			names = append(names, line)
		}
	}
	for _, m := range o.results {
		if !slices.Contains(names, m.name) {
			names = append(names, m.name)
		}
	}
	// What a benchmark logs comes before the line that gives its verdict.
	ended := map[string]*study.Failure{}
	var logged []string
	for _, line := range o.Kept[troubleLines] {
		m := verdict.FindStringSubmatch(line)
		if m == nil {
			logged = append(logged[max(0, len(logged)-3):], strings.TrimSpace(line))
			continue
		}
		ended[m[2]] = &study.Failure{Reason: "the benchmark failed", Output: strings.Join(logged, "\n")}
		if m[1] == "SKIP" {
			ended[m[2]].Reason, ended[m[2]].Unavailable = "the benchmark skipped itself", true
		}
		logged = nil
	}
	for i, name := range names {
		switch {
		case slices.ContainsFunc(o.results, func(m measured) bool { return m.name == name }):
			found = append(found, Found{name, ended[name]})
		case i+1 < len(names) && strings.HasPrefix(names[i+1], name+"/"):
		case ended[name] != nil:
			found = append(found, Found{name, ended[name]})
		case i == len(names)-1 && o.Fault != "" && (len(found) == 0 || o.TimedOut):
			// The harness goes on for a moment after a panic, so a crash is surely this one's only if none ran before it.
			found = append(found, Found{name, o.failure(pkg)})
		}
	}
	return found
}
