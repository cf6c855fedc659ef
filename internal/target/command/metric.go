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

var nextWord = regexp.MustCompile(`^ ?(\pL+)`)

// readMetric returns the number in the last match: its first group, or all of it.
func (t *Target) readMetric(r *proc.Result) (float64, error) {
	re, lines := t.config.Metric, r.Kept[0]
	if len(lines) == 0 {
		return 0, &study.Failure{Output: r.Tail,
			Reason: fmt.Sprintf("no line of its output matches the -metric pattern %s; see the output with -show-output", re)}
	}
	line := lines[len(lines)-1]
	matches := re.FindAllStringSubmatchIndex(line, -1)
	at := matches[len(matches)-1][2*min(1, re.NumSubexp()):]
	text, rest := strings.TrimSpace(line[max(at[0], 0):max(at[1], 0)]), line[max(at[1], 0):]
	v, ok := quantity.Printed(text, t.config.Unit)
	if !ok {
		return 0, &study.Failure{Reason: fmt.Sprintf("the -metric pattern found %q, which is not a number; "+
			"put parentheses around the number, with its unit if it has one", text)}
	}
	// Many tools print 1.2s one time and 900ms the next, and the numbers alone would reverse the answer.
	leftOut := "no unit"
	if m := nextWord.FindStringSubmatch(rest); m != nil && unicode.IsDigit(rune(text[len(text)-1])) {
		if _, isUnit := quantity.Number("1" + m[1]); isUnit {
			leftOut = m[1]
		}
	}
	t.leftOut = cmp.Or(t.leftOut, leftOut)
	if leftOut != t.leftOut {
		return 0, fmt.Errorf("the number for -metric was followed by %s, and now by %s; put the unit inside the parentheses, as in (\\S+)", t.leftOut, leftOut)
	}
	return v, nil
}
