package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file turns a table with a column for each setting into one with a row for each.

var settingForm = regexp.MustCompile(`^\s*(?:(\d+)[ _-]?(\pL+)|(\pL+)\s*[ =_-]?\s*(\d+))\s*$`)

// settingColumns returns the setting of each column that has one, or nil unless several do.
// They are headed like "8 workers", or by bare numbers after a corner such as "Threads".
func settingColumns(header row) map[int]study.Choice {
	corner := ""
	for _, word := range benchtext.Words(header.cell(0)) {
		corner = cmp.Or(study.AxisWord(word), corner)
	}
	columns, previous := map[int]study.Choice{}, 0
	for i, heading := range header.cells {
		n, _ := strconv.Atoi(heading)
		if m := settingForm.FindStringSubmatch(bracketed.ReplaceAllString(heading, "")); m != nil && study.AxisWord(m[2]+m[3]) != "" {
			columns[i] = study.Choice{Axis: study.AxisWord(m[2] + m[3]), Value: m[1] + m[4]}
		} else if corner != "" && n > previous {
			columns[i], previous = study.Choice{Axis: corner, Value: heading}, n
		} else if isNumber(heading) {
			return nil
		}
	}
	if len(columns) < 2 {
		return nil
	}
	return columns
}

// pivot leaves a sheet as it is, unless its columns are settings.
func (s *sheet) pivot() {
	settings := settingColumns(s.header)
	if settings == nil {
		return
	}
	var across, others []int
	unit := ""
	for i, heading := range s.header.cells {
		if unit = cmp.Or(unit, bracketed.FindString(heading)); settings[i].Axis != "" {
			across = append(across, i)
		} else {
			others = append(others, i)
		}
	}
	axis := settings[across[0]].Axis
	isMeasure := func(r row) bool { return newColumn(0, r.cell(0)).direction() != "" }
	if slices.Equal(others, []int{0}) && slices.ContainsFunc(s.rows, isMeasure) {
		s.transpose(axis, across, settings)
		return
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
		for _, i := range across {
			rows = append(rows, long(r, settings[i].Value, r.cell(i)))
		}
	}
	if isNumber(s.header.cell(across[0])) && strings.Trim(s.header.cell(across[0]), "0123456789") == "" {
		s.header.cells[0] = "row" // the corner named the columns
	}
	s.header, s.rows, s.pivoted = long(s.header, axis, strings.TrimSpace("value "+unit)), rows, true
}

// transpose is for a sheet whose rows are what was measured.
func (s *sheet) transpose(axis string, across []int, settings map[int]study.Choice) {
	header, rows := row{s.header.line, []string{axis}}, make([]row, len(across))
	for j, i := range across {
		rows[j] = row{s.header.line, []string{settings[i].Value}}
	}
	for _, r := range s.rows {
		header.cells = append(header.cells, r.cell(0))
		for j, i := range across {
			rows[j].cells = append(rows[j].cells, r.cell(i))
		}
	}
	s.header, s.rows = header, rows
}
