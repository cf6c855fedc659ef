package command

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
	"github.com/sweetspot/sweetspot/internal/unit"
)

var (
	figure   = regexp.MustCompile(`^([-+]?[\d.,]+(?:[eE][-+]?\d+)?) ?(\pL*)(?:/\pL+)?$`)
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	nextWord = regexp.MustCompile(`^ ?(\pL+)`)
	siPrefix = map[string]float64{"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}
)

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
	v, ok := value(text, t.config.Unit)
	if !ok {
		return 0, &study.Failure{Reason: fmt.Sprintf("the -metric pattern found %q, which is not a number; "+
			"put parentheses around the number, with its unit if it has one", text)}
	}
	// Many tools print 1.2s one time and 900ms the next, and the numbers alone would reverse the answer.
	leftOut := "no unit"
	if m := nextWord.FindStringSubmatch(rest); m != nil && unicode.IsDigit(rune(text[len(text)-1])) {
		if _, isUnit := unit.Number("1" + m[1]); isUnit {
			leftOut = m[1]
		}
	}
	if t.leftOut = cmp.Or(t.leftOut, leftOut); leftOut != t.leftOut {
		return 0, fmt.Errorf("the number for -metric was followed by %s, and now by %s; put the unit inside the parentheses, as in (\\S+)", t.leftOut, leftOut)
	}
	return v, nil
}

// value reads 1,234.5, 12.5k, 600ms, 1m30s or 2GB/s. A time or a size is
// converted to the named unit if that is of its kind, and otherwise to seconds or bytes.
func value(text, name string) (float64, bool) {
	name, _, _ = strings.Cut(name, "/")
	perSecond, isTime := unit.Seconds(name)
	if !isTime {
		perSecond = 1
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d.Seconds() / perSecond, true
	}
	m := figure.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	digits, suffix := m[1], m[2]
	if grouped.MatchString(digits) {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	v, err := strconv.ParseFloat(digits, 64)
	scale, known := unit.Number("1" + suffix)
	_, timed := unit.Seconds(suffix)
	switch size, isSize := unit.Number("1" + name); {
	case siPrefix[suffix] != 0:
		scale = siPrefix[suffix]
	case timed:
		scale /= perSecond
	case suffix != "" && isSize && !isTime:
		scale /= size
	}
	return v * scale, err == nil && known
}
