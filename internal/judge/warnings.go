package judge

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// warnings returns the record's own warnings, and those that its samples call for.
func (v *view) warnings(res *result.Study) []study.Warning {
	warnings := slices.Clone(v.Warnings)
	for _, w := range append(v.loadWarnings(res),
		v.outsideLoad(), v.underQuota(), v.shortRuns(), v.leftover(), v.background(),
		cmp.Or(v.mistimed(), v.superlinear()),
		v.noMemoryReading(), v.unobservedMemory(res), v.unpaired(), v.noisy(res),
	) {
		// A saved report already has the warnings that it was given then.
		if w != nil && !study.HasWarning(warnings, w.Code()) {
			warnings = append(warnings, w)
		}
	}
	// Load that stayed in the samples says all that the retaken runs would.
	if study.HasWarning(warnings, result.CodeOutsideLoad) {
		warnings = slices.DeleteFunc(warnings, func(w study.Warning) bool { return w.Code() == study.CodeRetaken })
	}
	return warnings
}

// runs yields the usage of every run. A summary's stand-in is no run.
func (v *view) runs(yield func(study.Usage) bool) {
	for i := range v.Points {
		for _, u := range v.Points[i].Usage {
			if !yield(u) {
				return
			}
		}
	}
}

func (v *view) outsideLoad() study.Warning {
	var elapsed, own, others, stolen float64
	for u := range v.runs {
		elapsed += u.Elapsed
		own += u.CPU()
		others += u.Outside - u.Stolen
		stolen += u.Stolen
	}
	// The kernel counts load in ticks of 10 ms, which average out only over a second or so.
	if elapsed <= 1 {
		return nil
	}
	w := result.OutsideLoad{CPUs: v.Machine.CPUs}
	// A third of a core, or a tenth of a large machine, is enough to move an answer.
	if busy := others / elapsed; busy > max(0.3, 0.1*float64(v.Machine.CPUs)) {
		w.Busy = busy
	}
	if share := stolen / (own + stolen); share > 0.15 && own > 0.5*elapsed {
		w.Stolen = share
	}
	if w.Busy == 0 && w.Stolen == 0 {
		return nil
	}
	return w
}

func (v *view) underQuota() study.Warning {
	m := v.Machine
	if m.Quota <= 0 || m.Quota >= float64(m.CPUs) {
		return nil
	}
	return result.UnderQuota{Quota: m.Quota, CPUs: m.CPUs}
}

func (v *view) shortRuns() study.Warning {
	const short = 0.005 // seconds; starting a process takes about a fifth of that
	if v.Source != study.Command {
		return nil
	}
	var times []float64
	for u := range v.runs {
		times = append(times, u.Elapsed)
	}
	if typical := stats.Median(times); typical < short {
		return result.ShortRuns{Seconds: typical}
	}
	return nil
}

func (v *view) noMemoryReading() study.Warning {
	watched := false
	for u := range v.runs {
		if u.PeakRSS > 0 {
			return nil
		}
		watched = u.Load == nil || v.Rule.MaxMemory > 0 // of a server, none is expected
	}
	if !watched || v.Source == study.File {
		return nil
	}
	return result.NoMemoryReading{OS: v.Machine.OS}
}

func (v *view) unobservedMemory(res *result.Study) study.Warning {
	if v.Source != study.Command || v.Rule.MaxMemory == 0 || res.Verdict == nil || res.Verdict.SweetSpot == nil {
		return nil
	}
	p := res.Points.Find(res.Verdict.SweetSpot)
	if p.PeakTree > 0 || p.PeakRSS == 0 {
		return nil
	}
	return result.MemoryOfOneProcess{Setting: p.Setting}
}

func (v *view) unpaired() study.Warning {
	// With one sample of each there is no confidence for drift to undermine.
	repeated := slices.ContainsFunc(v.Points, func(p study.Point) bool { return len(v.Values(&p)) > 1 })
	if v.Paired || v.Kind != study.Sweep || len(v.Points) < 2 || !repeated {
		return nil
	}
	return result.Unpaired{}
}

// noisy explains a verdict that stayed undecided.
func (v *view) noisy(res *result.Study) study.Warning {
	const (
		enough     = 10 // samples, for quartiles to mean something
		tolerances = 3  // a spread of so many takes hundreds of rounds to see through
	)
	verdict := res.Verdict
	if verdict == nil || verdict.SweetSpot == nil || verdict.Confident || v.Group != "" {
		return nil
	}
	p := res.Points.Find(verdict.SweetSpot)
	values := stats.Sorted(p.Samples.Values)
	spread := (stats.Quantile(values, 0.75) - stats.Quantile(values, 0.25)) / p.Median
	if p.N < enough || spread <= tolerances*v.Rule.Tolerance {
		return nil
	}
	return result.Noisy{Spread: spread, Tolerance: v.Rule.Tolerance}
}
