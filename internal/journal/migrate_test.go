package journal

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Every recorded journal holds evidence as a released sweetspot wrote it.
func TestOldEvidenceIsMigratedAndThenSavedWhole(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/*/*.jsonl")
	if len(paths) < 30 {
		t.Fatalf("only %d journals", len(paths))
	}
	for _, path := range paths {
		old, _ := os.ReadFile(path)
		j, err := Parse(old)
		if err != nil || !bytes.Contains(old, []byte(`"evidence":`)) {
			t.Fatalf("%s: %v", path, err)
		}
		rec := j.Studies[0]
		if rec.Evidence.Empty() {
			t.Errorf("%s has lost its evidence", path)
		}
		saved, err := json.Marshal(line{Evidence: rec.Evidence})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		again, err := Parse(slices.Concat(old, saved, []byte("\n")))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if want, got := reportOf(rec), reportOf(again.Studies[0]); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", path, got, want)
		}
	}
}

func reportOf(rec *study.Record) string {
	text, _ := json.Marshal(wording.Report(conclude.All([]*study.Record{rec}, study.Gates{})))
	return string(text)
}
