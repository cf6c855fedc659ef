package lab

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A claim holds if all its tests do, and fails if any does.
type claim struct {
	id, text string
	study    string
	many     bool // it is about several CPUs
	tests    []test
	quoted   string
}

// A test sets a quantity against a criterion.
type test struct {
	label string
	// The quantity is the time at slow over that at fast, which is the speedup of
	// fast. With no fast it is slow's own value, or its reading in the unit extra.
	slow, fast study.Setting
	extra      string
	unit       string // of a quantity that is no ratio
	criterion
}

// A criterion is the range within which a claim says that a quantity lies.
type criterion struct{ low, high float64 }

func above(v float64) criterion { return criterion{v, math.Inf(1)} }
func below(v float64) criterion { return criterion{0, v} }

var same = criterion{0.85, 1.15}

// speedup returns the one test of a simple claim.
func speedup(from, to study.Setting, c criterion) []test {
	return []test{{slow: from, fast: to, criterion: c}}
}

func choose(axis, value string) study.Setting { return study.Setting{{Axis: axis, Value: value}} }

// on returns the setting of a number of threads.
func on(procs int) study.Setting { return choose(study.Procs, strconv.Itoa(procs)) }

// crew returns the setting of a number of workers on a number of threads. No workers is the sequential function.
func crew(workers, procs int) study.Setting {
	if workers == 0 {
		return on(procs).With("workers", study.Sequential)
	}
	return on(procs).With("workers", strconv.Itoa(workers))
}

func (t test) settings() []study.Setting {
	if t.fast == nil {
		return []study.Setting{t.slow}
	}
	return []study.Setting{t.slow, t.fast}
}

// values returns the quantity in each round, given that the study has the test's settings.
func (t test) values(st *study.Record) []float64 {
	p := st.Find(t.slow)
	switch {
	case t.fast != nil:
		return st.Ratios(p, st.Find(t.fast))
	case t.extra != "":
		return p.Values(t.extra)
	}
	return st.Values(p)
}

func (t test) format(v float64) string {
	if t.unit == "" {
		return quantity.Ratio(v)
	}
	return quantity.Value(v, t.unit)
}

func (t test) bounds() string {
	switch {
	case t.low == 0:
		return "< " + t.format(t.high)
	case math.IsInf(t.high, 1):
		return "> " + t.format(t.low)
	}
	return t.format(t.low) + " to " + t.format(t.high)
}

func (c criterion) judge(ci *stats.Interval) result.Outcome {
	switch {
	case ci == nil:
		return result.Undecided
	case ci[0] > c.low && ci[1] < c.high:
		return result.Holds
	case ci[1] <= c.low || ci[0] >= c.high:
		return result.Fails
	}
	return result.Undecided
}

// obstacle says why a study cannot test the claim, or returns "".
func (c claim) obstacle(st *study.Record) string {
	if c.many && st.Machine.Parallelism() < 2 {
		return "it needs two CPUs, and this process may use one"
	}
	for _, t := range c.tests {
		for _, s := range t.settings() {
			switch p := st.Find(s); {
			case p == nil:
				return fmt.Sprintf("it needs %s, which -p left out", s)
			case p.Failure != nil:
				return fmt.Sprintf("%s could not be measured: %s", s, p.Failure.Reason)
			case p.OK() && t.extra != "" && p.Values(t.extra) == nil:
				return "it needs a larger size than -p gave"
			}
		}
	}
	return ""
}

// interval stays valid although sampling goes on until it decides, and holds together with the claim's others.
func (c claim) interval(t test, st *study.Record) *stats.Interval {
	return stats.RunningInterval(t.values(st), 1-(1-st.Rule.Confidence)/float64(len(c.tests)))
}

func (c claim) outcome(st *study.Record) result.Outcome {
	outcome := result.Holds
	for _, t := range c.tests {
		switch t.judge(c.interval(t, st)) {
		case result.Fails:
			return result.Fails
		case result.Undecided:
			outcome = result.Undecided
		}
	}
	return outcome
}

// open returns the points of st whose samples could still decide the claim.
func (c claim) open(st *study.Record) []int {
	if st.Name != c.study || c.obstacle(st) != "" || c.outcome(st) != result.Undecided {
		return nil
	}
	var points []int
	for _, t := range c.tests {
		for _, s := range t.settings() {
			points = append(points, st.Index(s))
		}
	}
	return points
}

func (c claim) judge(experiment string, studies []*study.Record) result.Claim {
	res := result.Claim{ID: experiment + "/" + c.id, Experiment: experiment, Claim: c.text, Quoted: c.quoted}
	var criteria, figures []string
	for _, t := range c.tests {
		if !slices.Contains(criteria, t.bounds()) {
			criteria = append(criteria, t.bounds())
		}
	}
	if res.Criterion = strings.Join(criteria, " and "); len(criteria) < len(c.tests) {
		res.Criterion += " each"
	}
	i := slices.IndexFunc(studies, func(st *study.Record) bool { return st.Name == c.study })
	if i < 0 {
		res.Outcome, res.Measured = result.Undecided, "not reached"
		return res
	}
	st := studies[i]
	if res.Measured = c.obstacle(st); res.Measured != "" {
		res.Outcome = result.Unmeasurable
		return res
	}
	for _, t := range c.tests {
		values, figure := t.values(st), "no samples"
		if ci := c.interval(t, st); ci != nil {
			figure = fmt.Sprintf("%s (%s to %s)", t.format(stats.Median(values)), t.format(ci[0]), t.format(ci[1]))
		} else if len(values) > 0 {
			figure = fmt.Sprintf("%s (from only %s)", t.format(stats.Median(values)), english.Plural(len(values), "round"))
		}
		figures = append(figures, strings.TrimSpace(t.label+" "+figure))
	}
	res.Outcome, res.Measured = c.outcome(st), strings.Join(figures, ", ")
	return res
}
