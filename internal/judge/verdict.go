package judge

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/race"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A decision is the outcome of the race, or of rank tests on unpaired samples.
type decision struct {
	choice, fastest int // -1 if no setting is eligible
	confident       bool
	margin          float64 // +Inf if unknown
}

func (v *view) conclude(res *result.Study) {
	var d decision
	if v.Paired {
		d = v.decidePaired(res)
	} else {
		d = v.decideUnpaired()
	}
	verdict := &result.Verdict{
		Tolerance: v.Rule.Tolerance, Confidence: v.Rule.Confidence, MaxMemory: v.Rule.MaxMemory(), Stopped: v.Stopped,
	}
	res.Verdict = verdict
	if d.choice < 0 {
		verdict.Summary = v.noAnswer()
		return
	}
	if v.hasGaps() || len(v.Points) == 1 {
		d.confident, d.margin = false, math.Inf(1)
	}
	verdict.SweetSpot, verdict.Fastest, verdict.Baseline = v.name(d.choice), v.name(d.fastest), v.name(v.Baseline())
	verdict.Confident = d.confident
	if !math.IsInf(d.margin, 1) {
		verdict.Margin = &d.margin
	}
	main := v.describeAxes(res.Axes, d.choice)
	if main != nil {
		verdict.Axis, verdict.Shape = main.Name, main.Shape
		res.Fit = v.fitLine(main, v.Line(main.Name, d.choice))
	}
	verdict.Alternatives = v.alternatives(d)
	verdict.Summary = v.summary(d, res)
	verdict.Remarks = v.remarks(d, main, res)
}

// hasGaps reports whether some setting was never reached.
func (v *view) hasGaps() bool {
	return slices.ContainsFunc(v.Points, func(p study.Point) bool { return p.Failure == nil && p.N == 0 })
}

func (v *view) decidePaired(res *result.Study) decision {
	r := race.Replay(v.Record, race.DefaultSoftness)
	d := decision{fastest: r.Incumbent()}
	if d.choice, d.confident = r.Choice(); d.choice < 0 {
		return d
	}
	d.margin = r.Margin(d.choice)
	rivals := false
	for i := range res.Points {
		if r.Retired(i) && v.Stopped != study.Rounds {
			res.Points[i].Status = result.Retired
		}
		rivals = rivals || i != d.choice && v.eligible(i)
	}
	// Three rounds can retire every rival. With that few, noise could do the same.
	const fewest = 5
	if rivals && v.Points[d.choice].N < fewest {
		d.confident, d.margin = false, math.Inf(1)
	}
	return d
}

// decideUnpaired applies the race's definitions by rank tests, each held to its share of the error.
func (v *view) decideUnpaired() decision {
	d := decision{choice: -1, fastest: -1}
	var field []int
	cost := make([]float64, len(v.Points))
	for i := range v.Points {
		if v.eligible(i) {
			field, cost[i] = append(field, i), v.Objective.Cost(v.median(i))
			if d.fastest < 0 || cost[i] < cost[d.fastest] {
				d.fastest = i
			}
		}
	}
	if len(field) == 0 {
		return d
	}
	t, k := v.Rule.Tolerance, float64(len(field))
	alpha := (1 - v.Rule.Confidence) / k
	near := func(i int) bool { return cost[i] <= cost[d.fastest]*(1+t) }
	good := func(i int) bool {
		return near(i) && !slices.ContainsFunc(field, func(j int) bool {
			return j != i && !stats.Below(v.costs(i), v.costs(j), 1+t, alpha)
		})
	}
	out := func(i int) bool {
		return slices.ContainsFunc(field, func(j int) bool {
			return cost[j] < cost[i] && stats.Below(v.costs(j), v.costs(i), 1/(1+t/2), alpha/(k-1))
		})
	}
	d.choice = field[slices.IndexFunc(field, near)]
	for _, i := range field {
		if d.confident = len(field) > 1 && good(i); d.confident {
			d.choice = i
		}
		if d.confident || !out(i) {
			break
		}
	}
	for _, j := range field {
		if j != d.choice && !stats.Below(v.costs(d.choice), v.costs(j), 1+d.margin, alpha) {
			d.margin = max(d.margin, stats.RatioBound(v.costs(d.choice), v.costs(j), alpha)-1)
		}
	}
	// One sample of a setting says nothing of its spread, however many its rivals have.
	if slices.ContainsFunc(field, func(i int) bool { return v.Points[i].N < 3 }) {
		d.confident, d.margin = false, math.Inf(1)
	}
	return d
}

// alternatives returns the settings within the tolerance than which none is smaller on every axis.
func (v *view) alternatives(d decision) []study.Setting {
	noLarger := func(i, j int) bool {
		for _, a := range v.Axes {
			rank := func(p int) int { return slices.Index(a.Values, v.Points[p].Setting.Get(a.Name)) }
			if rank(i) > rank(j) {
				return false
			}
		}
		return true
	}
	front := []int{d.choice}
	var settings []study.Setting
	for i := d.choice + 1; i < len(v.Points) && len(v.Axes) > 1; i++ {
		dominated := slices.ContainsFunc(front, func(j int) bool { return noLarger(j, i) })
		if !dominated && v.eligible(i) && v.ratio(i, d.fastest) <= 1+v.Rule.Tolerance {
			front, settings = append(front, i), append(settings, v.name(i))
		}
	}
	return settings
}
