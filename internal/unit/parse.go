// Package unit reads and writes quantities as people do: 4K, 10ms, 1.2 GiB, 5%.
package unit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/study"
)

// split reads a decimal number and the letters after it.
func split(s string) (v float64, suffix string, ok bool) {
	digits := strings.TrimRightFunc(s, unicode.IsLetter)
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	return v, s[len(digits):], err == nil && !strings.ContainsAny(digits, "xX_")
}

// Number returns the size of an axis value such as 8, 4K or 10ms. Size
// suffixes are powers of 1024, and times are given in seconds.
func Number(s string) (float64, bool) {
	v, suffix, ok := split(s)
	if !ok {
		return 0, false
	}
	if scale, ok := Seconds(suffix); ok {
		return v * scale, true
	}
	scale, ok := sizeScale(suffix)
	return v * scale, ok
}

// Seconds returns the length of a unit of time, in any letter case.
func Seconds(name string) (float64, bool) {
	switch strings.ToLower(name) {
	case "ns", "nsec", "nanos", "nanosecond", "nanoseconds":
		return 1e-9, true
	case "us", "µs", "μs", "usec", "micros", "microsecond", "microseconds":
		return 1e-6, true
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return 1e-3, true
	case "s", "sec", "secs", "second", "seconds":
		return 1, true
	case "min", "mins", "minute", "minutes":
		return 60, true
	case "h", "hr", "hour", "hours":
		return 3600, true
	}
	return 0, false
}

func sizeScale(suffix string) (float64, bool) {
	suffix = strings.ToUpper(suffix)
	if suffix == "" || suffix == "B" || suffix == "BYTES" {
		return 1, true
	}
	prefix := strings.TrimSuffix(strings.TrimSuffix(suffix, "B"), "I")
	i := strings.Index("KMGT", prefix)
	if len(prefix) != 1 || i < 0 {
		return 0, false
	}
	return math.Pow(1024, float64(i+1)), true
}

// ParseBytes reads an amount of memory such as 512M or 1.5GiB.
func ParseBytes(s string) (int64, error) {
	v, suffix, ok := split(s)
	if scale, isSize := sizeScale(suffix); ok && isSize && v*scale >= 1 && v*scale < math.MaxInt64 {
		return int64(v * scale), nil
	}
	return 0, fmt.Errorf("%q is not an amount of memory; write it like 512M or 2G", s)
}

// ParsePercent reads "5%" or "0.05" as 0.05. A bare number of 1 or more is a percentage.
func ParsePercent(s string) (float64, error) {
	digits, marked := strings.CutSuffix(strings.TrimSpace(s), "%")
	v, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(v >= 0) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a percentage; write it like 5%%", s)
	}
	if marked || v >= 1 {
		v /= 100
	}
	return v, nil
}

// Direction returns which way a common unit of rate, time or size improves.
func Direction(name string) (study.Direction, bool) {
	top, bottom, _ := strings.Cut(strings.ToLower(name), "/")
	words := strings.FieldsFunc(top, func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	last := ""
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	_, isTime := Seconds(last)
	_, perTime := Seconds(bottom)
	_, isSize := sizeScale(last)
	switch {
	case perTime && (isTime || isFault(top)):
		return "", false // more errors a second, or more pause a second, is no gain
	case perTime:
		return study.Higher, true
	case isTime, isSize && last != "", last == "allocs":
		return study.Lower, true
	}
	switch last {
	case "rps", "qps", "tps", "iops", "fps", "mbps", "gbps", "kbps":
		return study.Higher, true
	}
	return "", false
}

func isFault(name string) bool {
	for _, word := range []string{"err", "fail", "timeout", "drop", "miss", "retr"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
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
