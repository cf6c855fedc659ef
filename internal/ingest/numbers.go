package ingest

import (
	"fmt"

	"github.com/sweetspot/sweetspot/internal/quantity"
)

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
			q, ok := quantity.CutCell(cell)
			mark, ambiguous := q.Mark()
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
