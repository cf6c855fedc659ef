package ingest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A quantity is a cell's digits, with their separators, and its unit.
type quantity struct{ digits, unit string }

var (
	quantityForm = regexp.MustCompile(`^[~≈]?\s*([-+]?(?:\d|[.,]\d)(?:[\d.,]|[ '’_]\d{3})*(?:[eE][-+]?\d+)?)\s*([\pL%×][\pL/]*)?(?:\s*±.*)?$`)
	groupedBy    = map[byte]*regexp.Regexp{
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}$`),
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+$`),
	}
	plainGroups = strings.NewReplacer(" ", "", "'", "", "’", "", "_", "")
)

// The forms of a time in several units: 2:05.5 and 1:02:05, or 2m5.5s.
var (
	clockForm    = regexp.MustCompile(`^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$`)
	compoundForm = regexp.MustCompile(`^(\d+[hm] ?)+[\d.,]+[ms]$`)
)

func splitQuantity(cell string) (quantity, bool) {
	if strings.Contains(cell, ":") {
		cell = clockForm.ReplaceAllString(cell, "0${1}h${2}m${3}s")
	}
	if compoundForm.MatchString(cell) {
		d, err := time.ParseDuration(strings.NewReplacer(" ", "", ",", ".").Replace(cell))
		return quantity{strconv.FormatInt(d.Nanoseconds(), 10), "ns"}, err == nil
	}
	m := quantityForm.FindStringSubmatch(cell)
	if m == nil {
		return quantity{}, false
	}
	return quantity{m[1], m[2]}, true
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// mark returns the decimal mark that q must have been written with, or 0. It is
// ambiguous if its one separator could be either, as in 1,234.
func (q quantity) mark() (mark byte, ambiguous bool) {
	last := strings.LastIndexAny(q.digits, ".,")
	if last < 0 {
		return 0, false
	}
	mark = q.digits[last]
	switch {
	case !groupedBy[mark].MatchString(q.digits):
		return mark, false
	case strings.Count(q.digits, string(mark)) > 1:
		return otherMark(mark), false
	}
	return mark, true
}

// value reads q with the given decimal mark.
func (q quantity) value(mark byte) (float64, bool) {
	whole, fraction, _ := strings.Cut(plainGroups.Replace(q.digits), string(mark))
	if group := otherMark(mark); groupedBy[group].MatchString(whole) {
		whole = strings.ReplaceAll(whole, string(group), "")
	} else if strings.IndexByte(whole, group) >= 0 {
		return 0, false
	}
	if fraction != "" {
		whole += "." + fraction
	}
	v, err := strconv.ParseFloat(whole, 64)
	return v, err == nil
}

// decimalMark decides how a column's numbers are written: by those that can be
// read one way only, in it or else in the whole sheet, or else by the delimiter.
func (s *sheet) decimalMark(column int, given byte) (byte, error) {
	if given != 0 {
		return given, nil
	}
	var own, others byte
	var open *row // the first with an ambiguous number in this column
	var openMark byte
	mixed, bare := false, false
	for i, r := range s.rows {
		for c, cell := range r.cells {
			q, ok := splitQuantity(cell)
			mark, ambiguous := q.mark()
			switch {
			case !ok:
			case c != column && mark != 0 && !ambiguous:
				mixed, others = mixed || others != 0 && others != mark, mark
			case c != column:
			case mark == 0:
				bare = true
			case ambiguous && open == nil:
				open, openMark = &s.rows[i], mark
			case !ambiguous && own == 0:
				own = mark
			}
		}
	}
	switch {
	case own != 0:
		return own, nil
	case open == nil:
		return '.', nil
	case others != 0 && !mixed:
		return others, nil
	case s.delimiter == ';' && openMark == ',' && !bare:
		return ',', nil
	case openMark == '.' && s.delimiter != ';', openMark == ',' && (s.delimiter == ',' || s.delimiter == '|'):
		return '.', nil
	}
	return 0, &lineError{open.line, fmt.Errorf("%q could have a decimal mark or a thousands separator; "+
		"say which mark is decimal with -decimal comma or -decimal point", open.cell(column))}
}
