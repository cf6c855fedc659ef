package table

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// This file is the first stage: it finds the tables in text that is not Markdown.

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

// filled counts the cells that are not empty.
func (r row) filled() (cells int) {
	for _, c := range r.cells {
		if c != "" {
			cells++
		}
	}
	return cells
}

func isNumber(cell string) bool {
	_, ok := cutCell(cell)
	return ok
}

func (r row) hasNumber() bool { return slices.ContainsFunc(r.cells, isNumber) }

// A sheet is one table.
type sheet struct {
	delimiter rune
	title     string // the heading or the line above it
	caption   string // in Markdown, the paragraph above it
	header    row
	rows      []row
	skipped   []int // lines among its rows that hold none
	pivoted   bool  // its settings were columns, so its other numbers belong to no one setting
}

var (
	ruler    = regexp.MustCompile(`^[\s|:+=─┼├┤┬┴┌┐└┘═-]*[-=─═]{2,}[\s|:+=─┼├┤┬┴┌┐└┘═-]*$|^\s*\|[\s|:-]*-[\s|:-]*$|^\s*` + "```" + `|(?i)^"?sep=."?\s*$`)
	wideGap  = regexp.MustCompile(`\s{2,}|\t`)
	spacings = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\ufeff", "", "−", "-", "│", "|", "┃", "|")
)

// Rows may also be cut at wide gaps, or at any.
const gaps, spaces = ' ', 0

// findInText returns the tables under the delimiter that makes the most rows fit their header. The first line has the given number.
func findInText(text string, firstLine int, title string) []*sheet {
	const sampled = 256 << 10 // bytes, by which the delimiter is chosen
	text = spacings.Replace(text)
	head, best, most := text[:min(len(text), sampled)], rune(-1), 0
	for _, delimiter := range []rune{'|', '\t', ';', ',', gaps, spaces} {
		fitting := 0
		for _, s := range divide(cutRows(head, delimiter, firstLine), delimiter, title) {
			for _, r := range s.rows {
				if aligned := delimiter != gaps && delimiter != spaces || len(r.cells) == len(s.header.cells); aligned {
					fitting++
				}
			}
		}
		// Words cut at every space fit by chance, so those must do far better.
		if fitting > most && (delimiter != spaces || fitting > 2*most) {
			best, most = delimiter, fitting
		}
	}
	if most == 0 {
		return nil
	}
	return divide(cutRows(text, best, firstLine), best, title)
}

func cutRows(text string, delimiter rune, firstLine int) []row {
	rows := make([]row, 0, strings.Count(text, "\n")+1)
	for at := firstLine; text != ""; at++ {
		r := row{line: at}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if mayRule := strings.ContainsAny(line, "-=`─═"); line == "" || mayRule && ruler.MatchString(line) {
			continue
		}
		// A quoted cell may hold a line break.
		if strings.Count(line, `"`)%2 == 1 {
			if next, rest, _ := strings.Cut(text, "\n"); strings.Count(next, `"`)%2 == 1 {
				line, text, at = line+" "+next, rest, at+1
			}
		}
		r.cells = cutLine(line, delimiter)
		for j, c := range r.cells {
			r.cells[j] = tidy(c)
		}
		if r.filled() > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

func tidy(cell string) string {
	if alphanumeric := func(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }; cell == "" ||
		alphanumeric(cell[0]) && alphanumeric(cell[len(cell)-1]) {
		return cell
	}
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), "*`'\"="))
}

func cutLine(line string, delimiter rune) []string {
	switch {
	case delimiter == '|':
		line = strings.TrimSpace(strings.ReplaceAll(line, `\|`, "¦"))
		return strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	case delimiter == gaps:
		return wideGap.Split(strings.TrimLeft(strings.TrimSpace(line), "# "), -1)
	case delimiter == spaces:
		return strings.Fields(strings.TrimLeft(line, "# "))
	case !strings.Contains(line, `"`):
		return strings.Split(line, string(delimiter))
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(line, " ")))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, true, delimiter != '\t'
	cells, _ := reader.Read() // lazy quotes leave nothing to fail on
	return cells
}

// divide sorts rows into tables. A header is a row of words with numbers below it, and a lone cell
// is the title of what follows. A header that comes again with no title, as on each page, starts no table.
func divide(rows []row, delimiter rune, title string) (sheets []*sheet) {
	var s *sheet
	titleLine := 0
	start := func(header row, from int) {
		s = &sheet{delimiter: delimiter, title: title, header: header, rows: rows[from:from]}
		sheets, title, titleLine = append(sheets, s), "", 0
	}
	for i := 0; i < len(rows); i++ {
		r := rows[i]
		switch hasNumber := r.hasNumber(); {
		case !hasNumber && r.filled() == 1 && (r.cells[0] != "" || !startsTable(rows[i:]) || s != nil):
			if s != nil && titleLine != 0 {
				s.skipped = append(s.skipped, titleLine)
			}
			title, titleLine = strings.Trim(strings.Join(r.cells, ""), "#=-: "), r.line
		case s != nil && titleLine == 0 && slices.EqualFunc(r.cells, s.header.cells, strings.EqualFold):
		case (!hasNumber || isAcross(r, s)) && startsTable(rows[i:]) && (s == nil || !lacksFigures(r)):
			header := r
			if isUnitsRow(rows[i+1]) {
				header, i = withUnits(r, rows[i+1]), i+1
			}
			start(header, i+1)
		case s == nil:
		case !hasNumber && !lacksFigures(r):
			s.skipped = append(s.skipped, r.line)
		case titleLine != 0 && repeatsSettings(s, r):
			start(s.header, i)
			s.rows = append(s.rows, r)
		default:
			if titleLine != 0 {
				s.skipped, title, titleLine = append(s.skipped, titleLine), "", 0
			}
			s.rows = append(s.rows, r) // in place, since it never overtakes i
		}
	}
	return slices.DeleteFunc(sheets, func(s *sheet) bool { return len(s.rows) == 0 })
}

// startsTable reports whether the first row has numbers below it, perhaps after a row of units or a title.
func startsTable(rows []row) bool {
	if len(rows) > 2 && (isUnitsRow(rows[1]) || rows[1].filled() == 1 && !rows[1].hasNumber()) {
		return rows[0].filled() > 1 && rows[2].hasNumber()
	}
	blankCorner := len(rows[0].cells) > 1 && rows[0].cells[0] == ""
	return len(rows) > 1 && (rows[0].filled() > 1 || blankCorner) && rows[1].hasNumber() && (rows[1].filled() > 1 || len(rows[1].cells) > 1)
}

// lacksFigures reports whether a row of words is one of a table's own, whose measurements are missing.
func lacksFigures(r row) bool {
	return len(r.cells) > 1 && !r.hasNumber() && slices.ContainsFunc(r.cells[1:], func(c string) bool { return c != "" && isBlank(c) })
}

// repeatsSettings reports whether a row after a title starts as an earlier one did, and so begins another series.
func repeatsSettings(s *sheet, r row) bool {
	return slices.ContainsFunc(s.rows, func(earlier row) bool { return earlier.cell(0) == r.cell(0) })
}

// isAcross reports whether a row with numbers is a header that lists settings.
func isAcross(r row, current *sheet) bool {
	mayBe := len(r.cells) > 1 && (current == nil || !isNumber(r.cells[0]) && len(settingColumns(current.header)) > 0)
	return mayBe && len(settingColumns(r)) > 0
}

func withUnits(header, units row) row {
	header.cells = slices.Clone(header.cells)
	for i := range header.cells {
		if name := strings.Trim(units.cell(i), "()[]"); !isBlank(name) {
			header.cells[i] += " (" + name + ")"
		}
	}
	return header
}

// isUnitsRow reports whether a row only gives the units of the headings above it.
func isUnitsRow(r row) bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		name := strings.Trim(cell, "()[]")
		_, isUnit := study.DirectionOf(name)
		return isNumber(name) || !isUnit && !isBlank(name) && name != "#" && name != "%" && name != "count"
	})
}

var blank = regexp.MustCompile(`(?i)^(|-+|–|—|n/?a|#n/a|null|none|nan|\?)$`)

func isBlank(cell string) bool {
	return cell == "" || (cell[0] < '0' || cell[0] > '9') && blank.MatchString(cell)
}
