package result

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

func TestPartsShareTheirMachines(t *testing.T) {
	laptop, server := study.Machine{CPU: "laptop"}, study.Machine{CPU: "server"}
	var whole, part Result
	whole.Add(Study{}, laptop)
	part.Add(Study{}, server)
	part.Add(Study{}, laptop)
	part.Claims = []Claim{{ID: "a"}}
	whole.Append(&part)
	got := []int{whole.Studies[0].Machine, whole.Studies[1].Machine, whole.Studies[2].Machine}
	if !slices.Equal(got, []int{0, 1, 0}) || len(whole.Machines) != 2 || len(whole.Claims) != 1 {
		t.Errorf("got %+v", whole)
	}
}

func TestSamplesKeepTheirRoundsAndEveryDigit(t *testing.T) {
	for want, samples := range map[string]Samples{
		`[]`: {},
		`[{"round":1,"value":0.30000000000000004},{"round":2,"value":1e-09}]`: {Values: []float64{0.30000000000000004, 1e-9}},
		`[{"round":7,"value":2}]`: {Values: []float64{2}, Rounds: []int{7}},
	} {
		data, err := json.Marshal(samples)
		var again Samples
		if err := errors.Join(err, json.Unmarshal(data, &again)); err != nil {
			t.Fatal(err)
		}
		if string(data) != want || !slices.Equal(again.Values, samples.Values) {
			t.Errorf("got %s and %v, want %s", data, again, want)
		}
	}
}

func TestOnlyAPointWithSamplesAndNoFailureIsMeasured(t *testing.T) {
	at := func(n string) study.Setting { return study.Setting{{Axis: "n", Value: n}} }
	points := Points{{Setting: at("1"), Status: Retired, N: 3}, {Setting: at("2"), Status: Failed, N: 3}, {Setting: at("3")}}
	for n, want := range map[string]bool{"1": true, "2": false, "3": false, "4": false} {
		if got := points.Find(at(n)).Measured(); got != want {
			t.Errorf("n=%s: got %v", n, got)
		}
	}
}

func TestTheLawWithoutCoherencyIsAmdahls(t *testing.T) {
	// A tenth serial on 16 cores: 1 / (0.1 + 0.9/16).
	if got := (USL{Contention: 0.1, ThroughputAt1: 1}).At(16); math.Abs(got-6.4) > 1e-12 {
		t.Errorf("got %v, want 6.4", got)
	}
}

func TestAWarningFromOneFileKeepsItsCode(t *testing.T) {
	if got := (InFile{study.New, study.BenchmarkFailed{}}).Code(); got != study.CodeFailed {
		t.Errorf("got %q", got)
	}
}
