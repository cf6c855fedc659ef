package gobench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A Suite is a request to sweep the benchmarks of some packages.
type Suite struct {
	Builder   Builder
	Runner    Runner
	Packages  []string // patterns; none for the working folder
	Bench     string   // as for go test
	Keys      []string // the parts of names that are axes; none to find them
	Axes, By  []study.Axis
	Base      string // a git revision to compare with, if any
	Benchtime Benchtime
	Timeout   time.Duration // of the run that finds a benchmark
	Template  study.Record  // what every study starts from

	// Digests is filled in by Find. It changes whenever the code does.
	Digests []string
}

// A Refusal says that the request cannot be meant, whatever the code does.
type Refusal struct{ error }

// A Sweep is a study with its points laid out, and the target that measures it.
type Sweep struct {
	Study  *study.Record
	Target *Target
}

// Find compiles the packages, and returns a sweep for each family of matching benchmarks and each workload.
func (s *Suite) Find(ctx context.Context) ([]Sweep, error) {
	pattern, err := ParsePattern(s.Bench)
	if err != nil {
		return nil, Refusal{err}
	}
	packages, names, err := s.selectPackages(ctx, pattern)
	if err != nil {
		return nil, err
	}
	var sweeps []Sweep
	var all []benchtext.Family
	for _, pkg := range packages {
		old, err := s.build(ctx, pkg)
		if err != nil {
			return nil, err
		}
		for _, by := range study.Grid(s.By) {
			found, err := s.Runner.Discover(ctx, pkg, pattern, slices.Concat(by, s.probeSetting()), s.Timeout)
			if err != nil {
				return nil, err
			}
			families := s.families(found)
			all = append(all, families...)
			for _, f := range families {
				if len(packages) > 1 {
					f.Name = qualifier(pkg, packages) + "." + f.Name
				}
				sweep, err := s.layOut(f, found, &Target{Package: pkg, Base: old, By: by})
				if err != nil {
					return nil, Refusal{err}
				}
				sweeps = append(sweeps, sweep)
			}
		}
	}
	if len(sweeps) == 0 {
		return nil, s.noMatch(ctx, pattern, packages, names)
	}
	if err := cmp.Or(benchtext.CheckKeys(all, s.Keys), s.checkUse(all)); err != nil {
		return nil, Refusal{err}
	}
	return sweeps, nil
}

// selectPackages returns the packages in which the pattern selects a function, and the functions of all.
func (s *Suite) selectPackages(ctx context.Context, pattern Pattern) (selected []*Package, names []string, err error) {
	if len(s.Packages) == 0 {
		s.Packages = []string{"."}
	}
	for _, name := range s.Packages {
		listed, err := s.Builder.List(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		for _, pkg := range listed {
			if names = append(names, pkg.Benchmarks...); pattern.Selects(pkg) &&
				!slices.ContainsFunc(selected, func(p *Package) bool { return p.ImportPath == pkg.ImportPath }) {
				selected = append(selected, pkg)
			}
		}
	}
	return selected, names, nil
}

// noMatch lists the sub-benchmarks, if it was their part of the pattern that matched nothing.
func (s *Suite) noMatch(ctx context.Context, pattern Pattern, packages []*Package, names []string) error {
	if len(packages) > 0 {
		found, _ := s.Runner.Discover(ctx, packages[0], Pattern{pattern[0][:1]}, s.probeSetting(), s.Timeout)
		if len(found) > 0 {
			names = namesOf(found)
		}
	}
	return Refusal{pattern.NoMatch(s.Bench, names)}
}

// build compiles a package, and returns it as it was at the base revision, if it was.
func (s *Suite) build(ctx context.Context, pkg *Package) (*Package, error) {
	if err := s.Builder.Compile(ctx, pkg); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(pkg.Binary)
	if err != nil {
		return nil, err
	}
	if s.Digests = append(s.Digests, fmt.Sprintf("%x", sha256.Sum256(binary))); s.Base == "" {
		return nil, nil
	}
	old, err := s.Builder.AtRevision(ctx, pkg, s.Base)
	if old != nil {
		s.Digests = append(s.Digests, old.Commit)
	}
	return old, err
}

// probeSetting is the setting at which benchmarks are found: the first of each axis, on all CPUs.
func (s *Suite) probeSetting() (at study.Setting) {
	for _, a := range s.Axes {
		at = at.With(a.Name, append(slices.Clip(a.Values), "1")[0])
	}
	return at.Without(study.Procs).Without(study.Cores)
}

// sweptAxes returns the user's axes, or else GOMAXPROCS from 1 to the CPU count.
func (s *Suite) sweptAxes() []study.Axis {
	if len(s.Axes) > 0 || slices.ContainsFunc(s.By, func(a study.Axis) bool { return a.Name == study.Procs }) {
		return s.Axes
	}
	procs := study.Axis{Name: study.Procs}
	for n := 1; n < s.Runner.Procs; n *= 2 {
		procs.Values = append(procs.Values, strconv.Itoa(n))
	}
	procs.Values = append(procs.Values, strconv.Itoa(s.Runner.Procs))
	return []study.Axis{procs}
}

func namesOf(found []Found) (names []string) {
	for _, f := range found {
		names = append(names, f.Name)
	}
	return names
}

func (s *Suite) families(found []Found) []benchtext.Family {
	if len(found) == 0 {
		return nil
	}
	varies := slices.ContainsFunc(s.sweptAxes(), func(a study.Axis) bool { return len(a.Values) != 1 })
	return benchtext.GroupOrRank(namesOf(found), s.Keys, !varies && s.Base == "")
}

// qualifier returns the last part of a package's path, or all of it if that part is another's too.
func qualifier(pkg *Package, all []*Package) string {
	name := path.Base(pkg.ImportPath)
	if slices.ContainsFunc(all, func(p *Package) bool { return p != pkg && path.Base(p.ImportPath) == name }) {
		return pkg.ImportPath
	}
	return name
}

// checkUse refuses an axis that is neither in the names nor reaches the binary.
func (s *Suite) checkUse(families []benchtext.Family) error {
	outside := slices.DeleteFunc(slices.Concat(s.Axes, s.By), func(a study.Axis) bool {
		return slices.ContainsFunc(families, func(f benchtext.Family) bool { return indexOf(f.Axes, a.Name) >= 0 })
	})
	return target.CheckUse(outside, s.Runner.Args)
}

func indexOf(axes []study.Axis, name string) int {
	return slices.IndexFunc(axes, func(a study.Axis) bool { return a.Name == name })
}

// layOut crosses a family's own axes with the user's. One of the user's that is also in the names picks among its values.
func (s *Suite) layOut(f benchtext.Family, found []Found, t *Target) (Sweep, error) {
	st := new(s.Template)
	st.Name, st.By, st.Machine.Go = f.Name, t.By, t.Package.GoVersion
	f.Annotate(st)
	t.Runner, t.Members, t.Unit, t.Benchtime = &s.Runner, f.Members, st.Objective.Unit, s.Benchtime
	axes := slices.Clone(f.Axes)
	for _, a := range s.sweptAxes() {
		i := indexOf(axes, a.Name)
		if i < 0 {
			axes = append(axes, a)
			continue
		}
		for _, value := range a.Values {
			if len(s.Axes) > 0 && !slices.Contains(axes[i].Values, value) {
				return Sweep{}, fmt.Errorf("-p %s=%s: the names of %s have only %s", a.Name, value, f.Name, english.List(axes[i].Values))
			}
		}
		if len(s.Axes) > 0 && len(a.Values) > 0 {
			axes[i] = a
		}
	}
	function, _, _ := strings.Cut(f.Members[0].Name, "/")
	if t.Base != nil && slices.Contains(t.Base.Benchmarks, function) {
		st.Kind, axes = study.Versus, append(axes, study.RevisionAxis())
	} else if t.Base = nil; s.Base != "" {
		st.Warnings = append(st.Warnings, study.Warning{Code: "unmatched", Message: fmt.Sprintf(
			"%s does not exist at %s, so it is measured but not compared.", function, s.Base)})
	}
	if n := study.CountSettings(axes); n > study.MaxSettings {
		return Sweep{}, fmt.Errorf("%s has %.0f settings, over the limit of %d; narrow -bench, or use fewer values", f.Name, n, study.MaxSettings)
	}
	st.Plan = st.WithAxes(axes...)
	st.Points = study.NewRecord(st.Plan).Points
	st.Points = slices.DeleteFunc(st.Points, func(p study.Point) bool { return t.member(p.Setting) == "" })
	// A crash in finding a benchmark may belong to that one setting, so only a skip rules the others out.
	for i := range st.Points {
		p := &st.Points[i]
		name := t.member(p.Setting)
		failure := found[slices.IndexFunc(found, func(f Found) bool { return f.Name == name })].Failure
		if failure != nil && p.Setting.Contains(s.probeSetting()) && (failure.Unavailable || s.atAllCPUs(p.Setting)) {
			p.Failure = failure
		}
	}
	return Sweep{st, t}, nil
}

// atAllCPUs reports whether a setting is of the new code, with as many threads as it had when it was found.
func (s *Suite) atAllCPUs(at study.Setting) bool {
	procs := at.Get(study.Procs)
	return at.Get(study.Revision) != study.Old && at.Get(study.Cores) == "" && (procs == "" || procs == strconv.Itoa(s.Runner.Procs))
}
