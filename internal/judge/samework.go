package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// SameWork asks whether a resumed sweep still measures what it did before.
// The ratios between settings must agree within the tolerance. The costs
// themselves need only be alike, since a machine's speed drifts from day to day.
type SameWork struct {
	Before int // the last round before the sweep was resumed
}

const (
	firstLook = medianSamples // rounds that every setting gets
	lastLook  = 8             // rounds for one that seems to have changed

	// falseAlarm is the chance that each of the rank tests' two sides finds a change where there is none.
	falseAlarm = 0.005
	// With too few samples for those, old and new ratios must lie this many times apart.
	ratiosApart = 1.5
	// mostDrift is how far the costs may move together. A shared machine's speed varies by up to a fifth.
	mostDrift = 1.25
)

// A shift holds one quantity before and after. Both lists are sorted.
type shift struct {
	point        int
	old, current []float64
}

// newShift splits a series whose last values are the current ones.
func newShift(point int, all []float64, current int) shift {
	old := len(all) - current
	return shift{point, stats.Sorted(all[:old]), stats.Sorted(all[old:])}
}

func (s shift) ratio() float64 { return stats.Median(s.current) / stats.Median(s.old) }

// size returns how far the quantity moved, in either direction, as a log ratio.
func (s shift) size() float64 { return math.Abs(math.Log(s.ratio())) }

// apart reports whether every value of one side is over factor times every value of the other.
func (s shift) apart(factor float64) bool {
	return s.current[0] > factor*s.old[len(s.old)-1] || s.old[0] > factor*s.current[len(s.current)-1]
}

// ratioShifts returns each setting's ratio to the reference, which is the setting with the most earlier rounds.
func (q SameWork) ratioShifts(rec *study.Record) (shifts []shift, reference int) {
	later := rec.After(q.Before)
	earlier := func(i int) int { return rec.Points[i].N - later.Points[i].N }
	reference = -1
	for i, p := range rec.Points {
		if p.OK() && (reference < 0 || earlier(i) > earlier(reference)) {
			reference = i
		}
	}
	for i, p := range rec.Points {
		if !p.OK() || i == reference {
			continue
		}
		all := rec.Ratios(&p, &rec.Points[reference])
		current := len(later.Ratios(&later.Points[i], &later.Points[reference]))
		if len(all)-current >= medianSamples && current > 0 {
			shifts = append(shifts, newShift(i, all, current))
		}
	}
	return shifts, reference
}

// costShifts returns each setting's own cost, where both sides have one.
func (q SameWork) costShifts(rec *study.Record) (shifts []shift) {
	later := rec.After(q.Before)
	for i, p := range rec.Points {
		if current := later.Points[i].N; p.OK() && current > 0 && current < p.N {
			costs := slices.Clone(rec.Values(&p))
			for j, value := range costs {
				costs[j] = rec.Objective.Cost(value)
			}
			shifts = append(shifts, newShift(i, costs, current))
		}
	}
	return shifts
}

// Needs marks every setting for a few rounds, and then those whose new samples look unlike their old.
func (q SameWork) Needs(rec *study.Record, needs []bool) {
	taken := rec.LastRound() - q.Before
	for i := range needs {
		needs[i] = needs[i] || taken < firstLook
	}
	shifts, reference := q.ratioShifts(rec)
	for _, s := range shifts {
		if moved := s.size() > math.Log1p(2*rec.Rule.Tolerance); moved && taken < lastLook {
			needs[s.point], needs[reference] = true, true
		}
	}
}

// Answer returns the clearest change that the samples show, or nil.
func (q SameWork) Answer(rec *study.Record) *study.Changed {
	return cmp.Or(q.changedRatio(rec), q.changedCosts(rec))
}

func (q SameWork) changedRatio(rec *study.Record) *study.Changed {
	alpha, factor := falseAlarm/float64(len(rec.Points)), 1/(1+rec.Rule.Tolerance)
	shifts, reference := q.ratioShifts(rec)
	changed := slices.DeleteFunc(shifts, func(s shift) bool {
		if len(s.current) < 2 {
			return true // one wild run shows nothing
		}
		ranked := stats.Below(s.old, s.current, factor, alpha) || stats.Below(s.current, s.old, factor, alpha)
		return !ranked && !s.apart(ratiosApart)
	})
	if len(changed) == 0 {
		return nil
	}
	s := slices.MaxFunc(changed, func(a, b shift) int { return cmp.Compare(a.size(), b.size()) })
	return &study.Changed{
		Setting: rec.Points[s.point].Setting, Against: rec.Points[reference].Setting, Ratio: s.ratio(), Rounds: q.Before,
	}
}

// changedCosts finds a change that most settings share, which the ratios between them hide.
// It needs no test of significance: a false alarm costs only the earlier rounds, and a miss gives a wrong median.
func (q SameWork) changedCosts(rec *study.Record) *study.Changed {
	shifts := q.costShifts(rec)
	if len(shifts) == 0 || len(shifts) == 1 && len(shifts[0].current) < 2 {
		return nil // one wild run shows nothing
	}
	slices.SortFunc(shifts, func(a, b shift) int { return cmp.Compare(a.ratio(), b.ratio()) })
	median := shifts[len(shifts)/2]
	if lower := shifts[(len(shifts)-1)/2]; lower.size() < median.size() {
		median = lower
	}
	if median.size() <= math.Log(mostDrift) {
		return nil
	}
	return &study.Changed{Setting: rec.Points[median.point].Setting, Ratio: median.ratio(), Rounds: q.Before}
}
