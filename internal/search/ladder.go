package search

import (
	"slices"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/study"
)

// This file gives values to the axes that the user gave none, for a model to choose among.

// WithLadders returns a plan to explore, in which every axis has values.
// They are as fine as leaves the model quick: 1, 2, 3, 4, 6, 8…, or else by doubling, or else by fours.
func WithLadders(plan study.Plan) study.Plan {
	plan.Explores = true
	if plan.Searched() == "" {
		return plan
	}
	var axes []study.Axis
	for _, steps := range []ladderSteps{{2, true}, {2, false}, {4, false}} {
		axes = slices.Clone(plan.Axes)
		for i, a := range axes {
			if len(a.Values) == 0 {
				axes[i] = ladder(a.Name, steps, plan.Machine)
			}
		}
		if study.CountSettings(axes) <= study.MaxExplored {
			break
		}
	}
	return plan.WithAxes(axes...)
}

type ladderSteps struct {
	factor  int
	between bool // also halfway to the next, and the count of CPUs
}

func ladder(name string, steps ladderSteps, machine study.Machine) study.Axis {
	a := study.Axis{Name: name, SearchedTo: largestValue(name, machine)}
	values := []int{a.SearchedTo}
	for v := 1; v < a.SearchedTo; v *= steps.factor {
		values = append(values, v)
		if steps.between {
			values = append(values, min(v+v/2, a.SearchedTo), min(max(machine.CPUs, 1), a.SearchedTo))
		}
	}
	slices.Sort(values)
	for _, v := range slices.Compact(values) {
		a.Values = append(a.Values, strconv.Itoa(v))
	}
	return a
}

// trimmed returns a record's plan, with each ladder ending at the largest value that was tried.
func trimmed(rec *study.Record) study.Plan {
	plan := rec.Plan
	axes := slices.Clone(plan.Axes)
	for i, a := range axes {
		if a.SearchedTo == 0 {
			continue
		}
		last := 0
		for _, p := range slices.Concat(rec.Explored, rec.Points) {
			last = max(last, slices.Index(a.Values, p.Setting.Get(a.Name)))
		}
		axes[i].Values = a.Values[:last+1]
		axes[i].SearchedTo, _ = strconv.Atoi(a.Values[last])
	}
	plan.Axes = axes
	return plan
}
