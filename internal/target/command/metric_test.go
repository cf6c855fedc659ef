package command

import (
	"math"
	"testing"
)

func TestValue(t *testing.T) {
	for _, c := range []struct {
		text, unit string
		want       float64
	}{
		{"1,234.5", "rps", 1234.5}, {"12.5k", "req/s", 12500}, {"1e3", "score", 1000}, {"1.2s", "ms", 1200}, {"900us", "latency", 900e-6},
		{"250 ms", "s", 0.25}, {"1m30s", "s", 90}, {"2GB/s", "MB/s", 2048}, {"7", "MB/s", 7}, {"7", "ms", 7},
	} {
		if got, ok := value(c.text, c.unit); !ok || math.Abs(got/c.want-1) > 1e-9 {
			t.Errorf("%s in %s: got %v, %v", c.text, c.unit, got, ok)
		}
	}
	for _, text := range []string{"", "NaN", "1,5", "3 apples"} {
		if got, ok := value(text, "rps"); ok {
			t.Errorf("%q reads as %v", text, got)
		}
	}
}
