package axis

import (
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

func TestParse(t *testing.T) {
	for spec, want := range map[string]string{
		"w=1,2,8": "1 2 8", "w=1..4": "1 2 3 4", "w=0..100+25": "0 25 50 75 100", "w=1..64x4": "1 4 16 64", "w=1,2,0": "1 2 0",
		"w=0,1..4x2": "0 1 2 4", "w=256K..1Mx2": "256K 512K 1M", "w=0..20ms+10ms": "0ms 10ms 20ms", "w=a, b": "a b", "w=../x": "../x", "w": "",
	} {
		if a, err := Parse(spec); err != nil || strings.Join(a.Values, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", spec, a.Values, err, want)
		}
	}
	for spec, want := range map[string]string{
		"w=": "empty value", "w=8..1": "write 1..8", "w=1..": "number at each end", "w=0..8x2": "start above 0", "w=1..8+0": "above 0",
		"w=1,1": "twice", "w=1..9999999999": "limit of 1024", "1=2": "not a name",
	} {
		if _, err := Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestExpandReplacesOnceAndLeavesOtherBraces(t *testing.T) {
	s := study.Setting{{Axis: "a", Value: "{b}"}, {Axis: "b", Value: "2"}, {Axis: "N", Value: "3"}}
	if got, want := Expand("{a} -j{b} {} {print $1} {c} ${N} {N}", s), "{b} -j2 {} {print $1} {c} ${N} 3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckUse(t *testing.T) {
	for _, c := range []struct{ axis, text, want string }{
		{"workers", "x -j{workers} {} {print}", ""},
		{"GOGC", "x", ""},
		{"cores", "x", ""},
		{"workers", "x", "never used"},
		{"workers", "x {workers} {wrokers}", "did you mean {workers}"},
		{"workers", "x {Workers}", "did you mean {workers}"},
	} {
		err := CheckUse([]study.Axis{{Name: c.axis}}, []string{c.text})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in %q: got %v, want %q", c.axis, c.text, err, c.want)
		}
	}
}
