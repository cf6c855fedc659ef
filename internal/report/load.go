package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file lays out a study of a server, and how any study's points stand to its requirements.

func requirementsOf(s *document.Study) []result.Requirement {
	if s.Verdict == nil {
		return nil
	}
	return s.Verdict.Requirements
}

// meetsCell says whether a point meets the requirements. Until that is shown, it says what the medians suggest.
func meetsCell(s *document.Study, p *result.Point) cell {
	switch {
	case requirementsOf(s) == nil || !p.Measured():
		return cell{}
	case p.Meets == result.Meets:
		return cell{Text: "yes", Tone: good}
	case p.Meets == result.Breaks:
		return cell{Text: "no", Tone: bad}
	case p.Fits():
		return cell{Text: "yes?", Tone: unsure}
	}
	return cell{Text: "no?", Tone: unsure}
}

// metricCell gives a point's median of a metric, in the tone of any requirement on it that it breaks.
func metricCell(s *document.Study, p *result.Point, name string) cell {
	m := p.Metrics.Find(name)
	if m == nil {
		return cell{}
	}
	c := cell{Text: quantity.Value(m.Median, m.Unit)}
	for _, r := range requirementsOf(s) {
		if r.Metric == name && slices.Contains(p.Breaks, r.Requirement.String()) {
			c.Tone = bad
		}
	}
	return c
}

// loadTable has a row for each setting at each of its loads.
func loadTable(s *document.Study) table {
	metrics := []column{
		{Name: study.Throughput.Unit}, {Name: "p50", spare: 4}, {Name: "p90", spare: 8},
		{Name: "p99"}, {Name: "p99.9", spare: 7}, {Name: study.Errors},
	}
	for _, r := range requirementsOf(s) {
		at := slices.IndexFunc(metrics, func(c column) bool { return c.Name == r.Metric })
		if at < 0 {
			at, metrics = len(metrics), append(metrics, column{Name: r.Metric})
		}
		metrics[at].spare = 0
	}
	metrics = slices.DeleteFunc(metrics, func(c column) bool { return c.Name == s.Metric.Unit })
	t := table{Labels: len(s.Axes), Columns: slices.Concat(
		labelColumns(s.Axes), []column{{Name: metricName(s.Metric)}, {Name: "±", spare: 2}}, metrics,
		[]column{{Name: "meets"}, {Name: "busy cores", spare: 3}, memoryColumn(s, 5), {Name: countHeading(s.Axes), spare: 6}},
	)}
	for i := range s.Points {
		p := &s.Points[i]
		c := cellsOf(s, p, 1)
		cells := append(labelCells(s.Axes, p.Setting), c.median, c.spread)
		for _, m := range metrics {
			cells = append(cells, metricCell(s, p, m.Name))
		}
		cells = append(cells, meetsCell(s, p), c.busy, c.memory, c.n)
		t.Rows = append(t.Rows, row{Marked: isSweetSpot(s, p), Cells: cells})
	}
	t.prune()
	return t
}

// loadNotes says what the requests failed of, and what the load took from the server.
func loadNotes(s *document.Study, m study.Machine) (notes []string) {
	var errors []study.ErrorCount
	var failing []string
	var heaviest study.LoadUsage
	for _, p := range s.Points {
		if p.Load == nil {
			continue
		}
		if p.Load.Errors != nil {
			errors, failing = study.AddErrors(errors, p.Load.Errors...), append(failing, p.Setting.String())
		}
		if p.Load.Busy > heaviest.Busy {
			heaviest = *p.Load
		}
	}
	if errors != nil {
		notes = append(notes, errorsNote(errors, failing))
	}
	if heaviest.Local {
		notes = append(notes, fmt.Sprintf("The load shared the machine's %s with the server, and kept up to %.1f busy. "+
			"That is not in the server's figures.", english.Plural(m.CPUs, "CPU"), max(0.1, heaviest.Busy)))
	}
	if len(s.Probes) > 0 {
		notes = append(notes, "Short probes chose the loads to race, and the confidence covers only those.")
	}
	return notes
}

func errorsNote(errors []study.ErrorCount, settings []string) string {
	const mostListed = 3
	where := english.List(settings)
	if len(settings) > mostListed {
		where = english.Plural(len(settings), "setting")
	}
	var kinds []string
	for _, e := range errors {
		kinds = append(kinds, fmt.Sprintf("%s (%s)", e.Kind, quantity.Count(float64(e.Count))))
	}
	return fmt.Sprintf("Requests failed at %s: %s.", cmp.Or(where, "this setting"), strings.Join(kinds, ", "))
}
