package gobench

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

func TestUsageDescribesTheTimedLoop(t *testing.T) {
	// One second of set-up on one core, two cold operations of 50 ms, then 100 of 10 ms on two cores.
	p := &pace{iterations: 102, firstTwo: 0.1, setup: study.Usage{Elapsed: 1.1, User: 1.2}}
	m := measured{readings: []study.Reading{{Name: study.Time.Unit, Value: 1.1 / 102}}}
	if u := p.loop(m, study.Usage{Elapsed: 2.1, User: 3.2}); math.Abs(u.CPU()/u.Wall-2) > 1e-9 || u.Ops != 100 {
		t.Errorf("got %+v, want two busy cores over 100 operations", u)
	}
	if u := p.loop(m, study.Usage{Elapsed: 5, User: 6}); u.Wall != 0 || u.CPU() != 0 {
		t.Errorf("with much of the time untimed, got %+v, want no reading", u)
	}
}

func TestAPatternIsSplitAsGoTestDoes(t *testing.T) {
	p, err := ParsePattern(`A/[/|]|(B|C)/x\/y`)
	if want := (Pattern{{"A", "[/|]"}, {"(B|C)", `x\/y`}}); err != nil || !reflect.DeepEqual(p, want) {
		t.Errorf("got %q, %v", p, err)
	}
}

func TestTheDefaultSweepDoublesUpToTheCPUs(t *testing.T) {
	for cpus, want := range map[int]string{1: "[1]", 6: "[1 2 4 6]", 128: "[1 2 4 8 16 32 64 128]"} {
		if got := fmt.Sprint((&Suite{Runner: Runner{Procs: cpus}}).sweptAxes()[0].Values); got != want {
			t.Errorf("%d CPUs: got %s", cpus, got)
		}
	}
}

func TestAFailureCountsEvenWithExitStatusZero(t *testing.T) {
	o := &outcome{Result: &proc.Result{Kept: []proc.Lines{{}, {Stdout: []string{"--- FAIL: BenchmarkA"}}}}, failed: []string{"BenchmarkA"}}
	if o.failure(new(Package)) == nil {
		t.Error("it passed")
	}
}

func TestUsageOfARampDescribesItsLastStep(t *testing.T) {
	// Steps of 1, 100, 10⁴, 10⁶ and 10⁷ iterations, each after 0.1 s of set-up on one core, then 11 ns on two.
	p := &pace{setup: study.Usage{Elapsed: 0.2, User: 0.2}, step: study.Usage{Elapsed: 0.1, User: 0.1}}
	m := measured{iterations: 1e7, readings: []study.Reading{{Name: study.Time.Unit, Value: 10e-9}}}
	u := p.loop(m, study.Usage{Elapsed: 0.5 + 0.11, User: 0.5 + 0.22})
	if math.Abs(u.CPU()/u.Wall-2) > 1e-9 || math.Abs(u.CPU()/u.Ops/20e-9-1) > 1e-9 {
		t.Errorf("got %+v, want two busy cores and 20 ns of CPU time an operation", u)
	}
}
