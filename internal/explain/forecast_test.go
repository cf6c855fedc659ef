package explain_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

func recorded(t *testing.T, name string) *study.Record {
	data, _ := os.ReadFile("testdata/forecast/" + name + ".jsonl")
	j, err := journal.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return j.Studies[0]
}

func worded(rec *study.Record) document.Study {
	return wording.Report(judge.Each([]*study.Record{rec})).Studies[0]
}

func causes(s document.Study) (all []string) {
	for _, b := range s.Bottlenecks {
		all = append(all, string(b.Cause))
	}
	return all
}

// The journals are of the benchmark command's twins, whose lines end in the cause that they may be blamed for.
func TestRecordedForecasts(t *testing.T) {
	for name, c := range map[string]struct {
		truth  float64
		causes string
	}{
		"ShardedMap": {15.7, "[]"},
		"Journal":    {4, "[lock]"},
		"Index":      {1.42, "[serial lock]"},
		"Scan":       {3.33, "[producer lock]"},
		"Routes":     {4, "[lock imbalance]"},
	} {
		s := worded(recorded(t, name))
		f := s.Forecast
		if !f.Given() || math.Abs(f.Speedup/c.truth-1) > 0.1 || f.Range[0] > c.truth || f.Range[1] < c.truth {
			t.Errorf("%s: got %+v, want %v", name, f, c.truth)
		}
		if got := fmt.Sprint(causes(s)); got != c.causes {
			t.Errorf("%s: got %s, want %s", name, got, c.causes)
		}
		for _, b := range s.Bottlenecks {
			if !strings.HasSuffix(b.Where[0].Text, "// "+string(b.Cause)) {
				t.Errorf("%s: %s is at %+v", name, b.Cause, b.Where[0])
			}
		}
	}
}

func TestTwoLimitsOfTheMeasuredStepAreBothNamed(t *testing.T) {
	rec := recorded(t, "Index")
	rec.Evidence.Structure = nil
	if s := worded(rec); s.Limit.Cause != explain.Serial || fmt.Sprint(causes(s)) != "[serial lock]" {
		t.Errorf("got %+v and %v", s.Limit, causes(s))
	}
}

// emulated returns a benchmark on 128 cores, with a structure whose speedup on any number is that of Amdahl's law.
func emulated(serial float64, at func(n float64) (rate, busy float64)) *study.Record {
	rec := sweep(study.Machine{CPUs: 128, Cores: 128}, study.Procs, at)
	rec.Source = study.Benchmark
	s := &study.Structure{Cores: 256}
	for _, e := range []study.Emulation{{Cores: 1}, {Cores: 256}, {Cores: 1, AtHand: true}, {Cores: 128, AtHand: true}} {
		e.Work, e.Elapsed = 1, serial+(1-serial)/float64(e.Cores)
		s.Runs = append(s.Runs, e)
	}
	rec.Evidence = &study.Evidence{Structure: s}
	return rec
}

func TestTheForecastIsCheckedOn128Cores(t *testing.T) {
	amdahl := func(n float64) (float64, float64) {
		speedup := 1 / (0.01 + 0.99/min(n, 128))
		return speedup, speedup
	}
	if f := worded(emulated(0.01, amdahl)).Forecast; math.Abs(f.Speedup-72.1) > 0.1 || f.Check.Cores != 128 {
		t.Errorf("a right structure: got %+v", f)
	}
	for _, serial := range []float64{0, 0.05} {
		if f := worded(emulated(serial, amdahl)).Forecast; f.Given() || !strings.Contains(f.Withheld, "56.4× was measured") {
			t.Errorf("a structure with a serial part of %v: got %+v", serial, f)
		}
	}
	spins := func(n float64) (float64, float64) { return min(n, 8), min(n, 128) }
	if f := worded(emulated(0, spins)).Forecast; f.Basis != result.ByContention || f.Speedup != 8 {
		t.Errorf("growing CPU time: got %+v", f)
	}
}

func TestTheForecastGate(t *testing.T) {
	outcome := func(rec *study.Record) (result.Outcome, int) {
		r := judge.Conclude([]*study.Record{rec}, study.Gates{FailForecast: new(0.2)})
		return r.Gates[0].Outcome, len(r.Comparison.Forecasts[0].Added)
	}
	if got, added := outcome(recorded(t, "NewLock")); got != result.Fails || added != 1 {
		t.Errorf("a new lock: %s, with %d new bottlenecks", got, added)
	}
	same := recorded(t, "NewLock")
	same.Evidence.OldStructure = same.Evidence.Structure
	if got, added := outcome(same); got != result.Holds || added != 0 {
		t.Errorf("an old lock: %s, with %d new bottlenecks", got, added)
	}
	same.Evidence.OldStructure = &study.Structure{Cores: 16, Missing: "it does not build"}
	if got, _ := outcome(same); got != result.Undecided {
		t.Errorf("no old forecast: %s", got)
	}
}

func TestAHostThatSpeedsUpIsNotTakenForLessWork(t *testing.T) {
	rec := emulated(0, func(n float64) (float64, float64) { return min(n, 128), min(n, 128) })
	wide := &rec.Evidence.Structure.Runs[1]
	wide.Work, wide.Elapsed = wide.Work/2, wide.Elapsed/2
	if f := worded(rec).Forecast; math.Abs(f.Speedup-256) > 0.1 {
		t.Errorf("got %v× on 256 cores", f.Speedup)
	}
}
