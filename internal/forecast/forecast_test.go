package forecast_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/collect/goruntime"
	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/testkit/recorded"
)

func twin(t *testing.T, name string) *study.Record {
	return recorded.Journal(t, "../testdata/forecast/"+name+".jsonl")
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
		s := recorded.Worded(twin(t, name))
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
	rec := twin(t, "Index")
	rec.Evidence.Scaling = nil
	if s := recorded.Worded(rec); s.Limit.Cause != evidence.Serial || fmt.Sprint(causes(s)) != "[serial lock]" {
		t.Errorf("got %+v and %v", s.Limit, causes(s))
	}
}

// amdahls returns the emulated runs of a benchmark whose speedup on any number of cores is that of Amdahl's law.
func amdahls(serial float64) *goruntime.Structure {
	s := &goruntime.Structure{Cores: 256}
	for _, e := range []goruntime.Emulation{{Cores: 1}, {Cores: 256}, {Cores: 1, AsHost: true}, {Cores: 128, AsHost: true}} {
		e.Work, e.Elapsed = 1, serial+(1-serial)/float64(e.Cores)
		s.Runs = append(s.Runs, e)
	}
	return s
}

// emulated returns a benchmark on 128 cores, with the given structure.
func emulated(s *goruntime.Structure, at func(n float64) (rate, busy float64)) *study.Record {
	rec := recorded.Curve(study.Machine{CPUs: 128, Cores: 128}, study.Procs, at)
	rec.Source, rec.Evidence = study.Benchmark, &study.Evidence{Scaling: s.Convert(rec, nil)}
	return rec
}

func TestTheForecastIsCheckedOn128Cores(t *testing.T) {
	amdahl := func(n float64) (float64, float64) {
		speedup := 1 / (0.01 + 0.99/min(n, 128))
		return speedup, speedup
	}
	if f := recorded.Worded(emulated(amdahls(0.01), amdahl)).Forecast; math.Abs(f.Speedup-72.1) > 0.1 || f.Check.Cores != 128 {
		t.Errorf("a right structure: got %+v", f)
	}
	for _, serial := range []float64{0, 0.05} {
		if f := recorded.Worded(emulated(amdahls(serial), amdahl)).Forecast; f.Given() || !strings.Contains(f.Withheld, "56.4× was measured") {
			t.Errorf("a structure with a serial part of %v: got %+v", serial, f)
		}
	}
	spins := func(n float64) (float64, float64) { return min(n, 8), min(n, 128) }
	if f := recorded.Worded(emulated(amdahls(0), spins)).Forecast; f.Basis != evidence.ByContention || f.Speedup != 8 {
		t.Errorf("growing CPU time: got %+v", f)
	}
}

func TestTheForecastGate(t *testing.T) {
	outcome := func(rec *study.Record) (result.Outcome, int) {
		r := conclude.All([]*study.Record{rec}, study.Gates{FailForecast: new(0.2)})
		return r.Gates[0].Outcome, len(r.Comparison.Forecasts[0].Added)
	}
	if got, added := outcome(twin(t, "NewLock")); got != result.Fails || added != 1 {
		t.Errorf("a new lock: %s, with %d new bottlenecks", got, added)
	}
	same := twin(t, "NewLock")
	same.Evidence.OldScaling = same.Evidence.Scaling
	if got, added := outcome(same); got != result.Holds || added != 0 {
		t.Errorf("an old lock: %s, with %d new bottlenecks", got, added)
	}
	same.Evidence.OldScaling = &study.Scaling{Scaling: evidence.Scaling{Cores: 16, Missing: "it does not build"}}
	if got, _ := outcome(same); got != result.Undecided {
		t.Errorf("no old forecast: %s", got)
	}
}

func TestAHostThatSpeedsUpIsNotTakenForLessWork(t *testing.T) {
	s := amdahls(0)
	s.Runs[1].Work, s.Runs[1].Elapsed = s.Runs[1].Work/2, s.Runs[1].Elapsed/2
	rec := emulated(s, func(n float64) (float64, float64) { return min(n, 128), min(n, 128) })
	if f := recorded.Worded(rec).Forecast; math.Abs(f.Speedup-256) > 0.1 {
		t.Errorf("got %v× on 256 cores", f.Speedup)
	}
}

func TestACommandsForecastIsWithheldIfItMissesThisMachine(t *testing.T) {
	rec := recorded.Journal(t, "../testdata/commands/cores_pigz.jsonl")
	if f := recorded.Worded(rec).Forecast; f.Speedup < 8 {
		t.Fatalf("got %+v", f)
	}
	// Had its structure been serial, two cores could not have gained what they did.
	rec.Evidence.Scaling.Host[0].Speedup = 1
	if f := recorded.Worded(rec).Forecast; f.Given() || f.Check == nil {
		t.Errorf("got %+v", f)
	}
}

// Two cores gave 1.6×, since the same work took a quarter more CPU time. The projection knows nothing of that.
func TestTheRangeAllowsForInflation(t *testing.T) {
	rec := recorded.Curve(study.Machine{CPUs: 2}, "threads", func(n float64) (float64, float64) { return min(n, 1.6), min(n, 2) })
	rec.Evidence = &study.Evidence{Scaling: &study.Scaling{One: rec.Points[0].Setting, All: rec.Points[1].Setting, Scaling: evidence.Scaling{
		Cores: 16, HostCores: 2, Basis: evidence.ByThreads,
		Curve: []evidence.Projection{{Cores: 16, Speedup: 16, Range: [2]float64{15, 16}}},
		Host:  []evidence.HostProjection{{Speedup: 2, OnCPU: 1, BusyOnOne: 1, WorkGrowth: 1}},
	}}}
	f := recorded.Worded(rec).Forecast
	// If each further core added a quarter too, 16 would give 16 / (1 + 15/4).
	if got := fmt.Sprintf("%.2f %.2f %.2f", f.Check.Predicted, f.Speedup, *f.Range); got != "1.60 16.00 [3.37 16.00]" {
		t.Errorf("got %s", got)
	}
}
