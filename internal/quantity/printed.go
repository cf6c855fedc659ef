package quantity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Printed reads a figure from a program's output: 1,234.5, 12.5k, 600ms, 1m30s,
// 30/min or 2Gb/s. A time, a size or a period is converted to that of the wanted
// unit if it has one, and otherwise to seconds or bytes.
func Printed(text, wanted string) (float64, bool) {
	want := parseRate(wanted)
	if d, err := time.ParseDuration(text); err == nil {
		return rate{kind: Time, amount: 1}.convert(d.Seconds(), want), true
	}
	w, isNumber := Cut(slash.ReplaceAllString(text, "/"))
	v, readable := w.Value('.')
	got := parseRate(w.Unit)
	// A word is a noun in 30 req/min. With no period it could be anything, such as a prefix that is unknown.
	if !isNumber || !readable || got.kind == Word && got.period == 0 {
		return 0, false
	}
	return got.convert(v, want), true
}

// PrintedUnit returns the unit in which Printed gives a time or a size, if no unit is wanted. For the rest it is "".
func PrintedUnit(text string) string {
	w, _ := Cut(slash.ReplaceAllString(text, "/"))
	got := parseRate(w.Unit)
	_, err := time.ParseDuration(text)
	switch {
	case err == nil && text != "0", got.kind == Time:
		return "sec"
	case got.kind == ByteSize && got.period != 0:
		return "B/s"
	case got.kind == ByteSize:
		return "bytes"
	}
	return ""
}

var slash = regexp.MustCompile(`\s*/\s*`)

// IsUnit reports whether a word that follows a printed figure could change its meaning.
func IsUnit(word string) bool {
	r := parseRate(word)
	return word != "" && (r.kind != Word || r.period != 0)
}

// A rate is a unit taken apart: so much of something, in so long.
type rate struct {
	kind   Kind    // Plain for a bare prefix or none, and Word for a noun
	amount float64 // in seconds, bytes or ones
	period float64 // in seconds; zero if it has none
}

// bits matches an amount of bits. A small b means that only in a rate, and after
// a prefix in its proper case: 100mb and 300Mb of memory are bytes.
var bits = regexp.MustCompile(`^(?:([kKMGT]i?)b|((?i:[kmgt]i?)?)bits?)$`)

func parseRate(unit string) rate {
	if prefix, ok := strings.CutSuffix(unit, "ps"); ok && strings.HasSuffix(strings.ToLower(prefix), "b") {
		unit = strings.ToUpper(prefix[:1]) + prefix[1:] + "/s" // Mbps, MBps
	}
	top, bottom, _ := strings.Cut(unit, "/")
	r := rate{kind: Plain, amount: 1}
	r.period, _ = Seconds(bottom)
	if bottom == "m" {
		r.period = 60
	}
	if multiple, ok := Multiple(top); ok {
		r.amount = multiple
	} else if seconds, ok := Seconds(top); ok {
		r.kind, r.amount = Time, seconds
	} else if m := bits.FindStringSubmatch(top); m != nil && (r.period != 0 || m[1] == "") {
		prefix := m[1] + strings.ReplaceAll(strings.ToUpper(m[2]), "I", "i")
		_, scale := Decimal.Unprefix(prefix)
		r.kind, r.amount = ByteSize, scale/8
	} else if bytes, ok := Size(top); ok {
		r.kind, r.amount = ByteSize, bytes
	} else if top != "" {
		r.kind = Word
		if base, scale := Decimal.Unprefix(top); slices.Contains(countedNouns, strings.ToLower(base)) {
			r.amount = scale
		}
	}
	return r
}

// countedNouns are those that programs give a prefix, as in 3 Mops/s.
var countedNouns = []string{"op", "ops", "req", "reqs", "msg", "msgs", "items", "rows", "flop", "flops", "h", "hash"}

// convert takes a value in r to the wanted unit, as far as that is of the same kind.
func (r rate) convert(v float64, want rate) float64 {
	v *= r.amount
	if r.kind == want.kind && r.kind != Plain {
		v /= want.amount
	}
	if r.period != 0 {
		v *= cmp.Or(want.period, 1) / r.period
	}
	return v
}

// Whole widens line[from:to], which a pattern took from the middle of a number,
// to all of that number. It returns the bounds as they are if there is no more of it.
// It reports false if a comma beside it may be part of the number, and may not.
func Whole(line string, from, to int) (start, end int, sure bool) {
	for _, at := range numberInText.FindAllStringIndex(line, -1) {
		start, end = at[0], at[1]
		if end <= from || start >= to || start >= from && end <= to {
			continue
		}
		w := Written{Digits: line[start:end]}
		_, withPoint := w.Value('.')
		_, withComma := w.Value(',')
		hasComma := strings.Contains(w.Digits, ",")
		inProse := strings.ContainsAny(line, " \t") // and not a row of values
		switch {
		case withPoint && (!hasComma || inProse):
			return min(start, from), max(end, to), true
		case hasComma && (withPoint || withComma):
			return start, end, false
		}
	}
	return from, to, true
}

var numberInText = regexp.MustCompile(`\d(?:\d|[.,]\d|['’_]\d{3})*(?:[eE][-+]?\d+)?`)
