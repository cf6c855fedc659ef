package judge

import (
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file finds timings that the cores and the CPU time cannot explain.

// computing is the fewest busy cores at which a run's time is taken for work. A wait can shrink by any factor.
const computing = 0.7

// Mistimed reports whether a benchmark is known to work outside its timer. More runs of it would show nothing.
func Mistimed(rec *study.Record) bool { return newView(rec).mistimed() != nil }

// mistimed returns a warning if, at some setting, the timer often missed work that it had covered in other runs.
// That happens where goroutines start before the timer does. Set-up with the timer stopped is the same in every run.
func (v *view) mistimed() study.Warning {
	if !v.timerChecked {
		v.timerChecked, v.timerFault = true, v.checkTimer()
	}
	return v.timerFault
}

func (v *view) checkTimer() study.Warning {
	for _, w := range v.Warnings {
		if w.Code() == result.CodeMistimed { // a saved report keeps only that
			return w
		}
	}
	if v.Source != study.Benchmark || v.Group != "" || v.Objective != study.Time {
		return nil
	}
	setUps := map[string]float64{} // from the smallest setting of the same code that shows it
	for i := range v.Points {
		code := v.withoutConcurrency(v.Points[i].Setting).Key()
		setUp, ok := setUps[code]
		if !ok {
			setUp, ok = v.setUp(i)
		}
		if !ok {
			continue
		}
		setUps[code] = setUp
		if w := v.missedWork(i, setUp); w.Runs >= 2 && 4*w.Runs >= w.Of { // fewer hardly move the median
			return w
		}
	}
	return nil
}

func (v *view) withoutConcurrency(s study.Setting) study.Setting {
	for _, a := range v.Axes {
		if a.Concurrent() {
			s = s.Without(a.Name)
		}
	}
	return s
}

// setUp returns the CPU time that an operation of point i takes with the timer stopped.
// It goes by the runs that computed, and whose timer ran nearly throughout.
func (v *view) setUp(i int) (seconds float64, ok bool) {
	p := &v.Points[i]
	cores := float64(v.CoresWanted(p.Setting))
	var untimed []float64
	for run, u := range p.Usage {
		if u.TotalPerOp > 0 && u.Wall > 0 && u.CPU() >= computing*u.Wall {
			untimed = append(untimed, max(0, u.TotalPerOp-cores*p.Column(v.Objective.Unit)[run]))
		}
	}
	return stats.Median(untimed), untimed != nil
}

// missedWork sums up the runs of point i that used much more CPU time than the set-up and the timed cores account for.
func (v *view) missedWork(i int, setUp float64) result.Mistimed {
	const mostMissed = 1.0 / 3 // of a run's CPU time. The process's start is subtracted only roughly
	p := &v.Points[i]
	w := result.Mistimed{Setting: v.name(i), Of: len(p.Usage), Cores: v.coresInBursts(p.Setting)}
	var times, totals []float64
	for run, u := range p.Usage {
		time := p.Column(v.Objective.Unit)[run]
		if missed := u.TotalPerOp - setUp - time*w.Cores; missed > mostMissed*u.TotalPerOp {
			times, totals = append(times, time), append(totals, u.TotalPerOp)
		}
	}
	w.Runs, w.Timed, w.CPU = len(times), stats.Median(times), stats.Median(totals)
	return w
}

// coresInBursts is how many cores a setting can use for a moment, which a quota does not limit.
func (v *view) coresInBursts(s study.Setting) float64 {
	plan := v.Plan
	plan.Machine.Quota = 0
	return plan.CoresAt(s)
}

// superlinear returns a warning if more threads gave far more than their cores could, with no CPU time to say why.
// More threads shorten no wait, as more workers would.
func (v *view) superlinear() study.Warning {
	const byCaches = 1.5 // the most that their caches are taken to add to what the cores give
	base := v.Baseline()
	if base < 0 || v.Objective != study.Time || v.Group != "" {
		return nil
	}
	from := v.Points[base].Setting
	for _, axis := range []string{study.Procs, study.Cores} {
		for i := base + 1; i < len(v.Points) && v.amount(base, axis) > 0; i++ {
			p := &v.Points[i]
			if !p.OK() || !p.Setting.Contains(from.Without(axis)) {
				continue
			}
			cores := v.amount(i, axis) / v.amount(base, axis)
			if speedup := v.ratio(base, i); cores >= 1 && speedup > byCaches*cores && !v.cpuFell(base, i) {
				return result.Superlinear{From: v.name(base), To: v.name(i), Speedup: speedup, Cores: cores}
			}
		}
	}
	return nil
}

// cpuFell reports whether readings of CPU time explain a speedup: by less work, or by cores that were idle before.
func (v *view) cpuFell(from, to int) bool {
	busyBefore, before := v.typicalCPU(&v.Points[from])
	busyAfter, after := v.typicalCPU(&v.Points[to])
	if busyBefore == nil || busyAfter == nil {
		return busyBefore != nil && *busyBefore < computing
	}
	// Only some runs may have a reading, so it must fit the median of all.
	return *busyBefore < computing || after < before && after <= 2*v.median(to)**busyAfter
}
