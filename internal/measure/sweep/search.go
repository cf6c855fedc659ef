package sweep

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	searchLimit = 1024 // the largest value that a search tries
	probeRuns   = 3    // runs whose median stands for a value during the search
)

// Search returns a plan with values for the axis that had none. Its own runs
// only pick the finalists and are discarded, because a value that was lucky in
// the search would stay lucky in the verdict.
func (s *Sweep) Search(ctx context.Context, plan study.Plan) (study.Plan, []study.Warning, error) {
	s.begin()
	axis := plan.Searched()
	at := slices.IndexFunc(plan.Axes, func(a study.Axis) bool { return a.Name == axis })
	others := slices.Delete(slices.Clone(plan.Axes), at, at+1)
	h := &search{sweep: s, plan: plan, axis: axis, others: study.Grid(others), costs: map[int]float64{}}
	h.limit = searchLimit
	if axis == study.Cores {
		h.limit = plan.Machine.CPUs
	}
	err := h.double(ctx)
	if err == nil {
		err = h.refine(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return plan, nil, err
	}
	values := h.values()
	if len(values) == 0 {
		values = []int{1} // let the sweep report why it fails
	}
	axes := slices.Clone(plan.Axes)
	for _, v := range values {
		axes[at].Values = append(axes[at].Values, strconv.Itoa(v))
	}
	return plan.WithAxes(axes...), h.warnings, nil
}

type search struct {
	sweep  *Sweep
	plan   study.Plan
	axis   string
	others []study.Setting
	limit  int
	costs  map[int]float64 // of each value tried, at its best among the other axes

	warnings []study.Warning
}

func (h *search) values() []int { return slices.Sorted(maps.Keys(h.costs)) }

// best returns the value with the lowest cost.
func (h *search) best() int {
	best := 0
	for _, v := range h.values() {
		if best == 0 || h.costs[v] < h.costs[best] {
			best = v
		}
	}
	return best
}

// mayGoOn keeps half of a budget, and room in the study, for the race.
func (h *search) mayGoOn() bool {
	budget := h.plan.Effort.Budget
	return (len(h.costs)+1)*len(h.others) <= study.MaxSettings &&
		(budget == 0 || len(h.costs) < 2 || h.sweep.elapsed() < budget/2)
}

// double goes to four times the CPU count whatever it sees, since real curves
// dip before they climb, and further while the largest value still gains.
func (h *search) double(ctx context.Context) error {
	for v := 1; ; v = min(2*v, h.limit) {
		if !h.mayGoOn() {
			h.warnings = append(h.warnings, study.SearchCut{Axis: h.axis, Before: v})
			return nil
		}
		before := h.costs[v/2]
		if ok, err := h.probe(ctx, v); !ok {
			return err
		}
		gains := h.costs[v]*(1+h.plan.Rule.Tolerance/2) < before
		if v >= h.limit || v >= 4*h.plan.Machine.CPUs && !gains {
			return nil
		}
	}
}

// refine bisects on both sides of a peak, then below the smallest value within the tolerance.
func (h *search) refine(ctx context.Context) error {
	for h.mayGoOn() {
		v := h.nextGuess()
		if v == 0 {
			break
		}
		if ok, err := h.probe(ctx, v); !ok {
			return err
		}
	}
	return nil
}

func (h *search) nextGuess() int {
	values := h.values()
	if len(values) < 2 {
		return 0
	}
	top := slices.Index(values, h.best())
	near := func(v int) bool { return h.costs[v] <= h.costs[values[top]]*(1+h.plan.Rule.Tolerance) }
	between := func(i int) int { // a value in the gap below values[i], unless the gap is under an eighth
		if i <= 0 || i >= len(values) || values[i]-values[i-1] <= max(1, values[i-1]/8) {
			return 0
		}
		return (values[i-1] + values[i]) / 2
	}
	if top+1 < len(values) && !near(values[top+1]) {
		if v := between(top + 1); v != 0 {
			return v
		}
		if v := between(top); v != 0 {
			return v
		}
	}
	return between(slices.IndexFunc(values, near))
}

// probe measures one value, and reports whether it ran within the limits.
func (h *search) probe(ctx context.Context, v int) (bool, error) {
	best := math.Inf(1)
	var failure *study.Failure
	for _, other := range h.others {
		p := study.Point{Setting: other.With(h.axis, strconv.Itoa(v))}
		for p.N < probeRuns && p.Failure == nil {
			h.sweep.notify(Progress{Phase: Searching, Setting: p.Setting})
			sample, err := h.sweep.run(ctx, &h.plan, p.Setting)
			if err != nil {
				return false, err
			}
			p.Add(sample)
			if p.Failure == nil && h.plan.Breaks(&p) {
				p.Failure = &study.Failure{Reason: "it went over -max-memory"}
			}
		}
		if p.Failure != nil {
			failure = p.Failure
			continue
		}
		best = min(best, h.plan.Objective.Cost(stats.Median(p.Values(h.plan.Objective.Unit))))
	}
	if math.IsInf(best, 1) {
		if v > 1 {
			h.warnings = append(h.warnings, study.SearchFailed{Axis: h.axis, Value: v, Reason: failure.Reason})
		}
		return false, nil
	}
	h.costs[v] = best
	return true, nil
}
