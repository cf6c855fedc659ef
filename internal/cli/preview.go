package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/search"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// preview prints what -dry-run shows of each study. Commands are never wrapped, so that they can be copied.
func (a *app) preview(studies []target.Study) {
	for _, s := range studies {
		fmt.Fprintf(a.stdout, "%s\n", report.Clean(a.masker.Text(s.Plan.Title())))
		for _, line := range slices.Concat(previewPlan(s.Plan), previewCommands(s)) {
			fmt.Fprintf(a.stdout, "  %s\n", report.Clean(a.masker.Text(line)))
		}
		fmt.Fprintln(a.stdout)
	}
	if studies[0].Plan.Source == study.Benchmark {
		fmt.Fprintln(a.stdout, "Sub-benchmarks show only when they run, and may add axes and studies.")
	}
	fmt.Fprintln(a.stdout, "Nothing was run.")
}

// previewPlan says how the settings are chosen, and how many runs they get.
func previewPlan(plan study.Plan) (lines []string) {
	e, settings := plan.Effort, len(plan.Grid())
	switch {
	case search.Explores(plan):
		plan = search.WithLadders(plan)
		lines = append(lines, fmt.Sprintf("A model tries some of %d settings, and its finalists are raced.", len(plan.Grid())))
		for _, a := range plan.Axes {
			if a.SearchedTo > 0 {
				lines = append(lines, fmt.Sprintf("%s is one of %s.", a.Name, strings.Join(a.Values, ", ")))
			}
		}
	case plan.Searched() != "":
		lines = append(lines, fmt.Sprintf("A search finds the values of %s, which are then raced.", plan.Searched()))
	case e.Rounds > 0:
		runs := settings * (e.Warmup + e.Rounds) * (1 + e.RunsAtStart)
		lines = append(lines, fmt.Sprintf("%s in %s: %s with the warm-ups.",
			english.Plural(settings, "setting"), english.Plural(e.Rounds, "round"), english.Plural(runs, "run")))
	default:
		lines = append(lines, fmt.Sprintf("%s, raced in rounds until one is decided. Clear losers drop out early.",
			english.Plural(settings, "setting")))
	}
	if e.MaxRuns > 0 {
		lines = append(lines, fmt.Sprintf("The whole command makes at most %s.", english.Plural(e.MaxRuns, "run")))
	}
	if e.MaxTime > 0 {
		lines = append(lines, fmt.Sprintf("The whole command ends within %s.", e.MaxTime))
	}
	if e.Budget > 0 {
		lines = append(lines, fmt.Sprintf("No round starts after %s.", e.Budget))
	} else if e.Rounds == 0 && !e.Limited() {
		var limits []string
		for _, l := range sweep.DefaultLimits() {
			limits = append(limits, english.Plural(int(l.Time.Minutes()), "minute")+" and "+english.Plural(l.Rounds, "round"))
		}
		lines = append(lines, fmt.Sprintf("It stops after %s. -max-time is a hard limit.", strings.Join(limits, ", or ")))
	}
	return lines
}

// previewCommands lists the commands of each setting. An axis with no values keeps its placeholder.
func previewCommands(s target.Study) (lines []string) {
	plan := s.Plan
	if plan.Searched() != "" {
		searched := func(a study.Axis) bool { return len(a.Values) == 0 }
		plan = plan.WithAxes(slices.DeleteFunc(slices.Clone(plan.Axes), searched)...)
	}
	var labels []string
	add := func(label string, commands ...string) {
		for _, command := range commands {
			if command != "" {
				labels, lines, label = append(labels, report.Clean(label)), append(lines, command), ""
			}
		}
	}
	add("first", s.Preview(nil).Open)
	for _, setting := range plan.Grid() {
		add(cmp.Or(setting.String(), "each run"), s.Preview(setting).Run...)
	}
	add("last", s.Preview(nil).Close)
	width := 0
	for _, label := range labels {
		width = max(width, len([]rune(label)))
	}
	for i := range lines {
		lines[i] = fmt.Sprintf("%-*s  %s", width, labels[i], lines[i])
	}
	return lines
}
