package judge

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// point sums up one setting by itself.
func (v *view) point(i int) result.Point {
	p, values := &v.Points[i], v.values(i)
	res := result.Point{
		Setting: v.name(i), Status: result.OK, N: len(values), Failure: p.Failure,
		PeakRSS: p.PeakRSS(), FailedRuns: p.FailedRuns,
		Samples: result.Samples{Values: values, Rounds: p.Rounds},
	}
	if p.PeakTree > 0 {
		res.PeakTree = max(p.PeakTree, res.PeakRSS) // a timed run may have held more in one process
	}
	if limit := v.Rule.MaxMemory(); limit > 0 {
		res.OverMemory = res.Memory() > limit
	}
	if p.Failure != nil {
		res.Status = result.Failed
	} else {
		res.LastFailure = p.LastFailure
	}
	if !p.OK() {
		return res
	}
	res.Median = v.median(i)
	res.CI = stats.MedianInterval(v.ascending(i), v.Rule.Confidence)
	res.BusyCores, res.CPUPerOp = typicalCPU(p.Watched())
	for _, s := range p.Series {
		if s.Unit != v.Objective.Unit {
			readings := p.Values(s.Unit)
			res.Extras = append(res.Extras, result.Extra{Unit: s.Unit, Median: stats.Median(readings), Values: readings})
		}
	}
	return res
}

// typicalCPU returns the median busy cores and CPU time for an operation, of the runs that tell.
func typicalCPU(runs []study.Usage) (busyCores *float64, perOp float64) {
	var busy, costs []float64
	for _, u := range runs {
		if u.Wall > 0 {
			busy = append(busy, u.CPU()/u.Wall)
		}
		if u.Wall > 0 && u.Ops > 0 {
			costs = append(costs, u.CPU()/u.Ops)
		}
	}
	if len(busy) > 0 {
		busyCores = new(stats.Median(busy))
	}
	if len(costs) > 0 {
		perOp = stats.Median(costs)
	}
	return busyCores, perOp
}

// addSpeedups sets each point against the baseline.
func (v *view) addSpeedups(res *result.Study) {
	base := v.Baseline()
	for i := range v.Points {
		p := &res.Points[i]
		switch {
		case !p.Measured():
			continue
		case i == base:
			p.Speedup, p.SpeedupCI = 1, &stats.Interval{1, 1}
		case v.Paired && len(v.shared(base, i)) == 0:
			continue
		default:
			p.Speedup, p.SpeedupCI = v.ratio(base, i), v.interval(base, i, v.Rule.Confidence)
		}
		workers, atBase := parallelism(res.Axes, p.Setting), parallelism(res.Axes, res.Points[base].Setting)
		if workers > 0 && atBase > 0 {
			p.Efficiency = p.Speedup * atBase / workers
		}
	}
}

// parallelism returns how many things a setting lets work at once, or zero if
// that is unknown. Of several counts, such as threads and workers, the least binds.
func parallelism(axes []result.Axis, s study.Setting) float64 {
	least := math.Inf(1)
	for _, a := range axes {
		if !a.Counts {
			continue
		}
		n, _ := quantity.Number(s.Get(a.Name))
		if s.Get(a.Name) == study.Sequential {
			n = 1
		}
		least = min(least, n)
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return max(least, 0)
}
