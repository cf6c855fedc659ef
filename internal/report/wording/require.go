package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file words requirements, and what a server carries.

// required lists a verdict's requirements.
func required(v *result.Verdict) string {
	return list(v.Requirements, func(r result.Requirement) string { return r.Requirement.String() })
}

// figure gives a point's median of a metric: "p99 41 ms".
func figure(p *result.Point, name string) string {
	m := p.Metrics.Find(name)
	if m == nil {
		return "no reading of " + name
	}
	return name + " " + quantity.Value(m.Median, m.Unit)
}

// broken gives the figures by which a point breaks the requirements.
func broken(v *result.Verdict, p *result.Point) string {
	var figures []string
	for _, r := range v.Requirements {
		if slices.Contains(p.Breaks, r.Requirement.String()) {
			figures = append(figures, figure(p, r.Metric))
		}
	}
	return english.List(slices.Compact(figures))
}

// noneMeets says that no setting meets the requirements, as firmly as that is shown, and which came closest.
func noneMeets(s *result.Study) string {
	v := s.Verdict
	p := s.Points.Find(v.Closest)
	text := "No answer: no setting meets " + required(v) + "."
	if v.Open != nil {
		text = "No answer yet: by the medians, no setting meets " + required(v) + "."
	}
	if len(v.Closest) == 0 {
		return fmt.Sprintf("%s It has %s, at %s.", text, broken(v, p), withUnit(p.Median, s.Metric))
	}
	return fmt.Sprintf("%s The closest is %s, with %s at %s.", text, v.Closest, broken(v, p), withUnit(p.Median, s.Metric))
}

// stillOpen says on which settings' meeting the requirements the answer hangs.
func stillOpen(v *result.Verdict) string {
	const mostListed = 3
	who := list(v.Open, study.Setting.String) + " meet"
	switch {
	case slices.ContainsFunc(v.Open, v.SweetSpot.Equal):
		who = "it meets"
	case len(v.Open) == 1:
		who += "s"
	case len(v.Open) > mostListed:
		who = fmt.Sprintf("%d other settings meet", len(v.Open))
	}
	return fmt.Sprintf("Whether %s %s is not yet shown.", who, required(v))
}

// price words what the requirements cost.
func price(s *result.Study, c result.Costs) string {
	p := s.Points.Find(c.Setting)
	return fmt.Sprintf("Meeting %s costs %s: %s reaches %s, but with %s.", english.List(p.Breaks),
		quantity.Percent(1-1/c.Gain), c.Setting, withUnit(p.Median, s.Metric), broken(s.Verdict, p))
}

// carries says what the sweet spot of a load serves: "workers=4 serves 3,900 a second at p99 41.0 ms, with clients=8".
// It returns "" for any other study.
func carries(s *result.Study) string {
	v := s.Verdict
	if !s.HasLoad() || s.Metric != study.Throughput {
		return ""
	}
	latency := "p99"
	for _, r := range slices.Backward(v.Requirements) {
		if _, is := study.FindPercentile(r.Metric); is {
			latency = r.Metric
		}
	}
	p := s.Points.Find(v.SweetSpot)
	text := fmt.Sprintf("serves %s a second at %s", quantity.Grouped(p.Median), figure(p, latency))
	server, load := s.SplitLoad(p.Setting)
	if len(server) == 0 {
		return fmt.Sprintf("the server %s, with %s=%s", text, load.Axis, load.Value)
	}
	return fmt.Sprintf("%s %s, with %s=%s", server, text, load.Axis, load.Value)
}

// capital starts a sentence with a clause, unless that starts with a setting.
func capital(clause string) string {
	if rest, ok := strings.CutPrefix(clause, "the "); ok {
		return "The " + rest
	}
	return clause
}

func loadLimit(w result.LoadLimit) string {
	switch {
	case w.Late > 0:
		return fmt.Sprintf("The load was the limit: it sent late, which makes %s of the latency. "+
			"Use a lower rate, or a quieter or larger machine for the load.", quantity.Percent(w.Late))
	case w.Local:
		return fmt.Sprintf("The load was part of the limit: it took %.1f of the %g CPUs, and none was spare. With all "+
			"of them, the server may carry more and want another setting. Load it from another machine to see.", w.Busy, w.CPUs)
	}
	return fmt.Sprintf("The load was the limit: it took %.1f of the %g CPUs here, and none was spare. "+
		"The server may carry more: load it from a larger machine.", w.Busy, w.CPUs)
}
