package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/chart"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The figures here draw on several studies, or on the lab's costs.

// overlay draws one workload's studies on one chart, each under its name.
func overlay(title string, group []*document.Study, names []string, read reader, y chart.Axis) []figure {
	if len(group[0].Axes) == 0 {
		return nil
	}
	axis := slices.MaxFunc(group[0].Axes, func(a, b document.Axis) int { return len(a.Values) - len(b.Values) }).Name
	var values []string
	for _, s := range group {
		for _, p := range s.Points {
			if v := p.Setting.Get(axis); v != "" && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	slices.SortStableFunc(values, func(a, b string) int {
		x, _ := quantity.Number(a)
		y, _ := quantity.Number(b)
		return cmp.Compare(x, y)
	})
	r := newRuler(axis, values)
	l := chart.Lines{Title: title, X: r.axis, Y: y}
	for i, s := range group {
		for _, series := range seriesOf(s, axis, r, read) {
			if len(s.Axes) > 1 {
				series.Name = Clean(names[i]) + ", " + series.Name
			} else {
				series.Name = Clean(names[i])
			}
			l.Series = append(l.Series, series)
		}
	}
	return []figure{lines(l)}
}

func machineFigures(r *document.Report, group []*document.Study) []figure {
	var names []string
	for _, s := range group {
		names = append(names, machineName(r, s.Machine))
	}
	return overlay("Speedup on each machine", group, names, speedupOf, chart.Axis{Zero: true, Format: timesLabel})
}

func comparisonFigures(r *document.Report) []figure {
	rows := chart.Rows{
		Title: "Change, with its interval", Origin: 1,
		Axis: chart.Axis{
			Label:  "← faster · slower →",
			Format: func(ratio float64) string { return quantity.ExactPercent(ratio - 1) },
		},
	}
	for _, c := range r.Changes {
		tip := fmt.Sprintf("%s\n%s → %s\n%s", Clean(changeName(c)),
			quantity.Value(c.Old, c.Unit), quantity.Value(c.New, c.Unit), quantity.Change(c.Ratio))
		if c.RatioCI != nil {
			tip += ", within " + quantity.Change(c.RatioCI[0]) + " to " + quantity.Change(c.RatioCI[1])
		}
		rows.Rows = append(rows.Rows, chart.Row{
			Label: Clean(changeName(c)), Point: chartPoint(c.Ratio, c.RatioCI, tip+"\n"+Clean(string(c.Outcome))),
			Colour: map[result.Outcome]int{result.Slower: 1, result.Faster: 2}[c.Outcome],
		})
	}
	figures := []figure{{Caption: rows.Title, svg: rows.SVG()}}
	for i := 1; i < len(r.Studies); i++ {
		if before, after := &r.Studies[i-1], &r.Studies[i]; before.Revision == study.Old && after.Revision == study.New {
			figures = append(figures, overlay(after.Title()+": "+metricName(after.Metric), []*document.Study{before, after},
				study.RevisionAxis().Values, medianOf, chart.Axis{Zero: true, Format: valueLabel(after.Metric.Unit)})...)
		}
	}
	return figures
}

func ladderFigures(costs []result.Cost) []figure {
	rows := chart.Rows{Title: "Costs, on a log scale", Axis: chart.Axis{Log: true, Format: valueLabel("sec")}}
	for _, c := range costs {
		if c.Unit != "sec" || c.Value == 0 {
			continue
		}
		tip := Clean(c.Name) + "\n" + quantity.Duration(c.Value)
		if c.CI != nil {
			tip += ", within " + span(c.CI, quantity.Duration)
		}
		if c.Quoted != "" {
			tip += "\nquoted " + Clean(c.Quoted)
		}
		rows.Rows = append(rows.Rows, chart.Row{Label: Clean(c.Name), Point: chartPoint(c.Value, c.CI, tip)})
	}
	if len(rows.Rows) == 0 {
		return nil
	}
	return []figure{{Caption: rows.Title, svg: rows.SVG(), Wide: true}}
}

// cacheFigure draws latency against the working set, beside the sizes that the CPU reports.
func cacheFigure(s *document.Study, m study.Machine) figure {
	axis := s.Axes[0]
	r := newRuler(axis.Name, axis.Values)
	return lines(chart.Lines{
		Title: "Time for one load, by working set", X: r.axis, Y: chart.Axis{Log: true, Format: valueLabel("sec")},
		Series: seriesOf(s, axis.Name, r, medianOf),
		Rules: []chart.Tick{
			{Value: float64(m.L1), Label: "L1"},
			{Value: float64(m.L2), Label: "L2"},
			{Value: float64(m.L3), Label: "L3"},
		},
	})
}
