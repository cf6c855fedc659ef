package judge

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file judges the client's side of a study of a server.

// typicalLoad sums up the runs that had a client, or returns nil. Errors are totals, and the other figures medians.
func typicalLoad(runs []study.Usage) *study.LoadUsage {
	runs = slices.DeleteFunc(slices.Clone(runs), func(u study.Usage) bool { return u.Load == nil })
	if len(runs) == 0 {
		return nil
	}
	median := func(read func(*study.LoadUsage) float64) float64 {
		values := make([]float64, len(runs))
		for i, u := range runs {
			values[i] = read(u.Load)
		}
		return stats.Median(values)
	}
	typical := &study.LoadUsage{
		Local:   runs[0].Load.Local,
		Busy:    median(func(l *study.LoadUsage) float64 { return l.Busy }),
		Late:    median(func(l *study.LoadUsage) float64 { return l.Late }),
		Stalled: median(func(l *study.LoadUsage) float64 { return l.Stalled }),
		Longest: median(func(l *study.LoadUsage) float64 { return l.Longest }),
	}
	full := 0
	for _, u := range runs {
		typical.Errors = study.AddErrors(typical.Errors, u.Load.Errors...)
		if u.Load.Full {
			full++
		}
	}
	typical.Full = 2*full >= len(runs)
	return typical
}

// loadWarnings returns what must be known of the load at the setting that the report leads with.
func (v *view) loadWarnings(res *result.Study) []study.Warning {
	if res.Verdict == nil {
		return nil
	}
	lead := res.Verdict.SweetSpot
	if lead == nil {
		lead = res.Verdict.Closest
	}
	p := res.Points.Find(lead)
	if lead == nil || p.Load == nil {
		return nil
	}
	return []study.Warning{v.loadLimit(p), v.hiddenStalls(p), v.fewRequests(lead), v.coldServer()}
}

// loadLimit says that the load, and not the server alone, set a point's figures.
func (v *view) loadLimit(p *result.Point) study.Warning {
	const (
		muchOfMachine = 0.15 // which the server could otherwise have had
		muchLatency   = 0.25
	)
	l, cpus := p.Load, v.Machine.Usable()
	w := result.LoadLimit{Setting: p.Setting, Busy: l.Busy, CPUs: cpus, Local: l.Local}
	switch {
	case l.Full && l.Busy >= muchOfMachine*cpus:
		return w
	case l.Late >= muchLatency:
		w.Late = l.Late
		return w
	}
	return nil
}

// hiddenStalls says that clients which wait for their answers keep a stall out of the percentiles.
func (v *view) hiddenStalls(p *result.Point) study.Warning {
	const much = 0.1 // of the time: ten times what p99 allows of requests that come on a schedule
	if v.LoadAt(p.Setting).Axis != study.Clients || p.Load.Stalled < much {
		return nil
	}
	return result.HiddenStalls{Share: p.Load.Stalled, Longest: p.Load.Longest}
}

// fewRequests says that a sample is too short to bound a percentile that is required.
func (v *view) fewRequests(at study.Setting) study.Warning {
	p := v.Find(at)
	requests := stats.Median(p.Values(study.Requests))
	for _, req := range v.Rule.Requirements {
		b, err := req.On(p)
		if err != nil || b.Series.Name == study.Errors || v.rareShare(b) == 0 {
			continue
		}
		// So many hold one of the slow ones 19 times in 20: 299 for p99.
		if needed := math.Ceil(math.Log(0.05) / math.Log1p(-v.rareShare(b))); requests < needed {
			return result.FewRequests{Metric: b.Series.Name, Requests: requests, Needed: needed}
		}
	}
	return nil
}

// coldServer says that a setting served much more in the search, when its server
// had been running for a while, than in any run just after a start.
func (v *view) coldServer() study.Warning {
	const muchMore = 1.5 // than the machine's own drift explains
	for _, probe := range v.Probes {
		p := v.Find(probe.Setting)
		warm, _ := study.Sample{Readings: probe.Readings}.Value(study.Throughput.Unit)
		if !probe.Full || p == nil || !p.OK() || p.N < medianSamples {
			continue
		}
		cold := p.Values(study.Throughput.Unit)
		if len(cold) > 0 && warm > muchMore*slices.Max(cold) {
			return result.ColdServer{Setting: probe.Setting, Ratio: warm / stats.Median(cold)}
		}
	}
	return nil
}
