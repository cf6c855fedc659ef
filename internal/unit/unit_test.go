package unit

import (
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

func TestNumber(t *testing.T) {
	for text, want := range map[string]float64{"8": 8, "4K": 4096, "1.5MiB": 1.5 * (1 << 20), "10ms": 0.01, "2s": 2, "-1": -1} {
		if got, ok := Number(text); !ok || got != want {
			t.Errorf("Number(%q) = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "off", "NaN", "Inf", "0x10", "1_000", "10x2", "4Q"} {
		if got, ok := Number(text); ok {
			t.Errorf("Number(%q) = %v, but it is no number", text, got)
		}
	}
}

func TestParsePercent(t *testing.T) {
	for text, want := range map[string]float64{"5%": 0.05, "0.05": 0.05, "95": 0.95, "0.5%": 0.005} {
		if got, err := ParsePercent(text); err != nil || got != want {
			t.Errorf("ParsePercent(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-5%", "NaN", "five"} {
		if _, err := ParsePercent(text); err == nil {
			t.Errorf("ParsePercent(%q) gave no error", text)
		}
	}
}

func TestDirection(t *testing.T) {
	for name, want := range map[string]study.Direction{
		"MB/s": study.Higher, "req/sec": study.Higher, "QPS": study.Higher, "tps": study.Higher,
		"ms": study.Lower, "ns/op": study.Lower, "B/op": study.Lower, "allocs/op": study.Lower, "p99-ms": study.Lower,
		"score": "", "errors/s": "", "ms/s": "",
	} {
		if got, known := Direction(name); got != want || known != (want != "") {
			t.Errorf("Direction(%q) = %q, %v; want %q", name, got, known, want)
		}
	}
}

func TestFormatsRoundIntoTheNextUnit(t *testing.T) {
	for _, c := range [][2]string{
		{Duration(0.0625), "62.5 ms"}, {Duration(999.6e-6), "1.00 ms"}, {Duration(0.3e-9), "0.300 ns"},
		{Bytes(16 << 20), "16 MiB"}, {Bytes(1023), "1 KiB"}, {Count(999_600), "1.00M"},
		{Ratio(6.014), "6.01×"}, {Times(6.014), "6.0×"}, {Percent(0.004), "0.4%"},
		{List(strings.Fields("a b c")), "a, b and c"}, {List(strings.Fields("a b c d e f g")), "a, b, c, d, e and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
