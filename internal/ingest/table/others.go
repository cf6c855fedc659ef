package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/reading"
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

// addOthers gives a point's latest sample what a row has in the other columns.
// A cell that is no number gives no reading. Where that would decide a requirement, it is an error.
func (b *builder) addOthers(p *study.Point, r row, m measure) error {
	for i, c := range b.others {
		if c.index == m.samples[0].index && !c.isRequired(b.required) {
			continue
		}
		s, cell := b.otherSeries[i], r.cell(c.index)
		q, isNumber := cutCell(cell)
		v, readable := q.Value(b.marks[c.index])
		scale, fits := 1.0, true
		if q.Unit != "" && q.Unit != c.unit || s.In == "" && q.Unit != "" {
			scale, fits = quantity.Convert("1"+q.Unit, s.ValueUnit())
		}
		if isNumber && readable && fits && reading.Finite(v*scale) {
			p.Amend(study.Reading{Name: s.Name, Value: v * scale, In: s.In})
		} else if c.isRequired(b.required) && !isBlank(cell) {
			return unreadable(r, c)
		}
	}
	return nil
}
