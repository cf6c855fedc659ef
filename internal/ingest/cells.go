package ingest

import (
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A row is a line of a table, cut into trimmed cells.
type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// filled counts the cells that are not empty, and those of them that are numbers.
func (r row) filled() (cells, numbers int) {
	for _, c := range r.cells {
		if c != "" {
			cells++
		}
		if _, ok := quantity.CutCell(c); ok {
			numbers++
		}
	}
	return cells, numbers
}

// A sheet is a table's header and rows.
type sheet struct {
	delimiter rune
	title     string
	header    row
	rows      []row
}

var (
	ruler    = regexp.MustCompile(`^[\s|:+=-]*[-=]{2,}[\s|:+=-]*$|^\s*\|[\s|:-]*-[\s|:-]*$|^\s*` + "```")
	wideGap  = regexp.MustCompile(`\s{2,}`)
	sepHint  = regexp.MustCompile(`(?i)^"?sep=."?\s*$`)
	spacings = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\ufeff", "", "−", "-")
)

// cutSheet finds the delimiter under which the most rows hold numbers and fit their header.
func cutSheet(lines []string) (*sheet, error) {
	var best *sheet
	most := 0
	for _, delimiter := range []rune{'|', '\t', ';', ',', ' '} {
		s := findHeader(cutRows(lines, delimiter))
		if s == nil {
			continue
		}
		s.delimiter = delimiter
		fitting := 0
		for _, r := range s.rows {
			if cells, numbers := r.filled(); cells >= 2 && numbers > 0 {
				fitting++
			}
		}
		if fitting > most {
			best, most = s, fitting
		}
	}
	if best == nil {
		return nil, errors.New("found no results: expected the output of go test -bench, hyperfine's JSON, " +
			"or a table with a header row and numbers below it")
	}
	return best, nil
}

func cutRows(lines []string, delimiter rune) []row {
	var rows []row
	for i := 0; i < len(lines); i++ {
		r, line := row{line: i + 1}, spacings.Replace(lines[i])
		if ruler.MatchString(line) || sepHint.MatchString(line) {
			continue
		}
		switch delimiter {
		case '|':
			r.cells = strings.Split(strings.TrimPrefix(strings.TrimSpace(strings.ReplaceAll(line, `\|`, "¦")), "|"), "|")
		case ' ':
			r.cells = wideGap.Split(strings.TrimSpace(line), -1)
			if len(r.cells) == 1 && len(strings.Fields(line)) == 2 {
				r.cells = strings.Fields(line)
			}
		default:
			// A quoted cell may hold a line break.
			if strings.Count(line, `"`)%2 == 1 && i+1 < len(lines) && strings.Count(lines[i+1], `"`)%2 == 1 {
				i++
				line += " " + spacings.Replace(lines[i])
			}
			r.cells = cutCSV(line, delimiter)
		}
		for j, c := range r.cells {
			r.cells[j] = strings.TrimSpace(strings.Trim(strings.TrimSpace(c), "*`'\"="))
		}
		if cells, _ := r.filled(); cells > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

func cutCSV(line string, delimiter rune) []string {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(delimiter))
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(line, " ")))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, true, delimiter != '\t'
	cells, _ := reader.Read() // lazy quotes leave nothing to fail on
	return cells
}

// findHeader takes as the header the row of words that is followed by the longest run of rows with numbers.
func findHeader(rows []row) *sheet {
	best, longest := -1, 0
	for i, r := range rows {
		if cells, numbers := r.filled(); cells < 2 || numbers > 0 && !isTransposedHeader(r) {
			continue
		}
		n := slices.IndexFunc(rows[i+1:], func(r row) bool {
			cells, numbers := r.filled()
			return numbers == 0 && cells > 1 || isTransposedHeader(r)
		})
		if n < 0 {
			n = len(rows) - i - 1
		}
		// A header that comes again, as on each page, does not displace the first.
		if n > longest && (best < 0 || !slices.Equal(r.cells, rows[best].cells) && (longest < 2 || len(r.cells) != len(rows[best].cells))) {
			best, longest = i, n
		}
	}
	if best < 0 {
		return nil
	}
	s := &sheet{header: rows[best], rows: rows[best+1:]}
	if best+2 < len(rows) && isUnitsRow(rows[best+1]) {
		best++
	}
	if best > 0 && isUnitsRow(rows[best]) {
		s.rows = rows[best+1:]
		s.header = rows[best-1]
		for i := range s.header.cells {
			if name := strings.Trim(rows[best].cell(i), "()[]"); !blank.MatchString(name) {
				s.header.cells[i] += " (" + name + ")"
			}
		}
	}
	if cells, _ := rows[0].filled(); best > 0 && cells == 1 {
		s.title = strings.TrimLeft(strings.Join(rows[0].cells, ""), "# ")
	}
	return s
}

// isUnitsRow reports whether a row only gives the units of the headings above it.
func isUnitsRow(r row) bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		name := strings.Trim(cell, "()[]")
		_, isUnit := study.DirectionOf(name)
		return !isUnit && !blank.MatchString(name) && name != "#" && name != "%" && name != "count"
	})
}
