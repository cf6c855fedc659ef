package gobench

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Found is a benchmark or sub-benchmark that gives a result, or would but for its Failure.
type Found struct {
	Name    string
	Failure *study.Failure
}

var (
	announced = regexp.MustCompile(`^Benchmark\S*$`)
	verdict   = regexp.MustCompile(`^\s*--- (FAIL|SKIP): (Benchmark\S*)`)
)

// Discover finds the benchmarks that match, by running each for one iteration
// at the given setting. That is the only way to learn of sub-benchmarks.
func (r *Runner) Discover(
	ctx context.Context, pkg *Package, p Pattern, s study.Setting, timeout time.Duration,
) ([]Found, error) {
	var all []Found
	for _, function := range pkg.Benchmarks {
		in := invocation{pkg: pkg, setting: s, pattern: p.within(function), benchtime: "1x", timeout: timeout}
		if in.pattern == "" {
			continue
		}
		found, err := r.discoverWithin(ctx, in)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// discoverWithin finds one function's benchmarks. After a crash it runs again
// without those that it has seen, so that the crash does not hide the rest.
func (r *Runner) discoverWithin(ctx context.Context, in invocation) ([]Found, error) {
	var found []Found
	for {
		in.flags = []string{"-test.v", skipFlag(namesOf(found))}
		o, err := r.invoke(ctx, in)
		if err != nil {
			return nil, err
		}
		news := o.leaves(in.pkg)
		if len(news) == 0 && o.Fault != "" && len(found) == 0 {
			f := o.failure(in.pkg)
			return nil, fmt.Errorf("the test binary of %s failed before any benchmark: %s",
				in.pkg.ImportPath, strings.TrimSpace(f.Reason+"\n"+f.Output))
		}
		// A parent whose children are all skipped looks like a benchmark itself.
		news = slices.DeleteFunc(news, func(f Found) bool {
			return slices.ContainsFunc(found, func(g Found) bool { return g.Name == f.Name || isBelow(g.Name, f.Name) })
		})
		found = append(found, news...)
		if o.Fault == "" || len(news) == 0 || !strings.Contains(news[0].Name, "/") {
			return found, nil
		}
	}
}

// isBelow reports whether a benchmark's name extends another's by further levels.
func isBelow(name, above string) bool { return strings.HasPrefix(name, above+"/") }

// skipFlag returns the flag that leaves the named benchmarks out.
func skipFlag(names []string) string {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = exactly(name)
	}
	return "-test.skip=" + strings.Join(patterns, "|")
}

// leaves returns the innermost benchmarks of a verbose run.
func (o *outcome) leaves(pkg *Package) (found []Found) {
	var names []string
	for _, line := range o.Kept[resultLines].Stdout {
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
	for _, line := range o.Kept[troubleLines].Stdout {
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
		case i+1 < len(names) && isBelow(names[i+1], name):
		case ended[name] != nil:
			found = append(found, Found{name, ended[name]})
		case i == len(names)-1 && o.Fault != "" && (len(found) == 0 || o.TimedOut):
			// The harness goes on for a moment after a panic, so a crash is surely this one's only if none ran before it.
			found = append(found, Found{name, o.failure(pkg)})
		}
	}
	return found
}
