package gobench

import (
	"cmp"
	"context"
	"path"
	"slices"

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

	// What laying out has found so far.
	studies []target.Study
	all     []benchtext.Family
	digests []string // of the code that was built
	gone    []string // benchmarks that only the base has
}

// LayOut compiles the packages, and returns a study for each family of matching benchmarks and each workload.
func (s *Suite) LayOut(ctx context.Context, w target.Workspace) (target.Layout, error) {
	temp, err := w.Temp()
	if err != nil {
		return target.Layout{}, err
	}
	s.Builder.Temp, s.Runner.launcher = temp, &proc.Launcher{Stderr: w.Stderr}
	defer s.Runner.launcher.Close()
	studies, err := s.find(ctx, w.Dry)
	return target.Layout{Studies: studies, Code: s.digests}, err
}

func (s *Suite) find(ctx context.Context, dry bool) ([]target.Study, error) {
	pattern, err := ParsePattern(s.Bench)
	if err != nil {
		return nil, target.Refuse(err)
	}
	s.Runner.goFlags, err = s.Builder.settleFlags(ctx)
	if err != nil {
		return nil, err
	}
	packages, names, err := s.selectPackages(ctx, pattern)
	if err != nil {
		return nil, err
	}
	for _, pkg := range packages {
		prefix := ""
		if len(packages) > 1 {
			prefix = qualifier(pkg, packages) + "."
		}
		if dry {
			s.outline(pkg, pattern, prefix)
		} else if err := s.addPackage(ctx, pkg, pattern, prefix); err != nil {
			return nil, err
		}
	}
	if len(s.studies) == 0 {
		return nil, s.noMatch(ctx, pattern, packages, names)
	}
	if dry {
		return s.studies, nil
	}
	s.noteGonePackages(ctx, pattern, packages)
	if len(s.gone) > 0 {
		s.studies[0].Warnings = append(s.studies[0].Warnings, study.NotInNew{Names: s.gone})
	}
	return s.studies, target.Refuse(cmp.Or(benchtext.CheckKeys(s.all, s.Keys), s.checkUse(s.all)))
}

// addPackage builds a package, and adds its studies, whose names start with prefix.
func (s *Suite) addPackage(ctx context.Context, pkg *Package, pattern Pattern, prefix string) error {
	if err := s.Builder.Compile(ctx, pkg); err != nil {
		return err
	}
	s.digests = append(s.digests, pkg.digest)
	old, err := s.buildBase(ctx, pkg)
	if err != nil {
		return err
	}
	for _, by := range study.Grid(s.By) {
		at := slices.Concat(by, s.probeSetting())
		found, err := s.Runner.Discover(ctx, pkg, pattern, at, s.Template.Effort.Timeout)
		if err != nil {
			return err
		}
		if old != nil {
			s.noteGone(ctx, old, pattern, at, namesOf(found), prefix)
		}
		for _, f := range s.families(found) {
			s.all = append(s.all, f)
			f.Name = prefix + f.Name
			st, err := s.study(f, found, &Target{Package: pkg, Base: old, By: by, Names: namesOf(found)})
			if err != nil {
				return target.Refuse(err)
			}
			s.studies = append(s.studies, st)
		}
	}
	return nil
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
		found, _ := s.Runner.Discover(ctx, packages[0], Pattern{pattern[0][:1]}, s.probeSetting(), s.Template.Effort.Timeout)
		if len(found) > 0 {
			names = namesOf(found)
		}
	}
	return target.Refuse(pattern.NoMatch(s.Bench, names))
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
