package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// nextWord matches what may be the unit of the number before it.
var nextWord = regexp.MustCompile(`^ ?([\pL/]+)`)

// figures returns all that is read from the output, the objective first.
func (c Config) figures() []Figure {
	if c.Metric == nil {
		return c.Records
	}
	return append([]Figure{*c.Metric}, c.Records...)
}

// readFigures returns a reading for each of the figures.
func (t *Target) readFigures(r *proc.Result) (readings []study.Reading, _ error) {
	for i, f := range t.config.figures() {
		flag, read := "-record "+f.Name, t.readRecord
		if i == 0 && t.config.Metric != nil {
			flag, read = "-metric", t.readMetric
		}
		// The last match counts: on stdout, or else on stderr.
		lines := slices.Concat(r.Kept[i].Stderr, r.Kept[i].Stdout)
		if len(lines) == 0 {
			return nil, &study.Failure{Output: r.Tail, Reason: fmt.Sprintf(
				"no line of its output matches the %s pattern %s; see the output with -show-output", flag, f.Pattern)}
		}
		text, rest, err := find(f.Pattern, lines[len(lines)-1])
		if err != nil {
			return nil, fmt.Errorf("the %s pattern %w", flag, err)
		}
		reading, ok, err := read(f, text, rest)
		if !ok {
			return nil, &study.Failure{Reason: fmt.Sprintf("the %s pattern found %q, which is not a number; "+
				"put parentheses around the number, with its unit if it has one", flag, text)}
		}
		if err != nil {
			return nil, fmt.Errorf("the number for %s %w", flag, err)
		}
		readings = append(readings, reading)
	}
	return readings, nil
}

// readMetric reads the objective, whose name is its unit.
func (t *Target) readMetric(f Figure, text, rest string) (study.Reading, bool, error) {
	v, ok := quantity.Printed(text, f.Name)
	if !ok {
		return study.Reading{}, false, nil
	}
	return study.Reading{Name: f.Name, Value: v}, true, t.checkUnit(f, leftOut(text, rest))
}

// readRecord also finds out a figure's unit, so that a requirement on it can have one.
// A number that is taken with its unit becomes seconds or bytes, and a bare one stays as it was printed.
func (t *Target) readRecord(f Figure, text, rest string) (study.Reading, bool, error) {
	r := study.Reading{Name: f.Name}
	digits, isPercentage := strings.CutSuffix(text, "%")
	var ok bool
	r.Value, ok = quantity.Printed(strings.TrimSpace(digits), "")
	if !ok {
		return r, false, nil
	}
	r.In = cmp.Or(quantity.PrintedUnit(text), leftOut(text, rest))
	if isPercentage || strings.HasPrefix(strings.TrimSpace(rest), "%") {
		r.In = quantity.Percentage
	}
	return r, true, t.checkUnit(f, r.In)
}

// find returns the figure of the last match in a line, and what follows it.
// Where the pattern stops in the middle of a number, the figure is the whole number.
func find(re *regexp.Regexp, line string) (text, rest string, err error) {
	matches := re.FindAllStringSubmatchIndex(line, -1)
	match := matches[len(matches)-1]
	group := match[2*min(1, re.NumSubexp()):]
	from, to := max(group[0], 0), max(group[1], 0)
	start, end, sure := quantity.Whole(line, from, to)
	// Digits or commas that the pattern itself matches outside its group are left out on purpose.
	deliberate := start < from && match[0] < from && !skipsAnything.MatchString(re.String()) || end > to && match[1] > to
	switch {
	case deliberate:
		start, end = from, to
	case !sure:
		return "", "", fmt.Errorf("takes %s out of %s, which may be one number or two; "+
			"match the comma in the pattern if it separates them, or else print the number with a decimal point",
			line[from:to], line[start:end])
	}
	return strings.TrimSpace(line[start:end]), line[end:], nil
}

// skipsAnything matches a pattern whose group follows a greedy .* or .+, which eats all of a number but its end.
var skipsAnything = regexp.MustCompile(`\.[*+]\(`)

// leftOut returns the unit that follows a figure, outside the pattern's group, or "".
func leftOut(text, rest string) string {
	m := nextWord.FindStringSubmatch(rest)
	endsInDigit := unicode.IsDigit(rune(text[len(text)-1]))
	if m != nil && quantity.IsUnit(m[1]) && (endsInDigit || strings.Contains(m[1], "/")) {
		return m[1]
	}
	return ""
}

// checkUnit refuses a figure whose unit varies. Many tools print 1.2s one time
// and 900ms the next, and the numbers alone would reverse the answer.
func (t *Target) checkUnit(f Figure, unit string) error {
	unit = cmp.Or(unit, "no unit")
	first := cmp.Or(t.units[f.Pattern], unit)
	t.units[f.Pattern] = first
	if unit != first {
		return fmt.Errorf(`was followed by %s, and now by %s; put the unit inside the parentheses, as in (\S+)`, first, unit)
	}
	return nil
}
