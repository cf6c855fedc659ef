package report

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// experimentSections returns an experiment's heading, its sweeps, and then what it found.
func experimentSections(r *document.Report, e result.Experiment) []section {
	sections := []section{{Title: e.Name + ": " + e.Question, Major: true}}
	end := section{Advice: e.Advice}
	if e.Error != "" {
		end.Failures = []failure{{Settings: e.Name, Failure: study.Failure{Reason: e.Error}, dropped: true}}
	}
	var curves []*document.Study
	for i := range r.Studies {
		switch s := &r.Studies[i]; {
		case s.Experiment != e.Name:
		case s.Kind != study.Costs:
			sections = append(sections, studySection(r, s))
		default:
			end.Warnings, end.Notes = append(end.Warnings, s.Warnings...), append(end.Notes, s.Notes...)
			faults := slices.DeleteFunc(failures(s), func(f failure) bool { return f.Unavailable })
			end.Failures = append(end.Failures, faults...)
			if len(s.Axes) == 1 && isScale(s.Axes[0]) {
				curves = append(curves, s)
			}
		}
	}
	costs := slices.DeleteFunc(slices.Clone(r.Costs), func(c result.Cost) bool { return c.Experiment != e.Name })
	for _, name := range []string{"sec", "bytes"} {
		if t := costTable(costs, name); len(t.Rows) > 0 {
			end.Tables = append(end.Tables, t)
		}
	}
	if len(costs) > 0 {
		end.Notes = slices.Concat([]string{costLegend}, costNotes(costs), end.Notes)
	}
	for _, f := range e.Findings {
		end.Tables = append(end.Tables, findingTable(f))
	}
	end.Claims = slices.DeleteFunc(slices.Clone(r.Claims), func(c document.Claim) bool { return c.Experiment != e.Name })
	end.charts = func() []figure {
		figures := ladderFigures(costs)
		for _, s := range curves {
			figures = append(figures, cacheFigure(s, r.Machines[s.Machine]))
		}
		return figures
	}
	return append(sections, end)
}

const costLegend = "Multiples are of a goroutine switch. Quoted figures are from other machines."

// costNotes says why rungs are unavailable, and what the others include.
func costNotes(costs []result.Cost) []string {
	var texts []string
	names := map[string][]string{}
	for _, c := range costs {
		text := c.Note
		if c.Unavailable != "" {
			text = "unavailable: " + c.Unavailable
		}
		if text == "" {
			continue
		}
		names[text] = append(names[text], c.Name)
		if len(names[text]) == 1 {
			texts = append(texts, text)
		}
	}
	for i, text := range texts {
		texts[i] = english.List(names[text]) + ": " + text + "."
	}
	return texts
}

func costTable(costs []result.Cost, unitName string) table {
	t := table{Labels: 1, Columns: []column{{Name: "cost", Left: true}, {Name: "here"}, {Name: "±"},
		{Name: "multiple"}, {Name: "log scale", Bar: true}, {Name: "quoted", Left: true}}}
	costs = slices.DeleteFunc(slices.Clone(costs), func(c result.Cost) bool { return c.Unit != unitName })
	low, high := math.Inf(1), 0.0
	for _, c := range costs {
		if c.Value > 0 {
			low, high = min(low, c.Value/2), max(high, c.Value)
		}
	}
	for _, c := range costs {
		cells := []cell{{Text: c.Name}, {Text: "n/a", Tone: faint}, {}, {}, {}, {Text: c.Quoted, Tone: faint}}
		if c.Value > 0 {
			cells[1], cells[2] = cell{Text: quantity.Value(c.Value, c.Unit)}, cell{Text: spread(c.Value, c.CI), Tone: faint}
			cells[4].Fill = math.Log(c.Value/low) / math.Log(high/low)
		}
		if c.Multiple > 0 {
			cells[3].Text = quantity.Ratio(c.Multiple)
		}
		t.add(cells...)
	}
	t.prune()
	return t
}

func findingTable(f result.Finding) table {
	t := table{Title: f.Title, Labels: 1, Columns: []column{{Name: f.Label, Left: true}}}
	for _, c := range f.Columns {
		t.Columns = append(t.Columns, column{Name: c.Name}, column{Name: "±", spare: 1})
	}
	for _, r := range f.Rows {
		cells := append([]cell{{Text: r.Label}}, make([]cell, 2*len(f.Columns))...)
		for i, fig := range r.Figures[:min(len(r.Figures), len(f.Columns))] {
			if fig == nil {
				continue
			}
			text := quantity.Value(fig.Value, f.Columns[i].Unit)
			switch f.Columns[i].Unit {
			case result.Ratio:
				text = quantity.Ratio(fig.Value)
			case result.Share:
				text = quantity.Percent(fig.Value)
			}
			cells[1+2*i], cells[2+2*i] = cell{Text: text}, cell{Text: spread(fig.Value, fig.CI), Tone: faint}
		}
		t.add(cells...)
	}
	t.prune()
	return t
}

// claimDetail gives a claim's figures, its criterion, and what others quote.
func claimDetail(c document.Claim) string {
	text := c.Measured
	if c.Outcome != result.Unmeasurable {
		text += "; needs " + c.Criterion
	}
	if c.Quoted != "" {
		text += "; quoted " + c.Quoted
	}
	return text
}
