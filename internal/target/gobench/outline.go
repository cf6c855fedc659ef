package gobench

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/command"
)

// outline adds a study for each matching function of a package, from its source alone. They cannot be run.
func (s *Suite) outline(pkg *Package, pattern Pattern, prefix string) {
	axes := s.sweptAxes()
	if s.Base != "" {
		axes = append(slices.Clip(axes), study.RevisionAxis())
	}
	for _, by := range study.Grid(s.By) {
		for _, function := range pkg.Benchmarks {
			if within := pattern.within(function); within != "" {
				plan := s.Template.WithAxes(axes...)
				plan.Name, plan.By, plan.Source = prefix+function, by, study.Benchmark
				plan.Effort.Warmup, plan.Effort.WarmupAsked = max(plan.Effort.Warmup, 1), true
				args := []string{"go", "test", pkg.ImportPath, "-run", "^$", "-bench", within}
				t := outlined{args: slices.Concat(args, s.Builder.Flags, s.Runner.Args), by: by}
				s.studies = append(s.studies, target.Study{Plan: plan, Preview: t.preview})
			}
		}
	}
}

// An outlined study has no target, and only the go test command that does what one of its runs would.
type outlined struct {
	args []string
	by   study.Setting
}

func (t outlined) preview(s study.Setting) target.Preview {
	values := slices.Concat(t.by, s)
	line := command.Quote(target.ExpandAll(t.args, values))
	return target.Preview{Run: []string{command.Assignments(target.Environ(values), line)}}
}
