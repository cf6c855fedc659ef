package sweep

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	searchLimit = 1024 // the largest value that a search tries
	probeRuns   = 3    // runs whose median stands for a value during the search

	// Past the values that the machine's size suggests, a search goes on while a run is cheap,
	// for a while, unless more has done so much harm that yet more might swamp the machine.
	cheapRun    = time.Second
	farTime     = 10 * time.Second
	harmfulCost = 4 // times the best
)

// Found is what a search hands on to the race.
type Found struct {
	Plan     study.Plan // with values for every axis
	Warnings []study.Warning
	Probes   []study.Probe
	Failures map[string]*study.Failure // of settings that need not be tried again, by their Key
}

// Search finds values for the axis that had none. Its own runs
// only pick the finalists and are discarded, because a value that was lucky in
// the search would stay lucky in the verdict.
func (s *Sweep) Search(ctx context.Context, plan study.Plan) (Found, error) {
	s.begin()
	if last := plan.Axes[len(plan.Axes)-1]; last.Name == plan.LoadAxis && len(last.Values) == 0 {
		return s.searchLoads(ctx, plan)
	}
	axis := plan.Searched()
	at := slices.IndexFunc(plan.Axes, func(a study.Axis) bool { return a.Name == axis })
	others := slices.Delete(slices.Clone(plan.Axes), at, at+1)
	h := &search{
		sweep: s, plan: plan, axis: axis, others: study.Grid(others),
		limit: searchLimit, costs: map[int]float64{}, failures: map[int]string{}, unfit: map[int]bool{},
	}
	if axis == study.Cores {
		h.limit = plan.Machine.CPUs
	}
	err := h.double(ctx)
	if err == nil {
		err = h.refine(ctx)
	}
	if unlessCutShort(ctx, err) != nil {
		return Found{}, err
	}
	axes := slices.Clone(plan.Axes)
	axes[at].Values, axes[at].SearchedTo = h.finalists(), h.largest
	return Found{Plan: plan.WithAxes(axes...), Warnings: append(h.warnings, h.ceiling()...)}, nil
}

type search struct {
	sweep  *Sweep
	plan   study.Plan
	axis   string
	others []study.Setting
	limit  int

	costs    map[int]float64 // of each value worth keeping, at its best among the other axes; +Inf if it failed
	failures map[int]string  // why
	unfit    map[int]bool    // it ran, but broke a requirement. It counts as failed here, and is left for the race to judge
	largest  int             // that was tried
	lastRun  time.Duration
	warnings []study.Warning
}

// values returns those with a cost, in ascending order.
func (h *search) values() []int { return slices.Sorted(maps.Keys(h.costs)) }

func (h *search) failed(v int) bool { return math.IsInf(h.costs[v], 1) }

// bestCost returns +Inf if nothing has worked.
func (h *search) bestCost() float64 {
	best := math.Inf(1)
	for _, cost := range h.costs {
		best = min(best, cost)
	}
	return best
}

// finalists returns the values that worked. If none did, it returns 1, for the sweep to report why.
func (h *search) finalists() []string {
	var values []string
	for _, v := range h.values() {
		if !h.failed(v) || h.unfit[v] {
			values = append(values, strconv.Itoa(v))
		}
	}
	if values == nil {
		return []string{"1"}
	}
	return values
}

// ceiling warns of the first failure above the largest value that worked.
func (h *search) ceiling() []study.Warning {
	values := h.values()
	for i := len(values) - 1; i > 0 && h.failed(values[i]); i-- {
		if !h.failed(values[i-1]) && !h.unfit[values[i]] {
			return []study.Warning{study.SearchFailed{Axis: h.axis, Value: values[i], Reason: h.failures[values[i]]}}
		}
	}
	return nil
}

// mayGoOn keeps half of the effort, and room in the study, for the race.
func (h *search) mayGoOn() bool {
	hasRoom := (len(h.costs)+1)*len(h.others) <= study.MaxSettings
	hasTime := len(h.costs) < 2 || h.sweep.inFirstHalf(h.plan.Effort)
	return hasRoom && hasTime
}

// double goes to four times the CPU count whatever it sees, since real curves
// dip before they climb. It goes further while the largest value still gains,
// or runs are cheap. A failure ends it only once some value has worked.
func (h *search) double(ctx context.Context) error {
	var farSince time.Time // when it went on only because runs are cheap
	for v := 1; ; v = min(2*v, h.limit) {
		far := !farSince.IsZero()
		if !h.mayGoOn() {
			if !far {
				h.warnings = append(h.warnings, study.SearchCut{Axis: h.axis, Before: v})
			}
			return nil
		}
		best, before := h.bestCost(), h.costs[v/2]
		if far {
			before = best
		}
		if err := h.probe(ctx, v, far); err != nil {
			return err
		}
		cost := h.costs[v]
		gains := cost*(1+h.plan.Rule.Tolerance/2) < before
		if far && gains {
			farSince = time.Time{}
		} else if far && (!h.failed(v) || h.unfit[v] && math.IsInf(best, 1)) {
			delete(h.costs, v) // racing it would only slow the answer
		}
		if v >= h.limit || h.failed(v) && !math.IsInf(best, 1) {
			return nil
		}
		if v < 4*h.plan.Machine.CPUs || gains {
			continue
		}
		if !far {
			farSince = h.sweep.Now()
		}
		if h.lastRun > cheapRun || h.sweep.Now().Sub(farSince) > farTime || cost > harmfulCost*best {
			return nil
		}
	}
}

// refine bisects on both sides of a peak, then below the smallest value within the tolerance.
func (h *search) refine(ctx context.Context) error {
	for v := h.nextGuess(); v != 0 && h.mayGoOn(); v = h.nextGuess() {
		if err := h.probe(ctx, v, false); err != nil {
			return err
		}
	}
	return nil
}

// nextGuess returns the next value to probe, or zero.
func (h *search) nextGuess() int {
	values, best, tolerance := h.values(), h.bestCost(), h.plan.Rule.Tolerance
	if math.IsInf(best, 1) {
		return 0
	}
	near := func(v int) bool { return h.costs[v] <= best*(1+tolerance) }
	// below returns a value in the gap below values[i], unless that gap is narrow already.
	below := func(i int) int {
		if i <= 0 || i >= len(values) {
			return 0
		}
		low, high := values[i-1], values[i]
		narrow := low / 8
		if h.failed(high) && !h.unfit[high] { // the gain may go on right up to the failure
			narrow = int(float64(low) * tolerance / 2)
		}
		if high-low <= max(1, narrow) {
			return 0
		}
		return (low + high) / 2
	}
	top := slices.IndexFunc(values, func(v int) bool { return h.costs[v] == best })
	if top+1 < len(values) && !near(values[top+1]) {
		if v := cmp.Or(below(top+1), below(top)); v != 0 {
			return v
		}
	}
	return below(slices.IndexFunc(values, near))
}

// probe measures one value. With glance, it stops after a first run that is no better than the best so far.
func (h *search) probe(ctx context.Context, v int, glance bool) error {
	best, cost := h.bestCost(), math.Inf(1)
	for _, other := range h.others {
		p := study.Point{Setting: other.With(h.axis, strconv.Itoa(v))}
		median := func() float64 { return h.plan.Objective.Cost(stats.Median(p.Values(h.plan.Objective.Unit))) }
		if h.plan.Repeats(p.Setting) {
			continue
		}
		var t tries
		for p.N < probeRuns && p.Failure == nil && !p.Abandoned() && !(glance && p.N > 0 && median() >= best) {
			h.sweep.notify(Progress{Phase: Searching, Setting: p.Setting})
			before := h.sweep.Now()
			how := h.sweep.Target.Run
			if p.N == 0 && h.plan.Rule.MaxMemory > 0 { // or it would go on doubling the processes
				how = h.sweep.observing(h.plan.CoresWanted(p.Setting))
			}
			sample, err := h.sweep.persist(ctx, &h.plan, p.Setting, how, &t, func(study.Sample) error { return nil })
			if err != nil {
				return err
			}
			h.lastRun = h.sweep.Now().Sub(before)
			p.Add(sample)
			if p.Failure == nil && h.plan.OverMemory(&p) {
				p.Failure = &study.Failure{Reason: "it went over -max-memory"}
			}
		}
		switch {
		case p.Failure != nil:
			h.failures[v] = p.Failure.Reason
		case p.Abandoned():
			cost = min(cost, p.SlowerThan)
		case judge.Overshoot(h.plan.Rule, &p) > 0:
			h.unfit[v] = true
		default:
			cost = min(cost, median())
		}
	}
	h.costs[v], h.largest = cost, max(h.largest, v)
	return nil
}
