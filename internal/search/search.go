// Package search chooses which settings a study races: by bisection for one axis with no values, by a
// model where there are too many to race, and by a ramp for a server's load. It is pure: a Runner takes its runs.
//
// Those runs only pick the finalists, which are raced on fresh ones,
// because a setting that was lucky in the search would stay lucky in the verdict.
package search

import (
	"context"
	"errors"
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Task is a study whose settings are to be chosen.
type Task struct {
	Plan     study.Plan
	Notes    []string        // for its record
	Warnings []study.Warning // the same
	Earlier  *study.Record   // of a sweep that is resumed, or nil

	Runner Runner
	Log    Log // may be nil
}

// Found is what a search hands on to the race.
type Found struct {
	Record   *study.Record             // with a point for each finalist, and whatever the earlier record had of it
	Failures map[string]*study.Failure // of settings that need not be tried again, by their Key
}

// A strategy is one way to choose. Being cut short by a limit or an interruption is no error: it hands on what it has.
type strategy interface {
	choose(context.Context, Task) (Found, error)
}

// ErrOtherSettings says that a task's earlier record is not of its settings.
var ErrOtherSettings = errors.New("it had other settings in the journal")

// Choose returns the record to race. Its plan has values for every axis.
func Choose(ctx context.Context, t Task) (Found, error) {
	s, err := pick(ctx, t)
	if err != nil {
		return Found{}, err
	}
	return s.choose(ctx, t)
}

func pick(ctx context.Context, t Task) (strategy, error) {
	plan := t.Plan
	switch {
	case t.Earlier != nil && t.Earlier.Explores:
		return new(model), nil
	case t.Earlier != nil:
		return grid{}, nil
	case plan.Searched() == "":
		return gridOrModel(ctx, t)
	case Explores(plan):
		return new(model), nil
	}
	if last := plan.Axes[len(plan.Axes)-1]; last.Load && len(last.Values) == 0 {
		return new(loadSearch), nil
	}
	return new(bisection), nil
}

// newRecord returns the record of a plan, with what the task says of it.
func (t Task) newRecord(plan study.Plan) *study.Record {
	rec := study.NewRecord(plan)
	rec.Notes, rec.Warnings = t.Notes, slices.Clip(t.Warnings)
	return rec
}

// A grid races every setting. A resumed sweep keeps those that its search found.
type grid struct{}

func (grid) choose(_ context.Context, t Task) (Found, error) {
	plan, old := t.Plan, t.Earlier
	if old == nil {
		return Found{Record: t.newRecord(plan)}, nil
	}
	if plan.Searched() != "" {
		plan.Axes, plan.Settings = old.Axes, old.Settings
	}
	rec := t.newRecord(plan)
	sameSetting := func(a, b study.Point) bool { return a.Setting.Equal(b.Setting) }
	if !slices.EqualFunc(old.Points, rec.Points, sameSetting) {
		return Found{}, ErrOtherSettings
	}
	rec.Inherit(old)
	rec.Warnings, rec.Probes = old.Warnings, old.Probes
	return Found{Record: rec}, nil
}

// largestValue returns the most that a search tries on an axis.
func largestValue(axis string, machine study.Machine) int {
	if axis == study.Cores {
		return machine.CPUs
	}
	return 1024 // eight for each CPU of the largest common machine
}

// probeRuns is how many runs stand for a value during a search. Their median survives one wild run.
const probeRuns = 3
