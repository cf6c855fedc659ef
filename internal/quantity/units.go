package quantity

import (
	"math"
	"strings"
)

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

// A Kilo is what a prefix without an i stands for. KiB is always 1024 bytes.
type Kilo float64

const (
	// Binary holds for bytes on the command line, -metric included: 1GB is 2³⁰.
	Binary Kilo = 1024
	// Decimal holds for counts, and in other tools' files, as it does in Go's MB/s.
	Decimal Kilo = 1000
)

// Unprefix reads GB/s as so many of B/s. A name with no prefix is one of itself.
func (kilo Kilo) Unprefix(name string) (base string, scale float64) {
	if name == "" {
		return name, 1
	}
	power := 1 + strings.IndexByte("KMGT", name[0])
	if name[0] == 'k' {
		power = 1
	}
	if power == 0 {
		return name, 1
	}
	base, binary := strings.CutPrefix(name[1:], "i")
	if binary {
		kilo = Binary
	}
	return base, math.Pow(float64(kilo), float64(power))
}

// Multiple returns the factor of a bare prefix after a count, as in 12.5k.
func Multiple(unit string) (float64, bool) {
	base, scale := Decimal.Unprefix(unit)
	return scale, len(unit) == 1 && base == ""
}

// Size returns the bytes in a unit as it is typed: K, kb, MiB or bytes, in any letter case.
func Size(unit string) (float64, bool) {
	unit = strings.ReplaceAll(strings.ToUpper(unit), "I", "i")
	base, scale := Binary.Unprefix(unit)
	return scale, unit != "" && (base == "" || base == "B") || unit == "BYTES"
}
