package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file forecasts a command from one run with a worker for each of the forecast's cores.

// PlanWideRun returns the run that a record's forecast needs, still to be
// observed. There is none if no forecast is wanted, or nothing was timed.
func PlanWideRun(rec *study.Record, res *result.Study) *study.WideRun {
	axis, ok := study.WorkerAxis(rec.Axes)
	widest := widestPoint(rec, res)
	if rec.Forecast == 0 || !ok || widest < 0 {
		return nil
	}
	setting := rec.Points[widest].Setting
	for _, name := range []string{axis, study.Procs} {
		if setting.Get(name) != "" {
			setting = setting.With(name, strconv.Itoa(rec.Forecast))
		}
	}
	return &study.WideRun{Axis: axis, Setting: setting, Cores: rec.Forecast}
}

// A replay turns a wide run into speedups.
type replay struct {
	*study.Observation
	pace float64 // by which its CPU times are brought to the speed of the run with one worker
	one  float64 // the time of that run
}

// seconds returns the time with so many workers, each on a core.
func (r replay) seconds(cores int) float64 {
	// The waits of many workers on few cores are hidden behind the others' work, and would not be on more.
	withWaits := (r.pace*r.CPU() + r.Waited) / float64(cores)
	const lucky = 1.5 // times its share, which a thread may take from a queue when cores are shared unevenly
	return max(timeOn(r.Observation, cores, r.pace), min(1, r.pace)*r.Longest/lucky, withWaits)
}

func (r replay) speedup(cores int) float64 { return r.one / r.seconds(cores) }

// A ladder is the points of a sweep that differ from a wide run in its workers alone. Those that it lacks are -1.
type ladder struct {
	one    int // with one worker
	all    int // with the most that have a core each
	widest int
	cores  int // at all
}

func findLadder(rec *study.Record, w *study.WideRun) ladder {
	l := ladder{one: -1, all: -1, widest: -1}
	rest := w.Setting.Without(w.Axis).Without(study.Procs)
	for i := range rec.Points { // from the smallest, so the last has the most threads
		setting := rec.Points[i].Setting
		workers, _ := quantity.Number(setting.Get(w.Axis))
		if !setting.Contains(rest) || len(times(rec, i)) == 0 || workers < 1 {
			continue
		}
		l.widest = i
		// With more workers than cores, it is the cores that count. That check is the weaker, as the wide run is much the same.
		cores := int(min(workers, rec.CoresAt(setting)))
		if workers == 1 {
			l.one = i
		} else if cores > 1 && cores <= w.Cores && (cores > l.cores || float64(cores) == workers) {
			l.all, l.cores = i, cores
		}
	}
	return l
}

func forecastCommand(rec *study.Record, res *result.Study) (*result.Forecast, []result.Bottleneck) {
	w := rec.Evidence.Wide
	f := &result.Forecast{Estimate: result.Estimate{Cores: w.Cores}, Wide: w.Setting}
	o, l := w.Observation, findLadder(rec, w)
	switch {
	case o == nil || l.widest < 0:
		f.Missing = cmp.Or(w.Missing, "there are no timed runs to set it against")
	case o.Gaps.Blind || !(timeOn(o, 1, 1) > 0) || w.Cores < 2:
		f.Missing = "too little was seen of the threads at " + w.Setting.String()
	case followsMachine(rec, o):
		f.Missing = fmt.Sprintf("at %s it fills these cores with only %s, so it may keep its workers to the machine's size",
			w.Setting, english.Plural(o.Census.Working, "thread"))
	}
	if f.Missing != "" {
		return f, measuredBottlenecks(res.Limit)
	}

	r := replay{Observation: o, pace: 1}
	r.one, f.WorkGrowth = r.seconds(1), 1
	var b *baseline
	if l.one >= 0 {
		r.one, f.Over = stats.Median(times(rec, l.one)), res.Points[l.one].Setting
		if l.all >= 0 {
			b = sweptBaseline(rec, res, Step{From: l.one, To: l.all}, l.cores)
		}
		r.pace, f.WorkGrowth = pace(o.CPU(), res.Points[l.one].CPUPerOp, res.Points[l.widest].CPUPerOp)
	}
	drag, atHand := 1.0, 1
	if b != nil {
		f.Check, drag = r.check(b, f.WorkGrowth)
		f.Measured, f.Crowded, atHand = b.noise, b.disturbed, b.cores
		if b.misses(f.Check.Predicted) {
			return f, measuredBottlenecks(res.Limit)
		}
	}
	f.Basis, f.Dragged = result.ByThreads, drag > mostMiss
	f.Locked = slices.ContainsFunc(o.Holdups, func(h study.Holdup) bool {
		return h.Kind == study.Turns && h.Lost > 0.02*float64(w.Cores)*r.seconds(w.Cores)
	})
	if f.Dragged && b.dearer && f.Locked {
		f.Basis = result.ByContention
	}
	for cores := 2; f.Estimate.Speedup == 0; cores *= 2 {
		e := r.estimate(min(cores, w.Cores), drag, f, b)
		if e.Cores > atHand {
			f.Curve = append(f.Curve, e)
		}
		if e.Cores == w.Cores {
			f.Estimate = e
		}
	}
	if f.Basis == result.ByContention {
		return f, measuredBottlenecks(res.Limit)
	}
	return f, r.bottlenecks()
}

// followsMachine reports whether a run had no more threads than kept the cores at hand busy, though it was asked for many more.
func followsMachine(rec *study.Record, o *study.Observation) bool {
	const helpers = 2 // threads beside the workers
	usable := math.Ceil(rec.Machine.Usable())
	few := float64(o.Census.Working) <= usable+helpers && o.Census.Working < o.Cores
	return few && o.CPU() >= full*rec.Machine.Usable()*o.Wall
}

// pace compares the CPU time of a wide run with those of one worker and of the most that were timed.
// A small difference from the last is the host's speed from run to run. A large one is more work.
func pace(wide, one, widest float64) (pace, growth float64) {
	const clear = 1.25
	if !(wide > 0 && one > 0 && widest > 0) {
		return 1, 1
	}
	growth = 1
	if g := wide / widest; g > clear || g < 1/clear {
		growth = g
	}
	return one * growth / wide, growth
}

// check predicts the cores at hand, told how much CPU time the work took there. It also returns what that took off.
func (r replay) check(b *baseline, workGrowth float64) (c *result.Check, drag float64) {
	r.pace /= workGrowth // which came with more workers than these
	ideal := r.speedup(b.cores)
	r.pace *= b.growth
	c = &result.Check{Cores: b.cores, Predicted: r.speedup(b.cores), Measured: b.speedup, CPUGrowth: b.growth}
	return c, math.Max(1, ideal/c.Predicted)
}

// estimate gives a range that allows for the method's own error, as the benchmark command finds it, and for drag.
func (r replay) estimate(cores int, drag float64, f *result.Forecast, b *baseline) result.Estimate {
	const down, up = 0.85, 1.2
	speedup := r.speedup(cores)
	excused := r.pace * r.Excused * float64(cores) / float64(r.Cores)
	low, high := r.one/(r.seconds(cores)+excused)*down/drag, min(speedup*up, max(speedup, float64(cores)))
	if f.Dragged {
		low = min(low, b.ifCostGrows(cores))
	}
	if f.Basis == result.ByContention {
		speedup, low, high = b.speedup, min(low, down*b.noise[0]), max(speedup/drag, b.noise[1])
	}
	return result.Estimate{Cores: cores, Speedup: speedup, Range: &result.Interval{low, high}}
}

// bottlenecks returns the holdups that are worth fixing. Without one, its work would fill the idle cores.
func (r replay) bottlenecks() (found []result.Bottleneck) {
	cores := float64(r.Cores)
	whole, least := r.seconds(r.Cores), r.pace*r.CPU()/cores
	left := whole // with those before it fixed
	for _, d := range heldUp(r.Observation) {
		pace := r.pace
		if d.Kind == study.Blocked {
			pace = 1
		}
		d.Forecast = true
		saved := pace * d.Lost / cores
		b := result.Bottleneck{Cause: d.Cause(), Diagnosis: d, Where: d.where(), Share: min(1, pace*d.Seconds/r.one)}
		b.Ceiling, b.Gain = 1/b.Share, whole/max(least, whole-saved)
		if after := left / max(least, left-saved); after >= worthFixing*b.Gain {
			b.GainAfter = after
		}
		// Without its waits a run that only waits would take no time, which says nothing.
		if b.Gain > cores {
			b.Gain, b.GainAfter = 0, 0
		}
		const clearGain = 1.25 // a run with no limit shows up to a fifth of its time as some holdup, by chance
		if saved >= whole*(1-1/clearGain) && b.Share > 0 {
			found, left = append(found, b), max(least, left-saved)
		}
	}
	return found
}
