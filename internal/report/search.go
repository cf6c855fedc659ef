package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/report/chart"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file lays out a study of which only some settings were tried.

// tried returns a study's points, and then the settings that only its search ran.
func tried(s *document.Study) result.Points {
	points := slices.Clone(s.Points)
	for _, p := range s.Explored {
		if s.Points.Find(p.Setting) == nil {
			points = append(points, p)
		}
	}
	return points
}

// searchTables returns a map of what was tried, and then the finalists.
func searchTables(s *document.Study) []table {
	if len(s.Axes) < 2 {
		place := func(p result.Point) int { return slices.Index(s.Axes[0].Values, p.Setting.Get(s.Axes[0].Name)) }
		all := *s
		all.Points = tried(s)
		slices.SortStableFunc(all.Points, func(a, b result.Point) int { return place(a) - place(b) })
		return []table{pointTable(&all)}
	}
	tables := []table{newHeatMap(s).table()}
	if s.Paired {
		finalists := pointTable(s)
		finalists.Title = "The finalists, in fresh rounds"
		return append(tables, finalists)
	}
	const mostListed = 5
	best := *s
	asShown := func(a, b result.Point) int { return compareShown(s, &a, &b) }
	best.Points = slices.SortedStableFunc(slices.Values(s.Points), asShown)
	best.Points = best.Points[:min(len(best.Points), mostListed)]
	leaders := pointTable(&best)
	leaders.Title = "The best so far"
	return append(tables, leaders)
}

func searchFigures(s *document.Study) (figures []figure) {
	if len(s.Axes) > 1 {
		figures = append(figures, heatFigure(s))
	}
	commands := slices.ContainsFunc(s.Axes, func(a document.Axis) bool { return a.Name == study.Commands })
	if len(s.Axes) == 1 || len(s.Axes) == 2 && commands {
		runs, along := *s, s.Axes[0]
		runs.Points = s.Explored
		r := newRuler(along.Name, along.Values)
		figures = append(figures, lines(chart.Lines{
			Title: "The search's runs: " + metricName(s.Metric), Series: seriesOf(&runs, along.Name, r, medianOf),
			X: r.axis, Y: chart.Axis{Zero: true, Format: roundLabel(s.Metric.Format)},
		}))
	}
	return figures
}

// leastForMap is the fewest settings of a full grid that its curves do not show well enough.
const leastForMap = 16

// A heatMap lays two axes out. Where there are more, a cell has the best setting that was tried in it.
type heatMap struct {
	study        *document.Study
	down, across document.Axis
	cells        map[[2]string]*result.Point // by the value down, and then across
	best         float64                     // the cost that the others are set against
}

func newHeatMap(s *document.Study) heatMap {
	axes := slices.Clone(s.Axes)
	rank := func(a document.Axis) int {
		if s.Influence != nil && slices.Contains(s.Influence.Matter, a.Name) {
			return study.MaxSettings + len(a.Values)
		}
		return len(a.Values)
	}
	slices.SortStableFunc(axes, func(a, b document.Axis) int { return rank(b) - rank(a) })
	slices.SortStableFunc(axes[:2], func(a, b document.Axis) int { return breadth(b) - breadth(a) })
	m := heatMap{study: s, down: axes[0], across: axes[1], cells: map[[2]string]*result.Point{}}
	points := tried(s)
	slices.SortStableFunc(points, func(a, b result.Point) int { return compareShown(s, &a, &b) })
	for i := range points {
		p := &points[i]
		at := [2]string{p.Setting.Get(m.down.Name), p.Setting.Get(m.across.Name)}
		if m.cells[at] == nil && (p.N > 0 || p.SlowerThan > 0 || p.Failure != nil) {
			m.cells[at] = p
		}
		if cost := s.Metric.Cost(p.Median); p.Measured() && m.best == 0 { // the sweet spot, if there is one
			m.best = cost
		}
	}
	return m
}

// compareShown puts the sweet spot first, then the settings that fit from the best, and last those with no median.
func compareShown(s *document.Study, a, b *result.Point) int {
	rank := func(p *result.Point) int {
		return slices.Index([]bool{isSweetSpot(s, p), p.Measured() && p.Fits(), p.Measured(), p.SlowerThan > 0, true}, true)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(s.Metric.Cost(a.Median), s.Metric.Cost(b.Median)))
}

func (m heatMap) title() string {
	title := fmt.Sprintf("How many times behind the sweet spot, by %s and %s", m.down.Name, m.across.Name)
	if len(m.study.Axes) > 2 {
		title += ", at the best of the rest"
	}
	if len(m.cells) < len(m.down.Values)*len(m.across.Values) {
		title += "; a blank was not tried"
	}
	return title
}

// cell returns what is shown of a pair of values, in few characters. Its fill is its speed over the best.
func (m heatMap) cell(down, across string) cell {
	s, p := m.study, m.cells[[2]string{down, across}]
	behind := func(cost float64) string {
		if cost >= 9.95*m.best {
			return fmt.Sprintf("%.0f", cost/m.best)
		}
		return fmt.Sprintf("%.1f", cost/m.best)
	}
	switch {
	case p == nil:
		return cell{}
	case p.SlowerThan > 0 && p.Failure == nil:
		return cell{Text: ">" + behind(p.SlowerThan), Tone: faint}
	case !p.Measured():
		return cell{Text: "fail", Tone: bad}
	case !p.Fits():
		return cell{Text: "over", Tone: bad}
	}
	cost := s.Metric.Cost(p.Median)
	return cell{Text: behind(cost), Fill: m.best / cost, Marked: isSweetSpot(s, p)}
}

// table leaves out the rows and columns in which nothing was tried.
func (m heatMap) table() table {
	t := table{Title: m.title(), Labels: 1, Columns: labelColumns([]document.Axis{m.down}), Heat: true}
	for _, across := range m.across.Values {
		t.Columns = append(t.Columns, column{Group: m.across.Name, Name: across})
	}
	for _, down := range m.down.Values {
		cells := []cell{{Text: down}}
		for _, across := range m.across.Values {
			cells = append(cells, m.cell(down, across))
		}
		if slices.ContainsFunc(cells[1:], func(c cell) bool { return c.Text != "" }) {
			t.add(cells...)
		}
	}
	t.prune()
	return t
}

// heatFigure has the longer axis along its width.
func heatFigure(s *document.Study) figure {
	m := newHeatMap(s)
	h := chart.Heat{
		Title: Clean(m.title()),
		X:     newRuler(m.down.Name, m.down.Values).axis, Y: newRuler(m.across.Name, m.across.Values).axis,
	}
	for x, down := range m.down.Values {
		for y, across := range m.across.Values {
			if p := m.cells[[2]string{down, across}]; p != nil {
				c := m.cell(down, across)
				tile := chart.Tile{X: x, Y: y, Share: c.Fill, Barred: c.Tone == bad, Marked: c.Marked, Tip: tip(s, p)}
				h.Tiles = append(h.Tiles, tile)
			}
		}
	}
	return figure{Caption: h.Title, svg: h.SVG()}
}
