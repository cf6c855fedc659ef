package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/secret"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

func timed(round int, seconds float64) study.Sample {
	s := study.Timed(seconds)
	s.Round = round
	return s
}

func create(path string, identity ...string) (*Writer, error) {
	m := new(secret.Masker)
	m.Learn(identity)
	return Create(path, study.Origin{}, NewIdentity(m, identity), m)
}

// written returns the path of a journal with two rounds of one setting.
func written(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "j.jsonl")
	w, err := create(path)
	if err != nil {
		t.Fatal(err)
	}
	st := study.NewRecord(sim.Plan(2))
	at := st.Points[0].Setting
	if err := errors.Join(w.Describe(st), w.Sample(st, st.Points[1].Setting, study.Sample{Failure: &study.Failure{Reason: "crash", Final: true}}),
		w.Sample(st, at, timed(1, 0.5)), w.Sample(st, at, timed(2, 0.25)), w.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAJournalCutAnywhereKeepsEveryWholeLine(t *testing.T) {
	data, _ := os.ReadFile(written(t))
	for end := bytes.IndexByte(data, '\n'); end <= len(data); end++ {
		j, err := Parse(data[:end])
		if err != nil {
			t.Fatalf("cut at %d: %v", end, err)
		}
		lines := bytes.Count(data[:min(end+1, len(data))], []byte("\n"))
		torn := data[end-1] != '\n' && data[end] != '\n'
		if j.Torn != torn || lines >= 3 && (j.Studies[0].Points[0].N != lines-3 || j.Studies[0].Points[1].Failure == nil) {
			t.Fatalf("cut at %d, after %d lines: got %+v", end, lines, j)
		}
	}
}

func TestReopenWritesOverATornLine(t *testing.T) {
	path := written(t)
	info, _ := os.Stat(path)
	os.Truncate(path, info.Size()-5)
	w, old, err := Reopen(path, new(secret.Masker))
	if err != nil {
		t.Fatal(err)
	}
	st := old.Studies[0]
	if err := errors.Join(w.Describe(st), w.Sample(st, st.Points[0].Setting, timed(2, 3)), w.Close()); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	if j, err := Parse(data); err != nil || len(j.Studies) != 1 || !slices.Equal(j.Studies[0].Points[0].Values(study.Time.Unit), []float64{0.5, 3}) {
		t.Errorf("got %v from\n%s", err, data)
	}
}

func TestRefusals(t *testing.T) {
	path := written(t)
	data, _ := os.ReadFile(path)
	for want, edit := range map[string][2]string{"upgrade": {`"journal":1`, `"journal":2`}, "line 4 ": {"0.5", "-1"}} {
		if _, err := Parse(bytes.Replace(data, []byte(edit[0]), []byte(edit[1]), 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := create(path); err == nil {
		t.Error("Create overwrote a journal")
	}
}

func TestTheStateDirectoryKeepsEveryJournal(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var path string
	for i := range 55 {
		var err error
		if path, err = NewPath(time.Unix(int64(i), 0)); err != nil {
			t.Fatal(err)
		}
		os.WriteFile(path, []byte(`{"journal":1}`+"\n"), 0o666)
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	if latest, err := Latest(nil); len(entries) != 55 || latest != path {
		t.Errorf("%d journals, of which the latest is %s (%v), want %s", len(entries), latest, err, path)
	}
}

func TestOnlyOneProcessWritesToAJournal(t *testing.T) {
	path := written(t)
	first, _, err := Reopen(path, new(secret.Masker))
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := Reopen(path, new(secret.Masker)); err == nil || !strings.Contains(err.Error(), "another sweetspot") {
		t.Errorf("a second resume got %v", err)
	}
	first.Close()
	again, _, err := Reopen(path, new(secret.Masker))
	if err != nil {
		t.Fatalf("after the first had ended: %v", err)
	}
	again.Close()
}

func TestCommandsThatDifferOnlyInASecretAreToldApart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.jsonl")
	w, err := create(path, "job", "--password=hunter2")
	if err != nil {
		t.Fatal(err)
	}
	w.Close()
	h, _ := ReadHeader(path)
	matches := func(arg string) bool { return NewIdentity(new(secret.Masker), []string{"job", arg}).Matches(h) }
	if h.Identity[1] != "--password=***" || !matches("--password=hunter2") || matches("--password=hunter3") {
		t.Errorf("got %+v", h)
	}
}
