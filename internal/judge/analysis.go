// Package analysis turns studies into results: summaries, the verdict, the
// curve's shape, a fitted model, comparisons and gates. It is pure, and treats
// a study alike whether it was measured now, resumed or read from a file.
package judge

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A view is a study with what several analyses need of it.
type view struct {
	*study.Record
	sorted [][]float64 // each point's costs, filled on first use
}

func newView(st *study.Record) *view { return &view{st, make([][]float64, len(st.Points))} }

// costs returns point i's samples in ascending order, on a scale on which lower is better.
func (v *view) costs(i int) []float64 {
	if v.sorted[i] == nil {
		costs := make([]float64, len(v.Values(&v.Points[i])))
		for j, value := range v.Values(&v.Points[i]) {
			costs[j] = v.Objective.Cost(value)
		}
		slices.Sort(costs)
		v.sorted[i] = costs
	}
	return v.sorted[i]
}

// median returns point i's median, in the metric's unit.
func (v *view) median(i int) float64 {
	if v.Objective.Better == study.Lower {
		return stats.Quantile(v.costs(i), 0.5)
	}
	return stats.Median(v.Values(&v.Points[i]))
}

// shared returns cost(a)/cost(b) in each round that both points ran in.
func (v *view) shared(a, b int) []float64 {
	if !v.Paired {
		return nil
	}
	return v.Ratios(&v.Points[a], &v.Points[b])
}

// ratio estimates cost(a)/cost(b), which is how many times faster b is.
func (v *view) ratio(a, b int) float64 {
	if shared := v.shared(a, b); len(shared) > 0 {
		// Between the middle two it takes the geometric mean, so that a ratio and its inverse agree.
		slices.Sort(shared)
		return math.Sqrt(shared[(len(shared)-1)/2] * shared[len(shared)/2])
	}
	return v.Objective.Cost(v.median(a)) / v.Objective.Cost(v.median(b))
}

// interval bounds ratio(a, b), for description: it assumes that sampling did not stop because of it.
func (v *view) interval(a, b int, confidence float64) *stats.Interval {
	if v.Paired {
		return stats.MedianInterval(v.shared(a, b), confidence)
	}
	return stats.Include(stats.RatioInterval(v.costs(a), v.costs(b), confidence), v.ratio(a, b))
}

// decisive bounds ratio(a, b), for a decision that sampling may have waited for.
func (v *view) decisive(a, b int, confidence float64) *stats.Interval {
	if v.Paired {
		return stats.RunningInterval(v.shared(a, b), confidence)
	}
	return v.interval(a, b, confidence)
}

// eligible reports whether point i may be recommended.
func (v *view) eligible(i int) bool { return v.Points[i].OK() && !v.Breaks(&v.Points[i]) }

// shown returns a setting without the axes that do not vary, unless it is the study's only one.
func (v *view) shown(s study.Setting) study.Setting {
	for _, a := range v.Axes {
		if len(a.Values) < 2 && (len(v.Points) > 1 || v.Source == study.File) {
			s = s.Without(a.Name)
		}
	}
	if s == nil {
		return study.Setting{}
	}
	return s
}

// name returns point i's setting as the report shows it.
func (v *view) name(i int) study.Setting { return v.shown(v.Points[i].Setting) }

// Study concludes all but the limit and the machine's index.
func Study(st *study.Record) result.Study {
	v := newView(st)
	res := result.Study{
		Name: st.Name, By: st.By, Source: st.Source, Kind: st.Kind, Experiment: st.Group,
		Paired: st.Paired, Rounds: st.LastRound(), Metric: st.Objective, Notes: st.Notes,
		Axes: []result.Axis{}, Points: make([]result.Point, len(st.Points)),
	}
	for _, a := range st.Axes {
		if len(a.Values) > 1 {
			res.Axes = append(res.Axes, result.Axis{Axis: a, Counts: a.Concurrent()})
		} else if len(a.Values) == 1 {
			res.Fixed = append(res.Fixed, study.Choice{Axis: a.Name, Value: a.Values[0]})
		}
	}
	for i := range st.Points {
		res.Points[i] = v.point(i)
	}
	switch st.Kind {
	case study.Sweep:
		v.speedups(&res)
		v.conclude(&res)
	case study.Observations:
		res.Fit = v.fitObservations()
	}
	res.Warnings = v.warnings(&res)
	return res
}

func (v *view) point(i int) result.Point {
	p := &v.Points[i]
	res := result.Point{
		Setting: v.name(i), Status: result.OK, N: len(v.Values(p)), Failure: p.Failure,
		PeakRSS: p.PeakRSS(), OverMemory: v.Breaks(p),
		Samples: result.Samples{Values: v.Values(p), Rounds: p.Rounds},
	}
	if p.Failure != nil {
		res.Status = result.Failed
	}
	if !p.OK() {
		return res
	}
	res.Median = v.median(i)
	if v.Objective.Better == study.Lower {
		res.CI = stats.MedianInterval(v.costs(i), v.Rule.Confidence)
	} else {
		res.CI = stats.MedianInterval(v.Values(p), v.Rule.Confidence)
	}
	var busy, perOp []float64
	for _, u := range p.Watched() {
		if u.Wall > 0 {
			busy = append(busy, u.CPU()/u.Wall)
		}
		if u.Wall > 0 && u.Ops > 0 {
			perOp = append(perOp, u.CPU()/u.Ops)
		}
	}
	if len(busy) > 0 {
		res.BusyCores = new(stats.Median(busy))
	}
	if len(perOp) > 0 {
		res.CPUPerOp = stats.Median(perOp)
	}
	for _, s := range p.Series {
		if values := p.Values(s.Unit); s.Unit != v.Objective.Unit {
			res.Extras = append(res.Extras, result.Extra{Unit: s.Unit, Median: stats.Median(values), Values: values})
		}
	}
	return res
}

func (v *view) speedups(res *result.Study) {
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
		if workers := parallelism(res.Axes, p.Setting); workers > 0 {
			if atBase := parallelism(res.Axes, res.Points[base].Setting); atBase > 0 {
				p.Efficiency = p.Speedup * atBase / workers
			}
		}
	}
}
