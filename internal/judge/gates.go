package judge

import (
	"fmt"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Gates are the conditions that a user can set. A gate fails only if the data show it to be broken.
type Gates struct {
	FailSlower *float64 // the largest allowed slowdown at any setting, as a fraction
	MinSpeedup float64  // the least allowed speedup at the fastest setting; zero for none
}

// Judge returns the outcome of each gate that is set. The studies are plain sweeps: in a comparison, the new side.
func (g Gates) Judge(studies []*study.Record, changes []result.Change) []result.Gate {
	var gates []result.Gate
	if g.FailSlower != nil {
		t := tally{}
		for _, c := range changes {
			t.add(slowerThan(c, *g.FailSlower), strings.TrimSpace(fmt.Sprintf("%s %s", c.Study, c.Setting))+fmt.Sprintf(" (%+.1f%%)", 100*(c.Ratio-1)))
		}
		gates = append(gates, t.gate("fail-slower", *g.FailSlower, "more than "+quantity.ExactPercent(*g.FailSlower)+" slower"))
	}
	if g.MinSpeedup > 0 {
		t := tally{}
		for _, st := range studies {
			outcome, best, _ := newView(st).reaches(g.MinSpeedup, len(studies))
			t.add(outcome, fmt.Sprintf("%s (%s)", study.Title(st.Name, st.By), quantity.Ratio(best)))
		}
		gates = append(gates, t.gate("min-speedup", g.MinSpeedup, fmt.Sprintf("short of a %g× speedup", g.MinSpeedup)))
	}
	return gates
}

// A tally lists what a gate judged, by outcome.
type tally map[result.Outcome][]string

func (t tally) add(o result.Outcome, what string) { t[o] = append(t[o], what) }

func (t tally) gate(name string, limit float64, fault string) result.Gate {
	g := result.Gate{Name: name, Limit: limit, Outcome: result.Undecided}
	switch {
	case len(t[result.Fails]) > 0:
		g.Outcome, g.Summary = result.Fails, fmt.Sprintf("Shown to be %s: %s.", fault, english.List(t[result.Fails]))
	case len(t[result.Undecided]) > 0:
		g.Summary = fmt.Sprintf("Can't tell whether %s: %s. More samples would settle it.", fault, english.List(t[result.Undecided]))
	case len(t[result.Holds]) > 0:
		g.Outcome, g.Summary = result.Holds, fmt.Sprintf("Nothing is %s.", fault)
	default:
		g.Summary = "Nothing was measured that this gate could judge."
	}
	return g
}

func slowerThan(c result.Change, limit float64) result.Outcome {
	switch {
	case c.RatioCI != nil && c.RatioCI[0] > 1+limit:
		return result.Fails
	case c.RatioCI != nil && c.RatioCI[1] <= 1+limit:
		return result.Holds
	}
	return result.Undecided
}

// reaches judges whether any setting has the given speedup, in one of n studies.
// It also returns the best speedup, and the settings whose samples would settle the matter.
func (v *view) reaches(speedup float64, n int) (outcome result.Outcome, best float64, open []int) {
	base, fastest := v.Baseline(), -1
	if base < 0 || len(v.Points) < 2 {
		return result.Undecided, 1, nil
	}
	best, outcome = 1, result.Fails
	held := speedup <= 1
	for i := range v.Points {
		if i == base || v.Points[i].Failure != nil || v.Breaks(&v.Points[i]) {
			continue
		}
		var ci *result.Interval
		if v.Points[i].OK() {
			ci = v.decisive(base, i, corrected(v.Rule.Confidence, n*(len(v.Points)-1)))
			if r := v.ratio(base, i); r > best {
				best, fastest = r, i
			}
		}
		held = held || ci != nil && ci[0] >= speedup
		if ci == nil || ci[1] >= speedup {
			outcome, open = result.Undecided, append(open, i)
		}
	}
	switch {
	case held:
		return result.Holds, best, nil
	case outcome == result.Fails:
		return outcome, best, nil
	case best >= speedup:
		open = []int{fastest}
	}
	return outcome, best, append(open, base)
}

// Open returns the settings that a comparison or a gate still needs. The report
// will hold the given numbers of studies and of comparisons.
func (g Gates) Open(st *study.Record, studies, comparisons int) []study.Setting {
	var open []study.Setting
	sweep := st
	if st.Kind == study.Versus {
		sweep = st.Slice(study.Revision, study.New)
		v := newView(st)
		for _, p := range Pairs(st) {
			settled := false
			if st.Points[p.Old].OK() && st.Points[p.New].OK() {
				c := v.change(p, corrected(st.Rule.Confidence, comparisons))
				settled = c.Outcome != result.Undecided
				if g.FailSlower != nil {
					settled = slowerThan(c, *g.FailSlower) != result.Undecided
				}
			}
			if !settled {
				open = append(open, st.Points[p.New].Setting.Without(study.Revision))
			}
		}
	}
	if g.MinSpeedup > 0 {
		_, _, points := newView(sweep).reaches(g.MinSpeedup, studies)
		for _, i := range points {
			open = append(open, sweep.Points[i].Setting)
		}
	}
	return open
}
