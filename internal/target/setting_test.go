package target

import (
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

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
