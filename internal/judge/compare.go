package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/mathext"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Pair is one setting of a Versus study, before and after. Its fields are positions among the points.
type Pair struct{ Old, New int }

// Pairs returns the settings of a Versus study that neither side failed.
func Pairs(st *study.Record) []Pair {
	olds := map[string]int{}
	for i, p := range st.Points {
		if p.Setting.Get(study.Revision) == study.Old && p.Failure == nil {
			olds[p.Setting.Without(study.Revision).Key()] = i
		}
	}
	var pairs []Pair
	for i, p := range st.Points {
		old, ok := olds[p.Setting.Without(study.Revision).Key()]
		if ok && p.Setting.Get(study.Revision) == study.New && p.Failure == nil {
			pairs = append(pairs, Pair{old, i})
		}
	}
	return pairs
}

// corrected returns the confidence that each of n intervals needs for all to hold together.
func corrected(confidence float64, n int) float64 { return 1 - (1-confidence)/float64(max(n, 1)) }

// Compare sets old against new in each of the Versus studies.
func Compare(studies []*study.Record) ([]result.Change, *result.Comparison) {
	n := 0
	for _, st := range studies {
		n += len(Pairs(st))
	}
	rule := studies[0].Rule
	sum := &result.Comparison{Tolerance: rule.Tolerance, Confidence: rule.Confidence}
	var changes []result.Change
	for _, st := range studies {
		v := newView(st)
		pairs := slices.DeleteFunc(Pairs(st), func(p Pair) bool { return !st.Points[p.Old].OK() || !st.Points[p.New].OK() })
		for _, p := range pairs {
			c := v.change(p, corrected(rule.Confidence, n))
			c.P = v.pValue(p)
			changes = append(changes, c)
		}
		if len(pairs) > 1 {
			sum.Moves = append(sum.Moves, v.move(pairs, changes[len(changes)-len(pairs):]))
		}
	}
	adjust(changes)
	summarize(sum, changes)
	return changes, sum
}

func (v *view) change(p Pair, confidence float64) result.Change {
	c := result.Change{
		Study: study.Title(v.Name, v.By), Setting: v.name(p.New).Without(study.Revision), Unit: v.Objective.Unit,
		Old: v.median(p.Old), New: v.median(p.New), Ratio: v.ratio(p.New, p.Old),
		RatioCI: v.decisive(p.New, p.Old, confidence),
	}
	if a, b := v.Points[p.Old].Digest, v.Points[p.New].Digest; a != nil && b != nil && a.N > 1 && b.N > 1 {
		// No standard deviation exceeds the largest deviation by much, so this interval errs wide.
		se := math.Hypot(a.Spread/math.Sqrt(float64(a.N-1)), b.Spread/math.Sqrt(float64(b.N-1)))
		half := math.Exp(mathext.NormalQuantile((1+confidence)/2) * se)
		c.RatioCI = &result.Interval{c.Ratio / half, c.Ratio * half}
	}
	c.Outcome = outcomeOf(c.Ratio, c.RatioCI, v.Rule.Tolerance)
	return c
}

// outcomeOf calls a ratio the same if its interval is within the tolerance, and
// different if its interval excludes 1 and its estimate is beyond the tolerance.
func outcomeOf(ratio float64, ci *result.Interval, tolerance float64) result.Outcome {
	low, high := 1/(1+tolerance), 1+tolerance
	switch {
	case ci == nil:
		return result.Undecided
	case ci[0] >= low && ci[1] <= high:
		return result.Same
	case ci[0] > 1 && ratio > high:
		return result.Slower
	case ci[1] < 1 && ratio < low:
		return result.Faster
	}
	return result.Undecided
}

func (v *view) pValue(p Pair) *float64 {
	before, after := &v.Points[p.Old], &v.Points[p.New]
	switch {
	case after.Digest != nil && after.Digest.P >= 0:
		return &after.Digest.P
	case before.Digest != nil || after.Digest != nil:
		return nil
	case v.Paired:
		return new(stats.SignTest(v.shared(p.New, p.Old)))
	}
	sample := func(p *study.Point) *benchmath.Sample { // which sorts its argument
		return benchmath.NewSample(slices.Clone(v.Values(p)), &benchmath.DefaultThresholds)
	}
	return new(benchmath.AssumeNothing.Compare(sample(before), sample(after)).P)
}

// adjust corrects the p-values by Holm's method.
func adjust(changes []result.Change) {
	var tested []*result.Change
	for i := range changes {
		if changes[i].P != nil {
			tested = append(tested, &changes[i])
		}
	}
	slices.SortFunc(tested, func(a, b *result.Change) int { return cmp.Compare(*a.P, *b.P) })
	floor := 0.0
	for i, c := range tested {
		floor = max(floor, min(1, *c.P*float64(len(tested)-i)))
		c.PAdjusted = new(floor)
	}
}

// move compares the sweet spots among the pairs, and the speedups from the first pair to the last.
func (v *view) move(pairs []Pair, changes []result.Change) result.Move {
	first, last, shared := pairs[0], pairs[len(pairs)-1], *v.Record
	shared.Points = nil
	for _, p := range pairs {
		shared.Points = append(shared.Points, v.Points[p.Old], v.Points[p.New])
	}
	before, after := Study(shared.Slice(study.Revision, study.Old)).Verdict, Study(shared.Slice(study.Revision, study.New)).Verdict
	m := result.Move{
		Study: changes[0].Study, OldSweetSpot: before.SweetSpot, NewSweetSpot: after.SweetSpot,
		OldSpeedup: v.ratio(first.Old, last.Old), NewSpeedup: v.ratio(first.New, last.New),
	}
	// The scaling changed by the change at the last setting over that at the first.
	var ci *result.Interval
	from, to := changes[0], changes[len(changes)-1]
	if from.RatioCI != nil && to.RatioCI != nil {
		ci = &result.Interval{to.RatioCI[0] / from.RatioCI[1], to.RatioCI[1] / from.RatioCI[0]}
	}
	m.Scaling = outcomeOf(to.Ratio/from.Ratio, ci, v.Rule.Tolerance)

	switch {
	case m.OldSweetSpot.Equal(m.NewSweetSpot):
		m.Summary = fmt.Sprintf("The sweet spot stays at %s.", m.NewSweetSpot)
	case before.Confident && after.Confident:
		m.Summary = fmt.Sprintf("The sweet spot moved from %s to %s.", m.OldSweetSpot, m.NewSweetSpot)
	default:
		m.Summary = fmt.Sprintf("The sweet spot may have moved from %s to %s.", m.OldSweetSpot, m.NewSweetSpot)
	}
	reading := map[result.Outcome]string{
		result.Slower: "it scales worse", result.Faster: "it scales better",
		result.Same: "it scales the same", result.Undecided: "can't tell if that is a change",
	}
	m.Summary += fmt.Sprintf(" The speedup at %s went from %s to %s: %s.",
		to.Setting, quantity.Ratio(m.OldSpeedup), quantity.Ratio(m.NewSpeedup), reading[m.Scaling])
	return m
}

func summarize(sum *result.Comparison, changes []result.Change) {
	if len(changes) == 0 {
		sum.Summary = "No setting was measured on both sides."
		return
	}
	count := map[result.Outcome]int{}
	var logs, largest float64
	unbounded := 0
	for _, c := range changes {
		count[c.Outcome]++
		logs += math.Log(c.Ratio)
		largest = max(largest, c.Ratio, 1/c.Ratio)
		if c.RatioCI == nil {
			unbounded++
		}
	}
	sum.Geomean = math.Exp(logs / float64(len(changes)))
	tolerance := quantity.ExactPercent(sum.Tolerance)
	var parts []string
	for _, o := range []struct {
		outcome result.Outcome
		words   string
	}{{result.Slower, "slower"}, {result.Faster, "faster"}, {result.Same, "the same within " + tolerance}, {result.Undecided, "undecided"}} {
		if count[o.outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[o.outcome], o.words))
		}
	}
	sum.Summary = fmt.Sprintf("Of %s: %s. The geometric mean is %+.1f%%, where plus is slower.",
		english.Plural(len(changes), "setting"), english.List(parts), 100*(sum.Geomean-1))
	if largest <= 1+sum.Tolerance {
		sum.Summary += fmt.Sprintf(" No measured change exceeds the %s tolerance.", tolerance)
	}
	if unbounded > 0 {
		sum.Warnings = append(sum.Warnings, study.Warning{Code: "few-samples", Message: fmt.Sprintf(
			"%d of the changes have too few samples for an interval that holds across %s. Take ten or more on each side.",
			unbounded, english.Plural(len(changes), "comparison"))})
	}
}
