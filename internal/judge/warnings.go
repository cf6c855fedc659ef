package judge

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// warnings returns the study's own warnings, and those that its samples call for.
func (v *view) warnings(res *result.Study) []study.Warning {
	warnings := append([]study.Warning{}, v.Warnings...)
	warn := func(code, message string) {
		if !slices.ContainsFunc(warnings, func(w study.Warning) bool { return w.Code == code }) {
			warnings = append(warnings, study.Warning{Code: code, Message: message})
		}
	}

	var sum study.Usage
	var leftover []string
	var walls []float64
	for i := range v.Points {
		left := false
		for _, u := range v.Points[i].Watched() {
			sum.Elapsed += u.Elapsed
			sum.Outside += u.Outside
			sum.Throttled += u.Throttled
			sum.PeakRSS = max(sum.PeakRSS, u.PeakRSS)
			walls, left = append(walls, u.Elapsed), left || u.Leftover
		}
		if left {
			leftover = append(leftover, v.name(i).String())
		}
	}

	// The kernel counts load in ticks of 10 ms, which average out only over time.
	if outside := sum.Outside / sum.Elapsed; sum.Elapsed > 1 && outside > max(0.3, 0.1*float64(v.Machine.CPUs)) {
		warn("outside-load", fmt.Sprintf("Other work kept %.1f of the %d CPUs busy during the runs, which hurts the "+
			"larger settings most. Unless that work is part of the test, stop it and measure again.", outside, v.Machine.CPUs))
	}
	if q := v.Machine.Quota; q > 0 && q < float64(v.Machine.CPUs) {
		warn("quota", fmt.Sprintf("A cgroup quota allows %.3g of the %d CPUs, so the answer holds only under that quota. "+
			"Raise it to see what the machine can do.", q, v.Machine.CPUs))
	}
	if typical := stats.Median(walls); v.Source == study.Command && typical < 0.005 {
		warn("short-runs", fmt.Sprintf("A run takes only %s, so starting the process is much of what is timed. "+
			"Give the command more work.", quantity.Duration(typical)))
	}
	if len(leftover) > 0 {
		warn("leftover", fmt.Sprintf("The command left processes running at %s. They were ended, and their unfinished "+
			"work is not in the time. Make the command wait for them.", english.List(leftover)))
	}
	if len(walls) > 0 && sum.PeakRSS == 0 && v.Source != study.File {
		warn("no-memory", "Peak memory is not shown, and -max-memory has no effect: "+v.Machine.OS+" gives no such reading.")
	}
	several := slices.ContainsFunc(v.Points, func(p study.Point) bool { return p.N > 1 })
	if !v.Paired && v.Kind == study.Sweep && len(v.Points) > 1 && several {
		warn("unpaired", "The samples are not known to be interleaved, so drift in the machine's speed can pass for a "+
			"difference between settings. sweetspot run and bench measure in rounds, which cancels it.")
	}
	if res.Verdict != nil && res.Verdict.SweetSpot != nil && !res.Verdict.Confident && v.Group == "" {
		p := res.Find(res.Verdict.SweetSpot)
		values := stats.Sorted(p.Samples.Values)
		if spread := (stats.Quantile(values, 0.75) - stats.Quantile(values, 0.25)) / p.Median; p.N >= 10 && spread > 3*v.Rule.Tolerance {
			warn("noisy", fmt.Sprintf("The middle half of the samples spans %s, too much to resolve %s quickly. The machine "+
				"or the work varies: use a quieter machine or longer runs.", quantity.Percent(spread), quantity.ExactPercent(v.Rule.Tolerance)))
		}
	}
	return warnings
}
