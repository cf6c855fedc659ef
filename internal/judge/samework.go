package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// SameWork asks whether a resumed sweep still measures what it did before.
// A machine's speed drifts from day to day, which rounds cancel, so it is the
// ratios between settings that must agree. The costs themselves need only be alike.
type SameWork struct {
	Before int // the last round before the sweep was resumed
}

const (
	firstLook = medianSamples // rounds that every setting gets
	lastLook  = 8             // rounds for one that seems to have changed

	// falseAlarm is the chance that each of the rank tests' two sides finds a change where there is none.
	falseAlarm = 0.005
	// With too few samples for those, old and new must lie this many times apart.
	ratiosApart, costsApart = 1.5, 2.0
)

// A shift holds one quantity before and after. Both lists are sorted.
type shift struct {
	point, against int // against is -1 if the quantity is the point's own cost
	old, current   []float64
}

func (s shift) ratio() float64 { return stats.Median(s.current) / stats.Median(s.old) }

// size returns how far the quantity moved, in either direction, as a log ratio.
func (s shift) size() float64 { return math.Abs(math.Log(s.ratio())) }

// apart reports whether every value of one side is over factor times every value of the other.
func (s shift) apart(factor float64) bool {
	return s.current[0] > factor*s.old[len(s.old)-1] || s.old[0] > factor*s.current[len(s.current)-1]
}

// shifts returns each setting's cost, and its ratio to the setting with the most rounds, where both sides have some.
func (q SameWork) shifts(rec *study.Record) []shift {
	later := rec.After(q.Before)
	reference := -1
	for i, p := range rec.Points {
		earlier := func(i int) int { return rec.Points[i].N - later.Points[i].N }
		if p.OK() && (reference < 0 || earlier(i) > earlier(reference)) {
			reference = i
		}
	}
	var shifts []shift
	add := func(point, against int, all []float64, recent int) {
		if old := len(all) - recent; old >= medianSamples && recent > 0 {
			shifts = append(shifts, shift{point, against, stats.Sorted(all[:old]), stats.Sorted(all[old:])})
		}
	}
	for i := range rec.Points {
		p := &rec.Points[i]
		if !p.OK() {
			continue
		}
		if i != reference {
			recent := later.Ratios(&later.Points[i], &later.Points[reference])
			add(i, reference, rec.Ratios(p, &rec.Points[reference]), len(recent))
		}
		costs := slices.Clone(rec.Values(p))
		for j, value := range costs {
			costs[j] = rec.Objective.Cost(value)
		}
		add(i, -1, costs, later.Points[i].N)
	}
	return shifts
}

// Needs marks every setting for a few rounds, and then those whose new samples look unlike their old.
func (q SameWork) Needs(rec *study.Record, needs []bool) {
	taken := rec.LastRound() - q.Before
	for i := range needs {
		needs[i] = needs[i] || taken < firstLook
	}
	for _, s := range q.shifts(rec) {
		moved := s.size() > math.Log1p(2*rec.Rule.Tolerance)
		if s.against >= 0 && moved && taken < lastLook {
			needs[s.point], needs[s.against] = true, true
		}
	}
}

// Answer returns the clearest change that the samples show, or nil.
func (q SameWork) Answer(rec *study.Record) *study.Changed {
	alpha, factor := falseAlarm/float64(len(rec.Points)), 1/(1+rec.Rule.Tolerance)
	changed := slices.DeleteFunc(q.shifts(rec), func(s shift) bool {
		if len(s.current) < 2 {
			return true // one wild run shows nothing
		}
		if s.against < 0 {
			return !s.apart(costsApart)
		}
		ranked := stats.Below(s.old, s.current, factor, alpha) || stats.Below(s.current, s.old, factor, alpha)
		return !ranked && !s.apart(ratiosApart)
	})
	if len(changed) == 0 {
		return nil
	}
	s := slices.MaxFunc(changed, func(a, b shift) int { return cmp.Compare(a.size(), b.size()) })
	w := &study.Changed{Setting: rec.Points[s.point].Setting, Ratio: s.ratio(), Rounds: q.Before}
	if s.against >= 0 {
		w.Against = rec.Points[s.against].Setting
	}
	return w
}
