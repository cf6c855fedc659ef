package ingest

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// readTable reads CSV, TSV or Markdown, with a row for each sample, for each setting, or for each run.
func readTable(name string, lines []string, opts Options) ([]*study.Record, error) {
	s, err := cutSheet(lines)
	if err != nil {
		return nil, err
	}
	transposed := isTransposedHeader(s.header)
	if transposed {
		s.unpivot()
	}
	l, err := s.layout(opts)
	if err != nil {
		return nil, err
	}
	t := &table{sheet: s, layout: l, name: name, marks: map[int]byte{}, points: map[string]int{}, studyAt: map[string]int{}}
	for _, c := range slices.Concat(l.axes, l.samples) {
		t.marks[c.index], err = s.decimalMark(c.index, opts.Decimal)
		if err != nil {
			return nil, err
		}
	}
	if transposed {
		t.others = nil // they belong to no one setting
	}
	if err := t.readOthersMarks(opts); err != nil {
		return nil, err
	}
	for _, r := range s.rows {
		if err := t.add(r); err != nil {
			return nil, err
		}
	}
	if len(t.studies) == 0 {
		return nil, errorAt(s.header.line, "no row below this header has a value for %q", l.samples[0].heading)
	}
	for _, st := range t.studies {
		arrange(st)
		st.Notes = t.notes()
		if isObservations(st) {
			st.Kind = study.Observations
			st.Notes = append(st.Notes, "The load is fractional and seldom repeats, so these are observations and not a sweep: there is no setting to choose.")
		}
	}
	t.studies[0].Warnings = skippedLines(t.skipped)
	return t.studies, nil
}

// A table turns a sheet's rows into studies.
type table struct {
	*sheet
	layout
	name    string
	marks   map[int]byte // the decimal mark of each column
	studies []*study.Record
	studyAt map[string]int // by workload
	points  map[string]int // by workload and setting
	above   row            // the latest row that was read
	skipped []int

	required []string // the metrics that requirements name
}

var (
	blank    = regexp.MustCompile(`(?i)^(|-+|–|—|n/?a|#n/a|null|none)$`)
	totalRow = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|mean|average|avg|median|min|max|geomean)\b`)
)

func (t *table) add(r row) error {
	if slices.EqualFunc(r.cells, t.header.cells, strings.EqualFold) {
		return nil
	}
	cells, numbers := r.filled()
	first := r.cells[slices.IndexFunc(r.cells, func(c string) bool { return c != "" })]
	if numbers == 0 && cells > 1 && t.axes[0].numeric && r.cell(t.axes[0].index) != "" && r.cell(t.samples[0].index) != "" {
		return errorAt(r.line, "this looks like the header of a second table; keep one table in a file")
	}
	if numbers == 0 && (cells == 1 || t.axes[0].numeric) || totalRow.MatchString(first) || strings.HasPrefix(first, "#") {
		t.skipped = append(t.skipped, r.line)
		return nil
	}
	if extra := r.cells[min(len(r.cells), len(t.header.cells)):]; strings.Join(extra, "") != "" {
		return errorAt(r.line, "this row has more cells than the header; put quotes around a number that holds the delimiter")
	}
	// A spreadsheet saves a merged cell once, and leaves it empty in the rows below.
	r.cells = append(r.cells, make([]string, max(0, len(t.header.cells)-len(r.cells)))...)
	for _, c := range slices.Concat(t.layout.splits, t.axes) {
		r.cells[c.index] = cmp.Or(r.cell(c.index), t.above.cell(c.index))
	}
	t.above = r

	var setting study.Setting
	for _, c := range t.axes {
		value, err := t.axisValue(r, c)
		if err != nil {
			return err
		}
		setting = append(setting, study.Choice{Axis: c.name(), Value: value})
	}
	if f := t.failure(r); f != nil {
		p := t.point(r, setting)
		p.Failure = cmp.Or(p.Failure, f)
		return nil
	}
	var values []float64
	for _, c := range t.samples {
		if blank.MatchString(r.cell(c.index)) {
			continue
		}
		v, err := t.sample(r, c)
		if err != nil {
			return err
		}
		values = append(values, v)
	}
	if len(values) == 0 {
		t.skipped = append(t.skipped, r.line)
		return nil
	}
	p := t.point(r, setting)
	for _, v := range values {
		p.Add(study.NewSample(t.metric.Unit, v))
	}
	readings, err := t.otherReadings(r)
	for _, reading := range readings { // once, however many repeats the row has
		p.Amend(reading)
	}
	return err
}

func unreadable(r row, c column) error {
	return errorAt(r.line, "cannot read %q as a number like the others under %q; mend it, or leave it empty",
		r.cell(c.index), c.heading)
}

func (t *table) point(r row, setting study.Setting) *study.Point {
	var by study.Setting
	for _, c := range t.layout.splits {
		by = append(by, study.Choice{Axis: c.name(), Value: r.cell(c.index)})
	}
	workload := by.Key()
	if _, ok := t.studyAt[workload]; !ok {
		st := newStudy(t.name, t.metric)
		for i, c := range t.layout.splits {
			if c.has(machineWords) {
				st.Machine.CPU = by[i].Value
			} else {
				st.By = append(st.By, by[i])
			}
		}
		t.studyAt[workload], t.studies = len(t.studies), append(t.studies, st)
	}
	st, key := t.studies[t.studyAt[workload]], workload+"\x01"+setting.Key()
	if _, ok := t.points[key]; !ok {
		t.points[key], st.Points = len(st.Points), append(st.Points, study.Point{Setting: setting})
	}
	return &st.Points[t.points[key]]
}

func (t *table) axisValue(r row, c column) (string, error) {
	cell := r.cell(c.index)
	q, isNumber := quantity.CutCell(cell)
	if cell == "" {
		return "", errorAt(r.line, "this row has no %s; fill it in", c.heading)
	} else if !isNumber {
		return cell, nil
	}
	v, ok := q.Value(t.marks[c.index])
	if !ok {
		return "", errorAt(r.line, "cannot read %q as a number like the others under %q", cell, c.heading)
	}
	if _, isUnit := quantity.Number("1" + q.Unit); !isUnit {
		q.Unit = "" // "8 workers" is 8
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + q.Unit, nil
}

func (t *table) sample(r row, c column) (float64, error) {
	cell := r.cell(c.index)
	q, ok := quantity.CutCell(cell)
	v, readable := q.Value(t.marks[c.index])
	if !ok || !readable {
		return 0, unreadable(r, c)
	}
	name := cmp.Or(q.Unit, headingUnit(c.heading))
	scale, isTime := seconds(name)
	multiple, isMultiple := quantity.Multiple(q.Unit)
	switch {
	case t.metric.Unit == study.Time.Unit && isTime:
		v *= scale
	case t.metric.Unit == study.Time.Unit:
		return 0, errorAt(r.line, "%q has no unit of time, though others under %q have; give it one", cell, c.heading)
	case isMultiple:
		v *= multiple
	case q.Unit != "" && !strings.EqualFold(q.Unit, t.samples[0].unit):
		from, fromScale := quantity.Decimal.Unprefix(q.Unit)
		to, toScale := quantity.Decimal.Unprefix(t.samples[0].unit)
		if from != to {
			return 0, errorAt(r.line, "%q is not in the unit of the others under %q; use one unit", cell, c.heading)
		}
		v *= fromScale / toScale
	}
	if !study.Usable(v) {
		return 0, errorAt(r.line, "%q under %q must be above zero; mend it, or leave it empty", cell, c.heading)
	}
	return v, nil
}

func (t *table) notes() []string {
	headings := func(columns []column) string {
		var names []string
		for _, c := range columns {
			names = append(names, strconv.Quote(c.heading))
		}
		return english.List(names)
	}
	note := fmt.Sprintf("Settings were read from %s, and samples from %s (%s is better).", headings(t.axes), headings(t.samples), t.metric.Better)
	if t.title != "" {
		return []string{t.title, note}
	}
	return []string{note}
}

// isObservations reports whether a study's load was watched and not set.
func isObservations(st *study.Record) bool {
	if len(st.Axes) != 1 || len(st.Points) < 12 {
		return false
	}
	fractional := 0
	for _, value := range st.Axes[0].Values {
		if n, err := strconv.ParseFloat(value, 64); err == nil && n*20 != math.Round(n*20) {
			fractional++
		}
	}
	return 2*fractional > len(st.Points)
}

// settingHeading reads a heading such as "8 workers" or "workers=8 (ms)".
func settingHeading(heading string) (c study.Choice, ok bool) {
	m := settingForm.FindStringSubmatch(bracketed.ReplaceAllString(heading, ""))
	if m == nil {
		return c, false
	}
	c = study.Choice{Axis: study.AxisWord(m[2] + m[3]), Value: m[1] + m[4]}
	return c, c.Axis != ""
}

var settingForm = regexp.MustCompile(`^\s*(?:(\d+)[ _-]?(\pL+)|(\pL+)\s*[ =_-]?\s*(\d+))\s*$`)

// isTransposedHeader reports whether a row names settings, with a column for each.
func isTransposedHeader(r row) bool {
	n := 0
	for _, cell := range r.cells {
		if _, ok := settingHeading(cell); ok {
			n++
		}
	}
	return n >= 2
}

// unpivot rewrites a sheet with a column for each setting as one with a row for each sample.
func (s *sheet) unpivot() {
	var others []int
	var axis, measured string
	for i, heading := range s.header.cells {
		if c, ok := settingHeading(heading); ok {
			axis, measured = c.Axis, cmp.Or(measured, bracketed.FindString(heading))
		} else {
			others = append(others, i)
		}
	}
	long := func(r row, value, sample string) row {
		out := row{line: r.line}
		for _, i := range others {
			out.cells = append(out.cells, r.cell(i))
		}
		out.cells = append(out.cells, value, sample)
		return out
	}
	var rows []row
	for _, r := range s.rows {
		for i, heading := range s.header.cells {
			if c, ok := settingHeading(heading); ok && r.cell(i) != heading {
				rows = append(rows, long(r, c.Value, r.cell(i)))
			}
		}
	}
	s.header, s.rows = long(s.header, axis, strings.TrimSpace("value "+measured)), rows
}
