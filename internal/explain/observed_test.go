package explain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/study"
)

// command returns the record of one of the benchmark command's programs.
func command(t *testing.T, path string) *study.Record {
	t.Helper()
	data, _ := os.ReadFile(path)
	j, err := journal.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return j.Studies[0]
}

// Each journal is named for its cause.
func TestRecordedCommands(t *testing.T) {
	paths, _ := filepath.Glob("testdata/commands/*.jsonl")
	if len(paths) < 7 {
		t.Fatalf("only %d journals", len(paths))
	}
	for _, path := range paths {
		want, _, _ := strings.Cut(filepath.Base(path), "_")
		if l := limit(command(t, path)); string(l.Cause) != want {
			t.Errorf("%s: got %+v", path, l)
		}
	}
}

func TestNoEffectNeedsTheSameThreads(t *testing.T) {
	rec := command(t, "testdata/commands/no-effect_node.jsonl")
	rec.Evidence.Profiles[0].Census.Working += 2
	if l := limit(rec); l.Cause == explain.NoEffect {
		t.Errorf("got %+v", l)
	}
}

func TestACommandsForecastIsWithheldIfItMissesTheCoresAtHand(t *testing.T) {
	rec := command(t, "testdata/commands/cores_pigz.jsonl")
	if f := judge.Each([]*study.Record{rec}).Studies[0].Forecast; f.Speedup < 8 {
		t.Fatalf("got %+v", f)
	}
	// Had the wide run been serial, two cores could not have gained what they did.
	o := rec.Evidence.Wide.Observation
	o.Work = []float64{o.CPU()}
	if f := judge.Each([]*study.Record{rec}).Studies[0].Forecast; f.Speedup != 0 || f.Check == nil {
		t.Errorf("got %+v", f)
	}
}
