package quantity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// What is typed as a flag or an axis also reaches other programs, so it has no separators.

// A Kind says what a typed value measures.
type Kind int

const (
	Word     Kind = iota // it is no number
	Plain                // 8
	ByteSize             // 4K
	Time                 // 10ms
)

// Typed reads a value such as 8, 4K or 10ms. Sizes are given in bytes, and times in seconds.
func Typed(text string) (float64, Kind) {
	w, ok := Cut(text)
	if !ok || strings.Contains(w.Digits, "_") { // which ParseFloat would allow
		return 0, Word
	}
	v, err := strconv.ParseFloat(w.Digits, 64)
	if err != nil {
		return 0, Word
	}
	if w.Unit == "" {
		return v, Plain
	}
	if scale, ok := Seconds(w.Unit); ok {
		return v * scale, Time
	}
	if scale, ok := Size(w.Unit); ok {
		return v * scale, ByteSize
	}
	return 0, Word
}

// Number is like Typed, for a caller to whom every kind of number is alike.
func Number(text string) (float64, bool) {
	v, kind := Typed(text)
	return v, kind != Word
}

// Scale returns the sizes of an axis's values, if all are numbers and they ascend.
func Scale(values []string) ([]float64, bool) {
	sizes := make([]float64, len(values))
	for i, v := range values {
		n, ok := Number(v)
		if !ok || i > 0 && n <= sizes[i-1] {
			return nil, false
		}
		sizes[i] = n
	}
	return sizes, true
}

// ParseBytes reads an amount of memory such as 512M or 1.5GiB.
func ParseBytes(text string) (int64, error) {
	v, kind := Typed(strings.TrimSpace(text))
	if kind == Time || v < 1 || v >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is not an amount of memory; write it like 512M or 2G", text)
	}
	return int64(v), nil
}

// ParsePercent reads "5%" or "0.05" as 0.05. A bare number of 1 or more is a percentage.
func ParsePercent(text string) (float64, error) {
	digits, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, kind := Typed(digits)
	if kind != Plain || v < 0 {
		return 0, fmt.Errorf("%q is not a percentage; write it like 5%%", text)
	}
	if marked || v >= 1 {
		v /= 100
	}
	return v, nil
}
