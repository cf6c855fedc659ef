package explain

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file says which setting a forecast is for, and what the cores at hand gave it.

// A Subject is the setting to forecast.
type Subject struct {
	Setting study.Setting // without its limits on threads
	Widest  study.Setting // as it was swept, on the most cores
	AtHand  int           // the cores to check by
	Swept   bool          // the sweep has it on one core and on those
	Speedup float64       // from the one to the other, if so
	PerOp   float64       // about the seconds that an operation takes on one core
}

// FindSubject returns the setting with the most workers, since a larger machine would be given
// them, and is otherwise the fastest. There is none if no setting was timed.
func FindSubject(rec *study.Record, res *result.Study) (Subject, bool) {
	rank := func(i int) (figures []float64) {
		for _, a := range res.Axes {
			if n, _ := quantity.Number(rec.Points[i].Setting.Get(a.Name)); a.Counts {
				figures = append(figures, n)
			}
		}
		return append(figures, res.Points[i].Speedup)
	}
	widest := -1
	for i := range rec.Points {
		if len(times(rec, i)) > 0 && (widest < 0 || slices.Compare(rank(i), rank(widest)) > 0) {
			widest = i
		}
	}
	if widest < 0 {
		return Subject{}, false
	}
	return SubjectAt(rec, rec.Points[widest].Setting)
}

// SubjectAt returns the subject for a setting of the sweep, if that was timed.
func SubjectAt(rec *study.Record, at study.Setting) (Subject, bool) {
	point := rec.Index(at)
	if point < 0 || len(times(rec, point)) == 0 {
		return Subject{}, false
	}
	s := Subject{Setting: at.Without(study.Procs).Without(study.Cores), Widest: at}
	s.AtHand = max(1, int(rec.Machine.Usable()))
	s.PerOp = stats.Median(times(rec, point)) * rec.CoresAt(at) // at most
	if one, all, swept := sweptPair(rec, s.Setting); swept {
		s.Swept, s.AtHand, s.PerOp = true, threads(rec, all), stats.Median(times(rec, one))
		s.Speedup = s.PerOp / stats.Median(times(rec, all))
	}
	return s, true
}

// times returns the times of a point that did not fail.
func times(rec *study.Record, point int) []float64 {
	p := &rec.Points[point]
	if !p.OK() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Values(study.Time.Unit)), func(t float64) bool { return !(t > 0) })
}

// threads returns the GOMAXPROCS of a point, or zero if that is more than it had cores for.
func threads(rec *study.Record, point int) int {
	s := rec.Points[point].Setting
	cores := rec.CoresAt(s)
	if procs, set := quantity.Number(slices.Concat(s, rec.By).Get(study.Procs)); set && procs > cores {
		return 0
	}
	return int(cores)
}

// sweptPair returns the points of a setting on one core and on the most, if there are both.
func sweptPair(rec *study.Record, s study.Setting) (one, all int, found bool) {
	one, all = -1, -1
	for i := range rec.Points {
		if !rec.Points[i].Setting.Contains(s) || len(times(rec, i)) == 0 {
			continue
		}
		if threads(rec, i) == 1 {
			one = i
		} else if threads(rec, i) > 1 && (all < 0 || threads(rec, i) > threads(rec, all)) {
			all = i
		}
	}
	return one, all, one >= 0 && all >= 0
}

// A baseline is what a setting really gained from the cores at hand.
type baseline struct {
	cores   int
	speedup float64
	noise   result.Interval // within which the true speedup lies

	growth    float64 // in the CPU time of an operation; 1 if that is unknown
	stretch   float64 // the part of that growth which is not threads spinning
	dearer    bool    // it is more than the hardware explains
	pauses    float64 // the share of the time for which the collector stopped the world
	disturbed bool
}

// measureBaseline returns nil if the setting was not measured on more than one core.
func measureBaseline(rec *study.Record, res *result.Study, structure *study.Structure) *baseline {
	if one, all, swept := sweptPair(rec, structure.Setting); swept {
		return sweptBaseline(rec, res, Step{From: one, To: all}, threads(rec, all))
	}
	var speedups, growths []float64
	cores := 0
	for _, t := range structure.Trials {
		cores, speedups = t.Cores, append(speedups, t.One/t.All)
		if t.CPUGrowth > 0 {
			growths = append(growths, t.CPUGrowth)
		}
	}
	b := newBaseline(rec, cores, speedups)
	if b != nil && len(growths) > 0 {
		b.growth = stats.Median(growths)
		b.stretch, b.dearer = b.growth, slices.Min(growths) >= costlier
	}
	return b
}

// sweptBaseline goes by a step from one core to so many. It returns nil if its two points share no round.
func sweptBaseline(rec *study.Record, res *result.Study, step Step, cores int) *baseline {
	timed := *rec
	timed.Objective = study.Time
	speedups := slices.DeleteFunc(timed.Ratios(&rec.Points[step.From], &rec.Points[step.To]), math.IsNaN)
	b := newBaseline(rec, cores, speedups)
	if b != nil {
		b.readSignals(newSignals(rec, res, step))
	}
	return b
}

func newBaseline(rec *study.Record, cores int, speedups []float64) *baseline {
	if len(speedups) == 0 {
		return nil
	}
	b := &baseline{cores: cores, growth: 1, stretch: 1}
	b.speedup, b.noise = stats.Median(speedups), result.Interval{slices.Min(speedups), slices.Max(speedups)}
	if ci := stats.MedianInterval(speedups, rec.Rule.Confidence); ci != nil {
		b.noise = *ci
	}
	return b
}

func (b *baseline) readSignals(s *signals) {
	b.disturbed = s.crowded()
	if t := s.after.Trace; t != nil && t.Wall > 0 {
		b.pauses = t.Pauses / t.Wall
	}
	if math.IsNaN(s.growth) {
		return
	}
	b.growth, b.stretch = s.growth, s.growth
	// A virtual machine's best runs can excuse the growth, but not if it is so large that no round gains much.
	oddCores := s.onSiblings() || s.slowCores() > 0
	everyRound := s.growth >= costlier && !oddCores && b.noise[1] < full*s.available
	b.dearer = everyRound || !s.workCostsTheSame() && (s.growth >= costlier || s.spins() || s.oneLineStalls())
	spinning := []study.Activity{study.Lock, study.Scheduler, study.Wake}
	if before, after := s.before.CPU, s.after.CPU; before != nil && after != nil && before.Share(spinning...) < 1 {
		b.stretch *= (1 - after.Share(spinning...)) / (1 - before.Share(spinning...))
	}
}
