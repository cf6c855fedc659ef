package quantity

import (
	"strings"
	"time"
)

// The units of a share.
const (
	Fraction   = "fraction"
	Percentage = "%"
)

// UnitIn returns the unit that a metric's name ends in, as the ns of p99-ns. Any other name is its own unit.
func UnitIn(name string) string {
	top, _, _ := strings.Cut(name, "/")
	at := strings.LastIndexAny(top, "-_ ") + 1
	word := top[at:]
	seconds, isTime := Seconds(word)
	_, isSize := Size(word)
	switch {
	case isTime && seconds <= 1, isSize && strings.ContainsAny(word, "Bb"): // latency_min and top_k have none
		return name[at:]
	case strings.EqualFold(word, "pct"), strings.EqualFold(word, "percent"), word == Percentage:
		return Percentage
	}
	return name
}

// Base returns the unit in which reports give values that were measured in
// unit, and the factor that takes them there. Times are seconds, and shares fractions.
func Base(unit string) (base string, factor float64) {
	if unit == Percentage {
		return Fraction, 0.01
	}
	if seconds, ok := Seconds(strings.TrimSuffix(unit, "/op")); ok && seconds <= 1 {
		return "sec", seconds
	}
	return unit, 1
}

// Convert reads an amount such as 50ms, 1%, 2k or 100MB/s as so many of unit. A
// bare number is in that unit already. It reports false if the two do not measure the same.
func Convert(text, unit string) (float64, bool) {
	want := parseRate(unit)
	w, isNumber := Cut(text)
	v, readable := w.Value('.')
	if isNumber && w.Unit == "" {
		return v, readable
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d.Seconds() / want.amount, want.kind == Time
	}
	got := parseRate(w.Unit)
	if got.kind == Plain && want.kind == ByteSize {
		top, period, _ := strings.Cut(w.Unit, "/")
		got = parseRate(top + "B/" + period) // 512M
	}
	counts := want.kind != Time && want.kind != ByteSize
	switch {
	case !isNumber || !readable:
		return 0, false
	case w.Unit == Percentage && unit == Percentage:
		return v, true
	case w.Unit == Percentage:
		return v / 100, counts
	case got.kind == Plain, got.kind == Word && got.period != 0:
		return got.convert(v, want), counts
	}
	return got.convert(v, want), got.kind == want.kind && !counts
}
