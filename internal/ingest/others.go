package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file keeps a table's other columns of numbers, as metrics that a requirement can name.

// series returns the name and the unit under which a column is kept.
func (c column) series() study.Series {
	s := study.Series{Name: c.name(), In: c.unit}
	if _, isMultiple := quantity.Multiple(c.unit); isMultiple {
		s.In = "" // the k of 12.5k is part of the number
	}
	if strings.Contains(c.heading, "%") && !percentileName.MatchString(c.heading) {
		s.In = cmp.Or(s.In, quantity.Percentage)
	}
	return s
}

// percentileName matches a heading such as "99%" or "99.9% latency", whose cells are no percentages.
var percentileName = regexp.MustCompile(`\d\s*%`)

// isRequired reports whether one of the names means the column.
func (c column) isRequired(names []string) bool {
	return slices.ContainsFunc(names, c.series().AnswersTo)
}

// otherReadings returns what a row has in the other columns.
// A cell that is no number gives no reading. Where that would decide a requirement, it is an error.
func (t *table) otherReadings(r row) (readings []study.Reading, _ error) {
	for _, c := range t.others {
		s, cell := c.series(), r.cell(c.index)
		q, isNumber := quantity.CutCell(cell)
		v, readable := q.Value(t.marks[c.index])
		scale, fits := 1.0, true
		if q.Unit != "" && q.Unit != c.unit || s.In == "" && q.Unit != "" {
			scale, fits = quantity.Convert("1"+q.Unit, s.ValueUnit())
		}
		if isNumber && readable && fits && finite(v*scale) {
			readings = append(readings, study.Reading{Name: s.Name, Value: v * scale, In: s.In})
		} else if c.isRequired(t.required) && !blank.MatchString(cell) {
			return nil, unreadable(r, c)
		}
	}
	return readings, nil
}

// readOthersMarks finds the decimal marks of the other columns. One that could
// be read two ways is left out, unless it is required, which makes that an error.
func (t *table) readOthersMarks(opts Options) error {
	var clear []column
	for _, c := range t.others {
		mark, err := t.decimalMark(c.index, opts.Decimal)
		if err != nil && c.isRequired(opts.Required) {
			return err
		}
		if err == nil {
			t.marks[c.index], clear = mark, append(clear, c)
		}
	}
	t.others, t.required = clear, opts.Required
	return nil
}
