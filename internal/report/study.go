package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

func studySection(r *document.Report, s *document.Study) section {
	sec := section{
		Title: s.Title(), Subtitle: subtitle(r, s), Limit: s.Limit, Failures: failures(s),
		Warnings: s.Warnings, Notes: s.Notes,
		charts: func() []figure { return studyFigures(s, r.Machines[s.Machine]) },
	}
	switch {
	case s.Kind == study.Observations:
		sec.Answer = "No scaling law fits these observations."
		if s.Fit != nil {
			sec.Answer = s.Fit.Summary
		}
		return sec
	case len(s.Axes) > 1:
		sec.Tables = []table{gridTable(s)}
	default:
		sec.Tables = []table{pointTable(s)}
	}
	if t, same := extrasTable(s); len(t.Columns) > t.Labels {
		sec.Tables = append(sec.Tables, t)
	} else if same != "" {
		sec.Notes = append([]string{"At every setting: " + same + "."}, sec.Notes...)
	}
	if v := s.Verdict; v != nil {
		sec.Answer = v.Summary
		switch {
		case v.SweetSpot == nil:
			sec.Tone, sec.Gist = bad, "no answer"
		case v.Confident:
			sec.Tone, sec.Gist = good, v.SweetSpot.String()
		case len(s.Points) > 1:
			sec.Tone, sec.Gist = unsure, "perhaps "+v.SweetSpot.String()
		}
		for _, a := range s.Axes {
			if a.Summary != "" {
				sec.Remarks = append(sec.Remarks, a.Summary)
			}
		}
		sec.Remarks = append(sec.Remarks, v.Remarks...)
	}
	if s.Fit != nil {
		sec.Notes = append([]string{s.Fit.Summary}, sec.Notes...)
	}
	return sec
}

func subtitle(r *document.Report, s *document.Study) string {
	samples := 0
	for _, p := range s.Points {
		samples += p.N
	}
	parts := []string{english.Plural(samples, "sample")}
	if s.Rounds > 0 {
		parts[0] += " in " + english.Plural(s.Rounds, "round")
	}
	if len(s.Fixed) > 0 && (len(s.Points) != 1 || len(s.Points[0].Setting) == 0) {
		parts = append(parts, "at "+s.Fixed.String())
	}
	if v := s.Verdict; v != nil && v.Shape != "" {
		parts = append(parts, "shape: "+string(v.Shape))
	}
	if s.Verdict != nil && s.Verdict.Stopped == study.Interrupted {
		parts = append(parts, "interrupted")
	}
	if len(r.Machines) > 1 {
		parts = append(parts, "on "+machineName(r, s.Machine))
	}
	return strings.Join(parts, ", ")
}

func machineName(r *document.Report, i int) string {
	m := r.Machines[i]
	if m.CPU == "" || slices.ContainsFunc(r.Machines, func(o study.Machine) bool { return o != m && o.CPU == m.CPU }) {
		return fmt.Sprintf("machine %d", i+1)
	}
	return m.CPU
}

// failures lists the settings that failed, those with the same reason together.
func failures(s *document.Study) []failure {
	var list []failure
	var settings [][]string
	for _, p := range s.Points {
		if p.Failure == nil {
			continue
		}
		i := slices.IndexFunc(list, func(f failure) bool { return f.Failure == *p.Failure })
		if i < 0 {
			i, list, settings = len(list), append(list, failure{Failure: *p.Failure}), append(settings, nil)
		}
		settings[i] = append(settings[i], cmp.Or(p.Setting.String(), s.Name))
		list[i].Settings = english.List(settings[i])
	}
	return list
}

// Heading introduces a failure.
func (f failure) Heading() string {
	if f.Unavailable {
		return "Not measured: " + f.Settings + ": " + f.Reason
	}
	return "Failed: " + f.Settings + ": " + f.Reason
}

func metricName(m study.Metric) string {
	if quantity.IsTime(m.Unit) {
		return "time"
	}
	return m.Unit
}

func isSweetSpot(s *document.Study, p *result.Point) bool {
	return s.Verdict != nil && s.Verdict.SweetSpot != nil && len(s.Points) > 1 && p.Setting.Equal(s.Verdict.SweetSpot)
}

func topSpeedup(s *document.Study) float64 {
	top := 0.0
	for _, p := range s.Points {
		top = max(top, p.Speedup)
	}
	return top
}

// spread formats an interval as its larger distance from the value.
func spread(value float64, ci *result.Interval) string {
	if ci == nil || value == 0 {
		return ""
	}
	return quantity.Percent(max(value-ci[0], ci[1]-value) / value)
}

func span(ci *result.Interval, format func(float64) string) string {
	if ci == nil {
		return ""
	}
	return format(ci[0]) + "–" + format(ci[1])
}

// pointCells holds a point's figures as text. Those that it lacks are empty.
type pointCells struct{ median, spread, speedup, speedupCI, bar, efficiency, busy, memory, n cell }

func cellsOf(s *document.Study, p *result.Point, top float64) pointCells {
	var c pointCells
	switch {
	case p == nil:
		return c
	case p.Failure != nil && p.Failure.Unavailable, p.Failure == nil && p.N == 0:
		c.median = cell{Text: "not run", Tone: faint}
		return c
	case p.Failure != nil:
		c.median = cell{Text: "failed", Tone: bad}
		return c
	}
	c.median.Text, c.spread, c.n.Text = quantity.Value(p.Median, s.Metric.Unit), cell{Text: spread(p.Median, p.CI), Tone: faint}, fmt.Sprint(p.N)
	if p.Speedup > 0 && len(s.Points) > 1 {
		c.speedup, c.bar.Fill = cell{Text: quantity.Ratio(p.Speedup), Fill: p.Speedup / top}, p.Speedup/top
		if ci := p.SpeedupCI; ci != nil && ci[0] != ci[1] {
			c.speedupCI = cell{Text: span(ci, func(r float64) string { return strings.TrimSuffix(quantity.Ratio(r), "×") }), Tone: faint}
		}
	}
	if p.Efficiency > 0 {
		c.efficiency.Text = quantity.Percent(p.Efficiency)
	}
	if p.BusyCores != nil {
		c.busy.Text = fmt.Sprintf("%.1f", *p.BusyCores)
	}
	if p.PeakRSS > 0 {
		c.memory.Text = quantity.Bytes(float64(p.PeakRSS))
	}
	if p.OverMemory {
		c.memory = cell{Text: "over: " + c.memory.Text, Tone: bad}
	}
	return c
}

func labelColumns(axes []document.Axis) []column {
	var columns []column
	for _, a := range axes {
		_, numeric := quantity.Number(a.Values[len(a.Values)-1])
		columns = append(columns, column{Name: a.Name, Left: !numeric})
	}
	return columns
}

func labelCells(axes []document.Axis, s study.Setting) []cell {
	var cells []cell
	for _, a := range axes {
		cells = append(cells, cell{Text: s.Get(a.Name)})
	}
	return cells
}

func pointTable(s *document.Study) table {
	t := table{Labels: len(s.Axes), Columns: append(labelColumns(s.Axes),
		column{Name: metricName(s.Metric)}, column{Name: "±", spare: 1}, column{Name: "speedup"}, column{Bar: true, spare: 4},
		column{Name: "interval", spare: 6}, column{Name: "efficiency", spare: 5}, column{Name: "busy cores", spare: 2},
		column{Name: "memory", spare: 3}, column{Name: "n", spare: 7})}
	top := topSpeedup(s)
	for i := range s.Points {
		p := &s.Points[i]
		c := cellsOf(s, p, top)
		t.Rows = append(t.Rows, row{Marked: isSweetSpot(s, p), Cells: append(labelCells(s.Axes, p.Setting),
			c.median, c.spread, c.speedup, c.bar, c.speedupCI, c.efficiency, c.busy, c.memory, c.n)})
	}
	t.prune()
	return t
}

// gridAxes returns the axis that runs across a grid, which is the shortest, and those that run down.
func gridAxes(s *document.Study) (across document.Axis, down []document.Axis) {
	across = slices.MinFunc(s.Axes, func(a, b document.Axis) int { return len(a.Values) - len(b.Values) })
	return across, slices.DeleteFunc(slices.Clone(s.Axes), func(a document.Axis) bool { return a.Name == across.Name })
}

func gridTable(s *document.Study) table {
	across, down := gridAxes(s)
	t := table{Labels: len(down), Columns: labelColumns(down), Heat: true}
	for _, value := range across.Values {
		group := study.Setting{{Axis: across.Name, Value: value}}.String()
		t.Columns = append(t.Columns, column{Group: group, Name: metricName(s.Metric), spare: 1}, column{Group: group, Name: "±", spare: 3},
			column{Group: group, Name: "speedup"}, column{Group: group, Name: "busy", spare: 2}, column{Group: group, Name: "memory", spare: 4})
	}
	const perGroup = 5
	top := topSpeedup(s)
	rows := map[string]int{}
	for i := range s.Points {
		p := &s.Points[i]
		key := p.Setting.Without(across.Name).Key()
		if _, ok := rows[key]; !ok {
			rows[key] = len(t.Rows)
			t.add(append(labelCells(down, p.Setting), make([]cell, perGroup*len(across.Values))...)...)
		}
		c := cellsOf(s, p, top)
		if !p.Measured() {
			c.speedup, c.median = c.median, cell{}
		} else if p.OverMemory {
			c.speedup.Text, c.speedup.Tone = "over "+c.speedup.Text, bad
		}
		c.speedup.Marked = isSweetSpot(s, p)
		at := len(down) + perGroup*max(0, slices.Index(across.Values, p.Setting.Get(across.Name)))
		copy(t.Rows[rows[key]].Cells[at:], []cell{c.median, c.spread, c.speedup, c.busy, c.memory})
	}
	slices.SortStableFunc(t.Rows, func(a, b row) int {
		for i, axis := range down {
			if d := slices.Index(axis.Values, a.Cells[i].Text) - slices.Index(axis.Values, b.Cells[i].Text); d != 0 {
				return d
			}
		}
		return 0
	})
	t.prune()
	return t
}

// extrasTable returns the secondary figures, or if none of them varies a phrase that gives them.
func extrasTable(s *document.Study) (t table, same string) {
	t = table{Labels: len(s.Axes), Columns: labelColumns(s.Axes)}
	var units []string
	for _, p := range s.Points {
		for _, e := range p.Extras {
			if !slices.Contains(units, e.Unit) {
				units, t.Columns = append(units, e.Unit), append(t.Columns, column{Name: e.Unit})
			}
		}
	}
	varies := false
	for _, p := range s.Points {
		if !p.Measured() {
			continue
		}
		cells := make([]cell, len(units))
		for _, e := range p.Extras {
			cells[slices.Index(units, e.Unit)].Text = quantity.Count(math.Round(e.Median*1e6) / 1e6)
			if quantity.IsTime(e.Unit) {
				cells[slices.Index(units, e.Unit)].Text = quantity.Duration(e.Median)
			}
		}
		t.add(append(labelCells(s.Axes, p.Setting), cells...)...)
		varies = varies || !slices.Equal(cells, t.Rows[0].Cells[t.Labels:])
	}
	if varies || len(t.Rows) == 0 {
		return t, ""
	}
	for i, name := range units {
		units[i] = t.Rows[0].Cells[t.Labels+i].Text + " " + name
	}
	return table{}, english.List(units)
}

// machineSections sets the machines side by side, for each study that ran on several.
func machineSections(r *document.Report) []section {
	var sections []section
	var order []string
	groups := map[string][]*document.Study{}
	for i := range r.Studies {
		s := &r.Studies[i]
		other := !slices.ContainsFunc(groups[s.Title()], func(o *document.Study) bool { return o.Machine == s.Machine })
		if s.Revision == "" && s.Verdict != nil && other {
			if groups[s.Title()] = append(groups[s.Title()], s); len(groups[s.Title()]) == 2 {
				order = append(order, s.Title())
			}
		}
	}
	for _, name := range order {
		group := groups[name]
		t := table{Labels: 1, Columns: []column{{Name: "setting", Left: true}}, Heat: true}
		for _, s := range group {
			machine := machineName(r, s.Machine)
			t.Columns = append(t.Columns, column{Group: machine, Name: metricName(s.Metric), spare: 1}, column{Group: machine, Name: "speedup"})
		}
		for g, s := range group {
			for i := range s.Points {
				p := &s.Points[i]
				at := slices.IndexFunc(t.Rows, func(r row) bool { return r.Cells[0].Text == p.Setting.String() })
				if at < 0 {
					at = len(t.Rows)
					t.add(append([]cell{{Text: p.Setting.String()}}, make([]cell, 2*len(group))...)...)
				}
				c := cellsOf(s, p, topSpeedup(s))
				c.speedup.Marked = isSweetSpot(s, p)
				copy(t.Rows[at].Cells[1+2*g:], []cell{c.median, c.speedup})
			}
		}
		sections = append(sections, section{
			Title: name + " on each machine", Major: true, Tables: []table{t},
			charts: func() []figure { return machineFigures(r, group) },
		})
	}
	return sections
}
