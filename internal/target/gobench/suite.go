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
	"github.com/sweetspot/sweetspot/internal/target/proc"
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
	Template  study.Plan // what every plan starts from

	digests []string // of the code that was built
}

// profileTime gives a CPU profile about 150 samples for each busy core.
const profileTime = 1500 * time.Millisecond

// LayOut compiles the packages, and returns a study for each family of matching benchmarks and each workload.
func (s *Suite) LayOut(ctx context.Context, w target.Workspace) (target.Layout, error) {
	temp, err := w.Temp()
	if err != nil {
		return target.Layout{}, err
	}
	s.Builder.Temp, s.Runner.launcher = temp, &proc.Launcher{Stderr: w.Stderr}
	defer s.Runner.launcher.Close()
	studies, err := s.find(ctx)
	return target.Layout{Studies: studies, Code: s.digests}, err
}

func (s *Suite) find(ctx context.Context) ([]target.Study, error) {
	pattern, err := ParsePattern(s.Bench)
	if err != nil {
		return nil, target.Refuse(err)
	}
	packages, names, err := s.selectPackages(ctx, pattern)
	if err != nil {
		return nil, err
	}
	var studies []target.Study
	var all []benchtext.Family
	for _, pkg := range packages {
		old, err := s.build(ctx, pkg)
		if err != nil {
			return nil, err
		}
		for _, by := range study.Grid(s.By) {
			found, err := s.Runner.Discover(ctx, pkg, pattern, slices.Concat(by, s.probeSetting()), s.timeout())
			if err != nil {
				return nil, err
			}
			for _, f := range s.families(found) {
				all = append(all, f)
				if len(packages) > 1 {
					f.Name = qualifier(pkg, packages) + "." + f.Name
				}
				st, err := s.study(f, found, &Target{Package: pkg, Base: old, By: by})
				if err != nil {
					return nil, target.Refuse(err)
				}
				studies = append(studies, st)
			}
		}
	}
	if len(studies) == 0 {
		return nil, s.noMatch(ctx, pattern, packages, names)
	}
	return studies, target.Refuse(cmp.Or(benchtext.CheckKeys(all, s.Keys), s.checkUse(all)))
}

// timeout is that of the run which finds a benchmark.
func (s *Suite) timeout() time.Duration { return cmp.Or(s.Template.Effort.Timeout, 10*time.Minute) }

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
			names = append(names, pkg.Benchmarks...)
			if pattern.Selects(pkg) &&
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
		found, _ := s.Runner.Discover(ctx, packages[0], Pattern{pattern[0][:1]}, s.probeSetting(), s.timeout())
		if len(found) > 0 {
			names = namesOf(found)
		}
	}
	return target.Refuse(pattern.NoMatch(s.Bench, names))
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
	s.digests = append(s.digests, fmt.Sprintf("%x", sha256.Sum256(binary)))
	if s.Base == "" {
		return nil, nil
	}
	old, err := s.Builder.AtRevision(ctx, pkg, s.Base)
	if old != nil {
		s.digests = append(s.digests, old.Commit)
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

// study plans one family, and completes the target that runs it.
func (s *Suite) study(f benchtext.Family, found []Found, t *Target) (target.Study, error) {
	axes, err := s.axes(f)
	if err != nil {
		return target.Study{}, err
	}
	t.Runner, t.Members, t.Unit, t.Benchtime = &s.Runner, f.Members, s.Template.Objective.Unit, s.Benchtime
	st := target.Study{Target: t, Failures: map[string]*study.Failure{}}
	st.Notes, st.Warnings = f.Remarks()

	plan := s.Template
	function, _, _ := strings.Cut(f.Members[0].Name, "/")
	if t.Base != nil && slices.Contains(t.Base.Benchmarks, function) {
		plan.Kind = study.Versus
		axes = append(axes, study.RevisionAxis())
	} else if s.Base != "" {
		t.Base = nil
		st.Warnings = append(st.Warnings, study.NotInBase{Function: function, Revision: s.Base})
	}
	if n := study.CountSettings(axes); n > study.MaxSettings {
		return st, fmt.Errorf("%s has %.0f settings, over the limit of %d; narrow -bench, or use fewer values",
			f.Name, n, study.MaxSettings)
	}
	plan = plan.WithAxes(axes...)
	plan.Name, plan.By, plan.Source, plan.ProfileTime = f.Name, t.By, study.Benchmark, profileTime
	plan.Machine.Go = t.Package.GoVersion
	plan.Effort.Warmup = max(plan.Effort.Warmup, 1) // which finds the iteration count
	for _, setting := range study.Grid(plan.Axes) {
		if name := t.member(setting); name != "" {
			plan.Settings = append(plan.Settings, setting)
			st.Failures[setting.Key()] = s.knownFailure(found, name, setting)
		}
	}
	st.Plan = plan
	return st, nil
}

// axes crosses a family's own axes with the user's. One of the user's that is also in the names picks among its values.
func (s *Suite) axes(f benchtext.Family) ([]study.Axis, error) {
	axes := slices.Clone(f.Axes)
	for _, a := range s.sweptAxes() {
		i := indexOf(axes, a.Name)
		if i < 0 {
			axes = append(axes, a)
			continue
		}
		if len(s.Axes) == 0 || len(a.Values) == 0 {
			continue // the user chose no values
		}
		for _, value := range a.Values {
			if !slices.Contains(axes[i].Values, value) {
				return nil, fmt.Errorf("-p %s=%s: the names of %s have only %s",
					a.Name, value, f.Name, english.List(axes[i].Values))
			}
		}
		axes[i] = a
	}
	return axes, nil
}

// knownFailure returns what finding the named benchmark showed of a setting, or nil.
// A crash may belong to the one setting at which it was found, so only a skip rules the others out.
func (s *Suite) knownFailure(found []Found, name string, at study.Setting) *study.Failure {
	failure := found[slices.IndexFunc(found, func(f Found) bool { return f.Name == name })].Failure
	if failure != nil && at.Contains(s.probeSetting()) && (failure.Unavailable || s.atAllCPUs(at)) {
		return failure
	}
	return nil
}

// atAllCPUs reports whether a setting is of the new code, with as many threads as it had when it was found.
func (s *Suite) atAllCPUs(at study.Setting) bool {
	procs := at.Get(study.Procs)
	allThreads := procs == "" || procs == strconv.Itoa(s.Runner.Procs)
	return at.Get(study.Revision) != study.Old && at.Get(study.Cores) == "" && allThreads
}
