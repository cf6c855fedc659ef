package cli

import (
	"strings"
	"testing"
)

func TestParseAxis(t *testing.T) {
	for spec, want := range map[string]string{
		"w=1,2,8": "1 2 8", "w=1..4": "1 2 3 4", "w=0..100+25": "0 25 50 75 100", "w=1..64x4": "1 4 16 64", "w=1,2,0": "1 2 0",
		"w=0,1..4x2": "0 1 2 4", "w=256K..1Mx2": "256K 512K 1M", "w=0..20ms+10ms": "0ms 10ms 20ms", "w=a, b": "a b", "w=../x": "../x", "w": "",
	} {
		if a, err := parseAxis(spec); err != nil || strings.Join(a.Values, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", spec, a.Values, err, want)
		}
	}
	for spec, want := range map[string]string{
		"w=": "empty value", "w=8..1": "write 1..8", "w=1..": "number at each end", "w=0..8x2": "start above 0", "w=1..8+0": "above 0",
		"w=1,1": "twice", "w=1..9999999999": "limit of 1024", "1=2": "not a name",
	} {
		if _, err := parseAxis(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}
