package judge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/study"
)

// benchmark returns one whose operation takes a microsecond of CPU time at GOMAXPROCS=1. run describes a run at 2.
func benchmark(run func(round int) (timed, cpu float64)) *study.Record {
	plan := study.Plan{Source: study.Benchmark, Objective: study.Time, Rule: study.DefaultRule, Machine: study.Machine{CPUs: 2}}
	rec := study.NewRecord(plan.WithAxes(study.Axis{Name: study.Procs, Values: []string{"1", "2"}}))
	for round := 1; round <= 12; round++ {
		for i := range rec.Points {
			timed, cpu := 1.0, 1.0
			if i == 1 {
				timed, cpu = run(round)
			}
			s := study.Timed(timed / 1e6)
			s.Round, s.Usage = round, &study.Usage{TotalPerOp: cpu / 1e6, PeakRSS: 1}
			if cpu <= 2*timed { // otherwise the loop cannot be told from the rest
				s.Usage.Wall, s.Usage.User, s.Usage.Ops = timed, cpu, 1e6
			}
			rec.Points[i].Add(s)
		}
	}
	return rec
}

func TestASpeedupMustBeExplainedByCoresOrCPUTime(t *testing.T) {
	always := func(timed, cpu float64) func(int) (float64, float64) {
		return func(int) (float64, float64) { return timed, cpu }
	}
	for name, c := range map[string]struct {
		run      func(int) (float64, float64)
		mistimed bool
	}{
		"it scales":               {always(0.5, 1), false},
		"it no longer spins":      {always(0.05, 0.1), false},
		"work before the timer":   {always(0.08, 1), true},
		"and it also costs more":  {always(0.5, 4), true},
		"the same in half of all": {func(round int) (float64, float64) { return []float64{0.08, 0.6}[round%2], 1 }, true},
	} {
		r := wording.Report(gated(benchmark(c.run), study.Gates{MinSpeedup: 1.5}))
		v := r.Studies[0].Verdict
		if (v.SweetSpot == nil) != c.mistimed || v.Confident == c.mistimed || r.Failed() != c.mistimed || r.BreaksGate(false) != c.mistimed {
			t.Errorf("%s: got %+v, with %v", name, v, r.Gates)
		}
	}
}

func TestWithNoCPUTimeSuchASpeedupGetsNoConfidence(t *testing.T) {
	rec := unpaired(benchmark(func(int) (float64, float64) { return 0.08, 1 }))
	for i := range rec.Points {
		rec.Points[i].Usage = nil
	}
	if s := worded(rec); s.Verdict.Confident || !strings.Contains(fmt.Sprint(s.Warnings), "with only 2 times the cores") {
		t.Errorf("got %+v, with %v", s.Verdict, s.Warnings)
	}
}
