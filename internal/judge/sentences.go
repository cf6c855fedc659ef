package judge

import (
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

func (v *view) noAnswer() string {
	switch {
	case v.Baseline() >= 0:
		least := int64(math.MaxInt64)
		for i := range v.Points {
			if v.Points[i].OK() {
				least = min(least, v.Points[i].PeakRSS())
			}
		}
		return fmt.Sprintf("No answer: every setting went over -max-memory %s. The least that any needed was %s.",
			quantity.Bytes(float64(v.Rule.MaxMemory())), quantity.Bytes(float64(least)))
	case v.hasGaps():
		return "No answer yet: the sweep stopped before its first sample."
	}
	return "No answer: every setting failed."
}

// summary is the verdict in a sentence.
func (v *view) summary(d decision, res *result.Study) string {
	name, base := v.name(d.choice), v.Baseline()
	if len(v.Points) == 1 {
		return fmt.Sprintf("One setting, so nothing to choose: the median is %s.", v.withUnit(res.Points[0].Median))
	}
	eligible := 0
	for i := range v.Points {
		if v.eligible(i) {
			eligible++
		}
	}
	if eligible == 1 && !v.hasGaps() {
		return fmt.Sprintf("Use %s: no other setting ran within the limits and without failing.", name)
	}

	gain := ""
	if speedup := res.Points[d.choice].Speedup; d.choice != base && speedup > 1.005 {
		word := "faster"
		if !quantity.IsTime(v.Objective.Unit) {
			word = "better"
		}
		gain = fmt.Sprintf("%s %s than %s, and ", quantity.Times(speedup), word, v.name(base))
	}
	best := "the best"
	if slices.ContainsFunc(res.Points, func(p result.Point) bool { return p.OverMemory }) {
		best += " that fits in " + quantity.Bytes(float64(v.Rule.MaxMemory()))
	}
	sure, tolerance := quantity.ExactPercent(v.Rule.Confidence), quantity.ExactPercent(v.Rule.Tolerance)
	switch {
	case d.confident:
		return fmt.Sprintf("Use %s: %swithin %s of %s (%s confidence).", name, gain, tolerance, best, sure)
	case math.IsInf(d.margin, 1):
		return fmt.Sprintf("Can't tell yet. By the medians alone, use %s: %swithin %s of %s. "+
			"There are too few samples to be sure of that.", name, gain, tolerance, best)
	case d.margin <= v.Rule.Tolerance:
		return fmt.Sprintf("Can't tell yet whether a smaller setting would do. For now use %s: %swithin %s of %s (%s confidence).",
			name, gain, tolerance, best, sure)
	case d.margin > 0.5:
		return fmt.Sprintf("Can't tell yet. The best guess is %s: %sat worst %s slower than %s (%s confidence).",
			name, gain, quantity.Times(1+d.margin), best, sure)
	}
	return fmt.Sprintf("Can't tell yet. The best guess is %s: %swithin %s of %s (%s confidence).",
		name, gain, quantity.Percent(math.Ceil(d.margin*100)/100), best, sure)
}

func (v *view) withUnit(value float64) string {
	if quantity.IsTime(v.Objective.Unit) {
		return quantity.Duration(value)
	}
	return quantity.Count(value) + " " + v.Objective.Unit
}

// remarks are the sentences that follow the verdict.
func (v *view) remarks(d decision, main *result.Axis, res *result.Study) []string {
	var remarks []string
	add := func(s string) {
		if s != "" {
			remarks = append(remarks, s)
		}
	}
	if alts := res.Verdict.Alternatives; len(alts) > 0 {
		names := make([]string, len(alts))
		for i, s := range alts {
			names[i] = s.String()
		}
		add("As good by the medians, and smaller on another axis: " + english.List(names) + ".")
	}
	if main != nil {
		line := v.Line(main.Name, d.choice)
		add(v.shapeRemark(main, line, d, res))
		add(v.thriftRemark(main, line, d))
	}
	if !d.confident && len(v.Points) > 1 {
		add(v.howToGoOn())
	}
	return remarks
}

func (v *view) shapeRemark(a *result.Axis, line []int, d decision, res *result.Study) string {
	last := line[len(line)-1]
	edge := v.Points[last].Setting.Get(a.Name)
	size, _ := quantity.Number(edge)
	before, _ := quantity.Number(v.Points[line[len(line)-2]].Setting.Get(a.Name))
	usable := v.Machine.Usable()
	threads := a.Name == study.Procs || a.Name == study.Cores
	busy := res.Points[last].BusyCores
	saturated := usable > 0 && busy != nil && *busy >= 0.85*usable
	// Cores that are busy to little purpose are not what caps the gain.
	useful := v.ratio(line[0], last) >= 0.7*usable/v.busyAt(line[0], res)
	switch {
	case a.Counts && saturated && useful && (a.Shape == result.Plateau || a.Shape == result.Rising && (threads || size <= usable)):
		return fmt.Sprintf("The gain is capped by the %g CPUs at hand; a larger machine may want more.", usable)
	case a.Shape == result.Rising && threads && usable > 0 && size >= usable:
		return fmt.Sprintf("It still gains at the last of the %g CPUs at hand, so a larger machine may want more.", usable)
	case a.Shape == result.Rising && edge == a.Values[len(a.Values)-1] && size > before:
		return fmt.Sprintf("It is still gaining at %s=%s, so the best value is at least %[2]s: extend the range.", a.Name, edge)
	case (a.Shape == result.Peak || a.Shape == result.Worse) && last != d.choice && len(res.Axes) == 1:
		harm := "More does harm"
		if ci := v.interval(last, d.choice, v.Rule.Confidence); res.Points[last].Status != result.Retired && (ci == nil || ci[0] <= 1) {
			harm = "More seems to do harm"
		}
		return fmt.Sprintf("%s: %s=%s is %s slower.", harm, a.Name, edge, quantity.Times(v.ratio(last, d.choice)))
	case a.Shape == result.Erratic:
		return fmt.Sprintf("The curve goes up and down along %s, so values between these may differ too.", a.Name)
	}
	return ""
}

// busyAt returns how many cores point i keeps busy, and at least one.
func (v *view) busyAt(i int, res *result.Study) float64 {
	if busy := res.Points[i].BusyCores; busy != nil {
		return max(1, *busy)
	}
	return 1
}

// thriftRemark names the smallest setting that comes close with half the workers or fewer.
func (v *view) thriftRemark(a *result.Axis, line []int, d decision) string {
	chosen, _ := quantity.Number(v.Points[d.choice].Setting.Get(a.Name))
	for _, i := range line {
		size, _ := quantity.Number(v.Points[i].Setting.Get(a.Name))
		share := v.ratio(d.fastest, i)
		if !a.Counts || i >= d.choice || size <= 0 || 2*size > chosen || share < 0.8 || !v.eligible(i) {
			continue
		}
		part := quantity.Percent(size/chosen) + " of"
		if 2*size == chosen {
			part = "half"
		}
		noun := a.Name
		if noun == study.Procs {
			noun = "threads"
		} else if len(noun) < 4 || noun[len(noun)-1] != 's' {
			noun = "concurrency"
		}
		return fmt.Sprintf("%s gets %s of the best with %s the %s.", v.name(i), quantity.Percent(share), part, noun)
	}
	return ""
}

func (v *view) howToGoOn() string {
	switch {
	case v.Group != "" && v.Source != study.File:
		return "" // the lab's time goes to its claims
	case v.Source == study.File:
		return "To settle it, take ten or more samples of each setting, or measure with sweetspot run or bench."
	case v.Stopped == study.Rounds:
		return "To go on, repeat the command with -resume, and with more -rounds or none."
	case v.Stopped == study.Interrupted:
		return "To go on, repeat the command with -resume."
	}
	return "To go on, repeat the command with -resume; a wider -tolerance decides sooner."
}
