package quantity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Digits formats v with three significant digits, or as a whole number if it has more.
func Digits(v float64) string {
	switch a := math.Abs(v); {
	case a == 0 || a >= 99.95:
		return strconv.FormatFloat(v, 'f', 0, 64)
	case a >= 9.995:
		return strconv.FormatFloat(v, 'f', 1, 64)
	case a >= 0.9995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	}
	return fmt.Sprintf("%#.3g", v)
}

// Duration formats seconds: "62.5 ms".
func Duration(sec float64) string {
	switch a := math.Abs(sec); {
	case a == 0:
		return "0 s"
	case a < 999.5e-9:
		return Digits(sec*1e9) + " ns"
	case a < 999.5e-6:
		return Digits(sec*1e6) + " µs"
	case a < 999.5e-3:
		return Digits(sec*1e3) + " ms"
	}
	return Digits(sec) + " s"
}

// Roughly formats a wait in seconds: "40 s", "3 min".
func Roughly(sec float64) string {
	if sec < 100 {
		return fmt.Sprintf("%.0f s", math.Ceil(max(sec, 0)))
	}
	return fmt.Sprintf("%.0f min", sec/60)
}

// Bytes formats an amount of memory: "16 MiB".
func Bytes(n float64) string {
	names := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for ; math.Abs(n) >= 1000 && len(names) > 1; names = names[1:] {
		n /= 1024
	}
	if n >= 9.95 {
		return fmt.Sprintf("%.0f %s", n, names[0])
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + " " + names[0]
}

// Count formats a plain quantity: "1853", "13.9k", "2.40M".
func Count(v float64) string {
	switch a := math.Abs(v); {
	case a >= 999.5e9:
		return fmt.Sprintf("%.3g", v)
	case a >= 999.5e6:
		return Digits(v/1e9) + "G"
	case a >= 999.5e3:
		return Digits(v/1e6) + "M"
	case a >= 1e4:
		return Digits(v/1e3) + "k"
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return Digits(v)
}

// Grouped formats a count for a sentence, to three digits: "3,900".
func Grouped(v float64) string {
	if v < 999.5 {
		return Digits(v)
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", v), 64)
	text := strconv.FormatFloat(rounded, 'f', 0, 64)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// IsTime reports whether values in the named unit are seconds.
func IsTime(name string) bool { return name == "sec" || name == "sec/op" }

// Value formats v as suits the named unit. Only times, sizes and shares carry a suffix.
func Value(v float64, name string) string {
	switch {
	case IsTime(name):
		return Duration(v)
	case name == "B/op" || name == "bytes":
		return Bytes(v)
	case name == Fraction && v > 0 && v < 0.0005:
		return "<0.1%"
	case name == Fraction:
		return Percent(v)
	}
	return Count(v)
}

// Ratio formats a speedup for a table: "6.01×".
func Ratio(r float64) string {
	if r >= 0.095 && r < 9.995 {
		return fmt.Sprintf("%.2f×", r)
	}
	if r < 0.095 {
		return fmt.Sprintf("%.2g×", r)
	}
	return Digits(r) + "×"
}

// Times formats a speedup for a sentence, with no more digits than matter: "6.0×".
func Times(r float64) string {
	if r >= 1.995 && r < 9.95 {
		return fmt.Sprintf("%.1f×", r)
	}
	return Ratio(r)
}

// Rounded formats an estimated ratio to two digits, and with no sign: "0.42", "3.3", "14".
func Rounded(r float64) string {
	switch {
	case r < 0.995:
		return fmt.Sprintf("%.2f", r)
	case r < 9.95:
		return fmt.Sprintf("%.1f", r)
	}
	return fmt.Sprintf("%.0f", r)
}

// Percent formats a fraction as a whole percentage, or to a tenth if it is under 1%.
func Percent(f float64) string {
	if a := math.Abs(f); a > 0 && a < 0.0095 {
		return fmt.Sprintf("%.1f%%", f*100)
	}
	return fmt.Sprintf("%.0f%%", f*100)
}

// ExactPercent formats a fraction that the user chose, such as a confidence of 99.9%.
func ExactPercent(f float64) string { return fmt.Sprintf("%.6g%%", f*100) }

// Change formats a ratio as a signed percentage: "+15.0%".
func Change(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
