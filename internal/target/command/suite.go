package command

import (
	"context"
	"errors"
	"slices"

	"github.com/sweetspot/sweetspot/internal/observe/threads"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// A Suite sweeps one command, with a study for each workload.
type Suite struct {
	Config   Config
	Template study.Plan // what every plan starts from
	Axes, By []study.Axis
}

// LayOut refuses a command that could not run, before anything is measured.
func (s Suite) LayOut(_ context.Context, w target.Workspace) (target.Layout, error) {
	var layout target.Layout
	if err := s.Config.check(s.Axes, s.By); err != nil {
		return layout, target.Refuse(err)
	}
	if s.Template.Forecast > 0 && !threads.Available {
		return layout, target.Refuse(errors.New("-forecast follows a command's threads, which only Linux shows; leave it out"))
	}
	for _, workload := range study.Grid(s.By) {
		plan := s.Template.WithAxes(s.Axes...)
		plan.Name, plan.By, plan.Source = s.Config.title(), workload, study.Command
		if s.Config.SameOutput {
			plan.Effort.Warmup = max(plan.Effort.Warmup, 1) // which gives the smallest setting's output first
		}
		t := &Target{
			config: s.Config, by: workload, settings: firstSettings(s.Axes, workload),
			runs: proc.Launcher{Stderr: w.Stderr}, hooks: proc.Launcher{Stderr: w.Stderr},
		}
		if s.Config.Setup == "" { // which may make the files
			if err := s.Config.checkFiles(t.settings); err != nil {
				return layout, target.Refuse(err)
			}
		}
		s := target.Study{Plan: plan, Target: t}
		if threads.Available {
			s.Target = observedTarget{t}
		}
		layout.Studies = append(layout.Studies, s)
	}
	return layout, nil
}

// firstSettings returns a workload's settings as far as they are known. An axis that is searched for starts at 1.
func firstSettings(axes []study.Axis, workload study.Setting) []study.Setting {
	axes = slices.Clone(axes)
	for i := range axes {
		if len(axes[i].Values) == 0 {
			axes[i].Values = []string{"1"}
		}
	}
	var all []study.Setting
	for _, s := range study.Grid(axes) {
		all = append(all, slices.Concat(workload, s))
	}
	return all
}
