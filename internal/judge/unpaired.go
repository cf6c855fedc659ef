package judge

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/stats"
)

// A ranking applies the race's definitions to samples that were not taken in
// rounds, by rank tests. It assumes that the machine did not drift between settings.
type ranking struct {
	*view
	field   []int     // the eligible points
	cost    []float64 // each one's median, on a scale on which lower is better
	fastest int
	alpha   float64 // the error allowed to each setting's tests
}

func (v *view) answerByRanks(field []int) Decision {
	r := ranking{view: v, field: field, cost: make([]float64, len(v.Points))}
	if len(r.field) == 0 {
		return Decision{Choice: -1, Fastest: -1}
	}
	for _, i := range r.field {
		r.cost[i] = v.Objective.Cost(v.median(i))
	}
	r.fastest = slices.MinFunc(r.field, func(i, j int) int { return cmp.Compare(r.cost[i], r.cost[j]) })
	r.alpha = (1 - v.Rule.Confidence) / float64(len(r.field))

	d := Decision{Choice: r.field[slices.IndexFunc(r.field, r.near)], Fastest: r.fastest}
	for _, i := range r.field {
		// A setting with no rival has won only if requirements ruled the others out.
		if (len(r.field) > 1 || v.Rule.Requirements != nil) && r.good(i) {
			d.Choice, d.Confident = i, true
			break
		}
		if !r.out(i) {
			break
		}
	}
	d.Margin = r.margin(d.Choice)
	// A sample or two of a setting say nothing of its spread, however many its rivals have.
	if slices.ContainsFunc(r.field, func(i int) bool { return len(v.values(i)) < medianSamples }) {
		d.doubt()
	}
	return d
}

// contendersByRanks returns the settings that do not fit, if letting them in could change the choice.
func (v *view) contendersByRanks(choice int) []int {
	hopeful := v.where(v.hopeful)
	if hopeful == nil || choice < 0 {
		return hopeful
	}
	wide := v.answerByRanks(v.where(func(i int) bool { return v.eligible(i) || v.hopeful(i) }))
	if wide.Confident && wide.Choice == choice {
		return nil
	}
	return hopeful
}

// near reports whether point i's median is within the tolerance of the best.
func (r *ranking) near(i int) bool { return r.cost[i] <= r.cost[r.fastest]*(1+r.Rule.Tolerance) }

// good reports whether point i is shown to be within the tolerance of every rival.
func (r *ranking) good(i int) bool {
	contests := func(j int) bool {
		return j != i && !stats.Below(r.costs(i), r.costs(j), 1+r.Rule.Tolerance, r.alpha)
	}
	return r.near(i) && !slices.ContainsFunc(r.field, contests)
}

// out reports whether some rival is shown to beat point i by more than half the tolerance.
func (r *ranking) out(i int) bool {
	factor := 1 / (1 + r.Rule.Tolerance/2)
	alpha := r.alpha / float64(len(r.field)-1) // any one rival is enough
	return slices.ContainsFunc(r.field, func(j int) bool {
		return r.cost[j] < r.cost[i] && stats.Below(r.costs(j), r.costs(i), factor, alpha)
	})
}

// margin returns how far behind the best point i could be, as a fraction.
func (r *ranking) margin(i int) float64 {
	margin := 0.0
	for _, j := range r.field {
		// The test is much cheaper than the bound, which most rivals do not raise.
		if j != i && !stats.Below(r.costs(i), r.costs(j), 1+margin, r.alpha) {
			margin = max(margin, stats.RatioBound(r.costs(i), r.costs(j), r.alpha)-1)
		}
	}
	return margin
}
