package command

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// nextWord matches what may be the unit of the number before it.
var nextWord = regexp.MustCompile(`^ ?([\pL/]+)`)

// readMetric returns the number in the last match on stdout, or else on stderr: its first group, or all of it.
func (t *Target) readMetric(r *proc.Result) (float64, error) {
	lines := r.Kept[0].Stdout
	if len(lines) == 0 {
		lines = r.Kept[0].Stderr
	}
	if len(lines) == 0 {
		return 0, &study.Failure{Output: r.Tail, Reason: fmt.Sprintf(
			"no line of its output matches the -metric pattern %s; see the output with -show-output", t.config.Metric)}
	}
	text, rest, err := find(t.config.Metric, lines[len(lines)-1])
	if err != nil {
		return 0, err
	}
	v, ok := quantity.Printed(text, t.config.Unit)
	if !ok {
		return 0, &study.Failure{Reason: fmt.Sprintf("the -metric pattern found %q, which is not a number; "+
			"put parentheses around the number, with its unit if it has one", text)}
	}
	return v, t.checkUnit(text, rest)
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
		return "", "", fmt.Errorf("the -metric pattern takes %s out of %s, which may be one number or two; "+
			"match the comma in the pattern if it separates them, or else print the number with a decimal point",
			line[from:to], line[start:end])
	}
	return strings.TrimSpace(line[start:end]), line[end:], nil
}

// skipsAnything matches a pattern whose group follows a greedy .* or .+, which eats all of a number but its end.
var skipsAnything = regexp.MustCompile(`\.[*+]\(`)

// checkUnit refuses a figure whose unit is left outside the group, and varies.
// Many tools print 1.2s one time and 900ms the next, and the numbers alone would reverse the answer.
func (t *Target) checkUnit(text, rest string) error {
	leftOut := "no unit"
	if m := nextWord.FindStringSubmatch(rest); m != nil {
		endsInDigit := unicode.IsDigit(rune(text[len(text)-1]))
		if quantity.IsUnit(m[1]) && (endsInDigit || strings.Contains(m[1], "/")) {
			leftOut = m[1]
		}
	}
	t.leftOut = cmp.Or(t.leftOut, leftOut)
	if leftOut != t.leftOut {
		return fmt.Errorf("the number for -metric was followed by %s, and now by %s; "+
			`put the unit inside the parentheses, as in (\S+)`, t.leftOut, leftOut)
	}
	return nil
}
