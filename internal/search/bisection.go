package search

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Past the values that the machine's size suggests, a search goes on while a run is cheap,
// for a while, unless more has done so much harm that yet more might swamp the machine.
const (
	cheapRun    = time.Second
	farTime     = 10 * time.Second
	harmfulCost = 4 // times the best
)

// A bisection finds values for the one axis that has none: it doubles, and then narrows in on the best.
type bisection struct {
	Task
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

func (h *bisection) choose(ctx context.Context, t Task) (Found, error) {
	axis := t.Plan.Searched()
	at := slices.IndexFunc(t.Plan.Axes, func(a study.Axis) bool { return a.Name == axis })
	others := slices.Delete(slices.Clone(t.Plan.Axes), at, at+1)
	*h = bisection{
		Task: t, axis: axis, others: study.Grid(others), limit: largestValue(axis, t.Plan.Machine),
		costs: map[int]float64{}, failures: map[int]string{}, unfit: map[int]bool{},
	}
	err := h.double(ctx)
	if err == nil {
		err = h.refine(ctx)
	}
	if study.UnlessCutShort(ctx, err) != nil {
		return Found{}, err
	}
	axes := slices.Clone(t.Plan.Axes)
	axes[at].Values, axes[at].SearchedTo = h.finalists(), h.largest
	rec := t.newRecord(t.Plan.WithAxes(axes...))
	rec.Warnings = slices.Concat(rec.Warnings, h.warnings, h.ceiling())
	return Found{Record: rec}, nil
}

func (h *bisection) elapsed() time.Duration { return h.Runner.Budget(h.Plan.Effort).Elapsed }

// values returns those with a cost, in ascending order.
func (h *bisection) values() []int { return slices.Sorted(maps.Keys(h.costs)) }

func (h *bisection) failed(v int) bool { return math.IsInf(h.costs[v], 1) }

// bestCost returns +Inf if nothing has worked.
func (h *bisection) bestCost() float64 {
	best := math.Inf(1)
	for _, cost := range h.costs {
		best = min(best, cost)
	}
	return best
}

// finalists returns the values that worked. If none did, it returns 1, for the sweep to report why.
func (h *bisection) finalists() []string {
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
func (h *bisection) ceiling() []study.Warning {
	values := h.values()
	for i := len(values) - 1; i > 0 && h.failed(values[i]); i-- {
		if !h.failed(values[i-1]) && !h.unfit[values[i]] {
			return []study.Warning{study.SearchFailed{Axis: h.axis, Value: values[i], Reason: h.failures[values[i]]}}
		}
	}
	return nil
}

// mayGoOn keeps half of the effort, and room in the study, for the race.
func (h *bisection) mayGoOn() bool {
	hasRoom := (len(h.costs)+1)*len(h.others) <= study.MaxSettings
	hasTime := len(h.costs) < 2 || h.inFirstHalf()
	return hasRoom && hasTime
}

// double goes to four times the CPU count whatever it sees, since real curves
// dip before they climb. It goes further while the largest value still gains,
// or runs are cheap. A failure ends it only once some value has worked.
func (h *bisection) double(ctx context.Context) error {
	far := false // it goes on only because runs are cheap
	var farSince time.Duration
	for v := 1; ; v = min(2*v, h.limit) {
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
		gains := cost*(1+h.Plan.Rule.Tolerance/2) < before
		if far && gains {
			far = false
		} else if far && (!h.failed(v) || h.unfit[v] && math.IsInf(best, 1)) {
			delete(h.costs, v) // racing it would only slow the answer
		}
		if v >= h.limit || h.failed(v) && !math.IsInf(best, 1) {
			return nil
		}
		if v < 4*h.Plan.Machine.CPUs || gains {
			continue
		}
		if !far {
			far, farSince = true, h.elapsed()
		}
		if h.lastRun > cheapRun || h.elapsed()-farSince > farTime || cost > harmfulCost*best {
			return nil
		}
	}
}

// refine bisects on both sides of a peak, then below the smallest value within the tolerance.
func (h *bisection) refine(ctx context.Context) error {
	for v := h.nextGuess(); v != 0 && h.mayGoOn(); v = h.nextGuess() {
		if err := h.probe(ctx, v, false); err != nil {
			return err
		}
	}
	return nil
}

// nextGuess returns the next value to probe, or zero.
func (h *bisection) nextGuess() int {
	values, best, tolerance := h.values(), h.bestCost(), h.Plan.Rule.Tolerance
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

// probe measures one value, at each setting of the other axes.
// If brief, it stops after a first run that is no better than the best so far.
func (h *bisection) probe(ctx context.Context, v int, brief bool) error {
	cost := math.Inf(1)
	for _, other := range h.others {
		p := &study.Point{Setting: other.With(h.axis, strconv.Itoa(v))}
		if h.Plan.Repeats(p.Setting) {
			continue
		}
		if err := h.sample(ctx, p, brief); err != nil {
			return err
		}
		switch {
		case p.Failure != nil:
			h.failures[v] = p.Failure.Reason
		case p.Abandoned():
			cost = min(cost, p.SlowerThan)
		case judge.Overshoot(h.Plan.Rule, p) > 0:
			h.unfit[v] = true
		default:
			cost = min(cost, h.medianCost(p))
		}
	}
	h.costs[v], h.largest = cost, max(h.largest, v)
	return nil
}

func (h *bisection) medianCost(p *study.Point) float64 {
	return h.Plan.Objective.Cost(stats.Median(p.Values(h.Plan.Objective.Unit)))
}

func (h *bisection) sample(ctx context.Context, p *study.Point, brief bool) error {
	for p.N < probeRuns && p.Failure == nil && !p.Abandoned() {
		if brief && p.N > 0 && h.medianCost(p) >= h.bestCost() {
			break
		}
		before := h.elapsed()
		watch := p.N == 0 && h.Plan.Rule.MaxMemory > 0 // or it would go on doubling the processes
		sample, err := h.Runner.Persist(ctx, &h.Plan, Trial{Setting: p.Setting, Watch: watch})
		if err != nil {
			return err
		}
		h.lastRun = h.elapsed() - before
		p.Add(sample)
		if p.Failure == nil && h.Plan.OverMemory(p) {
			p.Failure = &study.Failure{Reason: "it went over -max-memory"}
		}
	}
	return nil
}
