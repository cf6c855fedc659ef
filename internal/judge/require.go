package judge

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A setting meets a requirement if the median of its runs does. Each run is one
// vote, however many requests it holds, and a sign test counts the votes. It
// assumes that runs are independent, and nothing about their spread.
//
// Any setting that breaks a requirement could be wrongly recommended, so for that
// they share the allowed error. Wrongly ruling one out matters only for the best, so that gets all of it.

// fewestShares keeps the error of recommending a setting that breaks a requirement to 0.5% at 95% confidence.
const fewestShares = 10

// A compliance is how a setting stands to all the requirements.
type compliance struct {
	breaks []string          // by the medians
	shown  result.Compliance // of this setting, taken alone
	proven bool              // it is shown to meet them firmly enough to be recommended
}

// Overshoot returns by what fraction of its limit a point's medians break the
// requirement that they break most. It is negative if they keep them all, and +Inf if one was not measured.
func Overshoot(rule study.Rule, p *study.Point) float64 {
	worst := math.Inf(-1)
	for _, req := range rule.Requirements {
		worst = max(worst, overshoot(req, p))
	}
	return worst
}

func overshoot(req study.Requirement, p *study.Point) float64 {
	b, err := req.On(p)
	if err != nil {
		return math.Inf(1)
	}
	const tiny = 1e-12 // for a limit of zero, and a median that is exactly on the limit
	median := stats.Median(b.Series.Readings())
	distance := max(tiny, math.Abs(median-b.Value)) / max(tiny, math.Abs(b.Value))
	if b.Kept(median) {
		return -distance
	}
	return distance
}

// comply returns how point i stands.
func (v *view) comply(i int) compliance {
	if len(v.Rule.Requirements) == 0 && v.Rule.MaxMemory == 0 {
		return compliance{}
	}
	if v.compliances == nil {
		v.compliances = make([]compliance, len(v.Points))
	}
	if v.compliances[i].shown == "" {
		v.compliances[i] = v.weigh(&v.Points[i])
	}
	return v.compliances[i]
}

func (v *view) weigh(p *study.Point) compliance {
	switch {
	case p.Failure != nil:
		return compliance{shown: result.Breaks}
	case p.N == 0:
		return compliance{shown: result.Open}
	}
	alpha := 1 - v.Rule.Confidence
	c := compliance{shown: result.Meets, proven: true}
	var outcomes []result.Compliance
	for _, req := range v.Rule.Requirements {
		if overshoot(req, p) > 0 {
			c.breaks = append(c.breaks, req.String())
		}
		outcomes = append(outcomes, v.test(req, p, alpha))
		c.proven = c.proven && v.test(req, p, alpha/float64(max(len(v.Points), fewestShares))) == result.Meets
	}
	switch {
	case v.OverMemory(p) || slices.Contains(outcomes, result.Breaks):
		c.shown = result.Breaks
	case slices.Contains(outcomes, result.Open) || c.breaks != nil:
		c.shown = result.Open
	}
	return c
}

// test says what a point's runs show of one requirement, with an error of at most alpha.
func (v *view) test(req study.Requirement, p *study.Point, alpha float64) result.Compliance {
	b, err := req.On(p)
	if err != nil {
		return result.Open
	}
	shows := stats.MoreOften
	if v.Paired {
		shows = stats.RunningMoreOften
	}
	kept, broken := votes(b, nil, 0)
	if shows(broken, kept, alpha) {
		return result.Breaks
	}
	kept, broken = votes(b, p.Column(study.Requests), v.requestsForVote(b))
	if shows(kept, broken, alpha) {
		return result.Meets
	}
	return result.Open
}

// votes counts the runs that keep a limit, and those that do not. Runs with
// fewer than the least requests vote together, and keep it only if they all do.
func votes(b study.Bound, requests []float64, least float64) (kept, broken int) {
	gathered, all := 0.0, true
	for i, value := range b.Series.Values {
		if math.IsNaN(value) {
			continue
		}
		all = all && b.Kept(value)
		if i < len(requests) {
			gathered += requests[i]
		}
		if gathered < least {
			continue
		}
		if all {
			kept++
		} else {
			broken++
		}
		gathered, all = 0, true
	}
	return kept, broken
}

// requestsForVote returns how many requests it takes to see, more often than not, one of
// those that a limit allows: 69 for p99. With fewer, a setting that breaks it would mostly seem to keep it.
func (v *view) requestsForVote(b study.Bound) float64 {
	rare := v.rareShare(b)
	if rare == 0 {
		return 0
	}
	return math.Log(0.5) / math.Log1p(-rare)
}

// rareShare returns the share of a load's requests that a limit lets be slow or fail, or zero if it is no such limit.
func (v *view) rareShare(b study.Bound) float64 {
	percentile, isLatency := study.FindPercentile(b.Series.Name)
	switch {
	case !v.HasLoad() || !b.AtMost():
		return 0
	case isLatency:
		return 1 - percentile.Share
	case b.Series.Name == study.Errors && b.Value > 0 && b.Value < 1:
		return b.Value
	}
	return 0
}

// fits reports whether point i keeps the limit on memory, and by its medians every requirement.
func (v *view) fits(i int) bool { return !v.OverMemory(&v.Points[i]) && v.comply(i).breaks == nil }

// unproven reports whether point i is yet to be shown to meet the requirements, firmly enough to be recommended.
func (v *view) unproven(i int) bool { return v.Rule.Requirements != nil && !v.comply(i).proven }

// hopeful reports whether point i does not fit, and may still turn out to.
func (v *view) hopeful(i int) bool { return v.comply(i).shown == result.Open && !v.fits(i) }

// requirements returns the rule's requirements, with their limits as the points' metrics give them.
func (v *view) requirements() (all []result.Requirement) {
	for _, req := range v.Rule.Requirements {
		r := result.Requirement{Requirement: req, Metric: req.Metric}
		for i := range v.Points {
			if b, err := req.On(&v.Points[i]); err == nil {
				_, factor := baseUnit(b.Series)
				r.Metric, r.Limit = b.Series.Label(), b.Value*factor
				break
			}
		}
		all = append(all, r)
	}
	return all
}

// closest returns the point that breaks the requirements by the least. Of several alike, it takes the best.
func (v *view) closest() int {
	const alike = 1.05
	ratio := func(i int) float64 { return 1 + max(0, Overshoot(v.Rule, &v.Points[i])) }
	least := math.Inf(1)
	candidates := v.where(func(i int) bool { return v.Points[i].OK() && !v.OverMemory(&v.Points[i]) })
	for _, i := range candidates {
		least = min(least, ratio(i))
	}
	return v.best(slices.DeleteFunc(candidates, func(i int) bool { return ratio(i) > alike*least }))
}

// best returns the point with the best median among some, or -1.
func (v *view) best(points []int) int {
	best := -1
	for _, i := range points {
		if best < 0 || v.Objective.Cost(v.median(i)) < v.Objective.Cost(v.median(best)) {
			best = i
		}
	}
	return best
}

// price says what the requirements cost, or returns nil if they rule nothing out.
func (v *view) price(d Decision) result.Remark {
	ruledOut := v.best(v.where(func(i int) bool {
		p := &v.Points[i]
		return p.OK() && !v.OverMemory(p) && !v.fits(i)
	}))
	if ruledOut < 0 {
		return nil
	}
	if v.ratio(d.Fastest, ruledOut) <= 1+v.Rule.Tolerance {
		return result.CostsNothing{}
	}
	return result.Costs{Setting: v.name(ruledOut), Gain: v.ratio(d.Choice, ruledOut)}
}
