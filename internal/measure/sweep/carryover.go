package sweep

import (
	"context"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A run can change the next one's speed: by dirty pages, a warm cache, a queue
// left full. People run one setting again and again, so its speed after itself
// is the one that counts. Each setting's first timed run comes after
// itself, and so does one more. If those look unlike the others, extra runs put that to the test, and
// if it holds, the sweep starts afresh and times every setting after itself.

// secondLook is the round by which each setting has twice been timed after itself.
// No sweep ends sooner, since its headline speedup takes as many.
const secondLook = 6

// A succession holds a point's log costs, by what ran before.
type succession struct {
	afterItself, afterOthers []float64
	checkedAt                int // how many timed runs it had at the last check
	tested                   bool
}

func (f *succession) add(previous, point int, cost float64) {
	switch previous {
	case point:
		f.afterItself = append(f.afterItself, cost)
	case none:
	default:
		f.afterOthers = append(f.afterOthers, cost)
	}
}

// settled reports whether every setting is timed after itself.
func settled(rec *study.Record) bool { return study.HasWarning(rec.Warnings, study.CodeCarryOver) }

// mayCarryOver reports whether a run could still be changed by another setting's.
func (s *Sweep) mayCarryOver(rec *study.Record) bool {
	return !rec.Effort.Isolated && len(rec.Points) > 1 && !settled(rec) && !s.tight(rec)
}

// needsLeadIn reports whether point i's timed run in the given round must follow
// an untimed one. Fixed rounds promise a number of runs, so they get no extra look.
func (s *Sweep) needsLeadIn(rec *study.Record, i, round int) bool {
	look := s.mayCarryOver(rec) && rec.Effort.Rounds == 0 && round >= secondLook && s.lacksLook(i)
	return s.previous != i && (look || settled(rec)) && !rec.Points[i].Abandoned()
}

func (s *Sweep) lacksLook(i int) bool { return len(s.points[i].follows.afterItself) < 2 }

// opener returns the point with which a round should start, or none.
// The one that ended the last round can run after itself at no cost.
func (s *Sweep) opener(rec *study.Record) int {
	if s.mayCarryOver(rec) && s.previous != none && (rec.Effort.Rounds > 0 || s.lacksLook(s.previous)) {
		return s.previous
	}
	return none
}

// margin returns the least difference of log costs that is not noise, and could change the answer.
func (s *Sweep) margin(rec *study.Record) float64 {
	var steps []float64
	for i := range s.points {
		costs := s.points[i].follows.afterOthers
		for j := 1; j < len(costs); j++ {
			steps = append(steps, math.Abs(costs[j]-costs[j-1]))
		}
	}
	margin := math.Log1p(rec.Rule.Tolerance)
	if len(steps) > 0 {
		// The median step is about one standard deviation. Carry-over itself makes steps, so they count only so far.
		const mostNoise = 0.15
		margin = max(margin, min(2*stats.Median(steps), mostNoise))
	}
	return margin
}

// suspicion returns how much a point's log cost seems to change by coming after itself, or zero.
// Noise slows runs and never speeds them, so one fast run is enough, but it takes two slow ones.
func (f *succession) suspicion(margin float64) float64 {
	if len(f.afterItself) == 0 || len(f.afterOthers) < 2 {
		return 0
	}
	best, usual := slices.Min(f.afterItself), stats.Median(f.afterOthers)
	faster := best < slices.Min(f.afterOthers)-margin
	slower := len(f.afterItself) >= 2 && best > slices.Min(f.afterOthers)+2*margin && best > usual+margin
	if faster || slower {
		return best - usual
	}
	return 0
}

// hasNewLooks reports whether a setting has had one of its early runs since the last call.
// A check goes through every sample, so one in each round would slow a long sweep.
func (s *Sweep) hasNewLooks() bool {
	const first, last = 4, 12 // timed runs; by the last, a setting has had its looks
	found := false
	for i := range s.points {
		p := &s.points[i]
		found = found || p.timed != p.follows.checkedAt && p.timed >= first && p.timed <= last
		p.follows.checkedAt = p.timed
	}
	return found
}

// checkCarryOver tests each point that has come under suspicion. It reports whether the sweep starts afresh.
func (s *Sweep) checkCarryOver(ctx context.Context, rec *study.Record) (bool, error) {
	if w := slices.IndexFunc(rec.Warnings, isOrderMatters); w >= 0 && rec.Effort.Rounds == 0 && !settled(rec) {
		// Fixed rounds have already shown it, and are being resumed without.
		found, _ := rec.Warnings[w].(study.OrderMatters)
		return true, s.restart(rec, rec.LastRound(), study.CarryOver(found))
	}
	if !s.mayCarryOver(rec) || rec.Effort.Rounds > 0 || !s.hasNewLooks() {
		return false, nil
	}
	margin := s.margin(rec)
	for i := range s.points {
		f := &s.points[i].follows
		if f.tested || rec.Points[i].Failure != nil {
			continue
		}
		effect := f.suspicion(margin)
		if effect == 0 {
			continue
		}
		f.tested = true
		measured, err := s.testCarryOver(ctx, rec, i, effect)
		if err != nil {
			return false, err
		}
		if measured != 0 {
			why := study.CarryOver{Setting: rec.Points[i].Setting, Ratio: math.Exp(measured)}
			return true, s.restart(rec, rec.LastRound(), why)
		}
	}
	return false, nil
}

// testCarryOver runs another point and then point i twice, again and again,
// and returns the effect if the pairs keep showing it. Each pair that does is a
// step up and each other a step down, so one wild run decides nothing.
func (s *Sweep) testCarryOver(ctx context.Context, rec *study.Record, i int, suspected float64) (float64, error) {
	const dismissed, confirmed, mostPairs = -2, 4, 10
	least := max(math.Log1p(rec.Rule.Tolerance), math.Abs(suspected)/3)
	var effects []float64
	for score := 0; score > dismissed && len(effects) < mostPairs; {
		other := s.quickestBut(rec, i)
		if other == none {
			return 0, nil
		}
		s.notify(Progress{Phase: Checking, Setting: rec.Points[i].Setting})
		var costs [3]float64
		for j, point := range []int{other, i, i} {
			sample, ok, err := s.succeed(ctx, rec, point, s.Target.Run)
			if !ok {
				return 0, err
			}
			costs[j] = logCost(rec, sample)
		}
		effect := costs[2] - costs[1]
		effects = append(effects, effect)
		if effect*suspected > 0 && math.Abs(effect) > least {
			score++
		} else {
			score--
		}
		if score == confirmed {
			return stats.Median(effects), nil
		}
	}
	return 0, nil
}

// quickestBut returns the point other than i whose turn is the shortest, or none.
func (s *Sweep) quickestBut(rec *study.Record, i int) int {
	quickest := none
	for j := range s.points {
		if j != i && rec.Points[j].OK() && (quickest == none || s.points[j].took < s.points[quickest].took) {
			quickest = j
		}
	}
	return quickest
}

func isOrderMatters(w study.Warning) bool { return w.Code() == study.CodeOrderMatters }

// orderMatters returns the warning for fixed rounds in which a setting's runs after
// itself lie apart from its others, by their middle halves. Otherwise it returns nil.
func (s *Sweep) orderMatters(rec *study.Record) study.Warning {
	if !s.mayCarryOver(rec) || rec.Effort.Rounds == 0 {
		return nil
	}
	margin := 2 * s.margin(rec) // there are no extra runs to clear a false alarm
	for i := range s.points {
		f := s.points[i].follows
		if len(f.afterItself) < 2 || len(f.afterOthers) < 2 {
			continue
		}
		own, others := stats.Sorted(f.afterItself), stats.Sorted(f.afterOthers)
		quarter := func(sorted []float64) (low, high float64) {
			return sorted[len(sorted)/4], sorted[len(sorted)-1-len(sorted)/4]
		}
		ownLow, ownHigh := quarter(own)
		low, high := quarter(others)
		if ownLow > high+margin || ownHigh < low-margin {
			ratio := math.Exp(stats.Median(own) - stats.Median(others))
			return study.OrderMatters{Setting: rec.Points[i].Setting, Ratio: ratio}
		}
	}
	return nil
}
