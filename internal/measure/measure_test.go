package measure

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/journal"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/secret"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// A scripted target takes 0.4 s at its first setting and 0.1 s at any other, and logs its life.
type scripted struct {
	*sim.Target
	log     *[]string
	openErr error
	runs    int
	onRun   func(run int) error // optional
}

func (s *scripted) note(step string) { *s.log = append(*s.log, step) }

func (s *scripted) Open(context.Context) ([]string, error) {
	s.note("open")
	return []string{"from Open"}, s.openErr
}

func (s *scripted) Start(context.Context, study.Setting, time.Duration) error {
	s.note("start")
	return nil
}

func (s *scripted) Run(ctx context.Context, at study.Setting, timeout time.Duration) (study.Sample, error) {
	s.note("run")
	s.runs++
	if s.onRun != nil {
		if err := s.onRun(s.runs); err != nil {
			return study.Sample{}, err
		}
	}
	return s.Target.Run(ctx, at, timeout)
}

func (s *scripted) Stop() error {
	s.note("stop")
	return nil
}

func (s *scripted) Close(context.Context) error {
	s.note("close")
	return nil
}

// A fixture is a suite, and the listener that hears of it.
type fixture struct {
	request Request
	studies []target.Study
	log     []string
	parts   []Part
	origin  study.Origin
	temp    string
	overall time.Duration
}

func newFixture(t *testing.T) *fixture {
	f := new(fixture)
	f.request = Request{
		Abort: t.Context(), Masker: new(secret.Masker),
		Suite: f, Now: func() time.Time { return time.Time{} },
		Journal: JournalChoice{Path: filepath.Join(t.TempDir(), "j.jsonl"), Args: []string{"run"}},
	}
	return f
}

// add gives the suite a study of so many rounds.
func (f *fixture) add(plan study.Plan, rounds int) *scripted {
	plan.Effort.Rounds = rounds
	times := func(s study.Setting) (float64, error) {
		if s[0].Value == "0" {
			return 0.4, nil
		}
		return 0.1, nil
	}
	t := &scripted{Target: sim.NewTarget(1, 0, times), log: &f.log}
	f.studies = append(f.studies, target.Study{Plan: plan, Target: t})
	return t
}

func (f *fixture) LayOut(_ context.Context, w target.Workspace) (layout target.Layout, err error) {
	f.temp, err = w.Temp()
	return target.Layout{Studies: f.studies, Overall: f.overall}, err
}

func (f *fixture) Begin(o study.Origin, _ []study.Plan) { f.origin = o }
func (f *fixture) Progress(int, sweep.Progress)         {}

func (f *fixture) Part(p Part) {
	f.log = append(f.log, "part")
	f.parts = append(f.parts, p)
}

func (f *fixture) run(ctx context.Context) error { return Run(ctx, f.request, f) }

func (f *fixture) saved(t *testing.T) *journal.Journal {
	t.Helper()
	data, err := os.ReadFile(f.request.Journal.Path)
	if err != nil {
		t.Fatal(err)
	}
	j, err := journal.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestATargetIsLedThroughItsLife(t *testing.T) {
	f := newFixture(t)
	f.add(sim.Plan(2), 1)
	if err := f.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(f.log, " "), "open start run stop start run stop part close"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	rec, saved := f.parts[0].Records[0], f.saved(t).Studies[0]
	if !reflect.DeepEqual(rec.Points, saved.Points) || saved.Stopped != study.Rounds || saved.Notes[0] != "from Open" {
		t.Errorf("measured %+v, and the journal has %+v", rec, saved)
	}
	if _, err := os.Stat(f.temp); err == nil {
		t.Errorf("%s is left behind", f.temp)
	}
}

func TestAnErrorOrAnInterruptionLosesNoSample(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{broken, nil} {
		f := newFixture(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.add(sim.Plan(2), 5).onRun = func(run int) error {
			if run == 3 && want == nil {
				cancel()
			}
			if run == 3 {
				return broken
			}
			return nil
		}
		second := f.add(sim.Plan(3), 5)
		if err := f.run(ctx); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		rec := f.parts[0].Records[0]
		if rec.Stopped != study.Interrupted || rec.Points[1].N != 1 || f.saved(t).Studies[0].Points[1].N != 1 {
			t.Errorf("got %+v", rec)
		}
		if log := strings.Join(f.log, " "); !strings.HasSuffix(log, "run stop part close") || second.runs > 0 {
			t.Errorf("got %q", log)
		}
	}
}

func TestAGroupIsOnePartAndItsFailureSparesTheRest(t *testing.T) {
	f := newFixture(t)
	for i, group := range []string{"a", "b", "b"} {
		plan := sim.Plan(1)
		plan.Name, plan.Group = strconv.Itoa(i), group
		if s := f.add(plan, 1); group == "a" {
			s.openErr = errors.New("no disk")
		}
	}
	err := f.run(t.Context())
	if err != nil || len(f.parts) != 2 || f.parts[0].SetupError == nil || len(f.parts[1].Records) != 2 {
		t.Errorf("got %v, with %+v", err, f.parts)
	}
}

func TestAJournalWithNothingInItIsRemoved(t *testing.T) {
	f := newFixture(t)
	f.add(sim.Plan(1), 1).openErr = errors.New("no disk")
	err := f.run(t.Context())
	if _, statErr := os.Stat(f.request.Journal.Path); err == nil || statErr == nil || f.log[len(f.log)-1] != "close" {
		t.Errorf("got %v and %v, after %q", err, statErr, f.log)
	}
}

func TestAJournalOfFormat1CanBeResumed(t *testing.T) {
	for _, name := range []string{"run", "bench", "base"} {
		f := newFixture(t)
		data, err := os.ReadFile("../cli/testdata/format1/" + name + ".jsonl")
		if err := errors.Join(err, os.WriteFile(f.request.Journal.Path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
		old := f.saved(t)
		before := old.Studies[0]
		f.request.Journal.Resume, f.request.Journal.Args = true, old.Identity
		rounds := before.LastRound() + 1
		f.add(before.Plan, rounds).Target = sim.NewTarget(1, 0, func(s study.Setting) (float64, error) {
			return stats.Median(before.Values(before.Find(s))), nil
		})
		if err := f.run(t.Context()); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		after := f.saved(t).Studies[0]
		for i, p := range before.Points {
			kept := slices.Equal(after.Values(&after.Points[i])[:p.N], before.Values(&p))
			if !kept || after.Points[i].N != rounds || f.origin.Seed != old.Seed {
				t.Errorf("%s at %s: got %+v", name, p.Setting, after.Points[i])
			}
		}
	}
}

func TestResumeRefusesOtherWork(t *testing.T) {
	for want, change := range map[string]func(*fixture){
		"another command": func(f *fixture) { f.request.Journal.Args = []string{"bench"} },
		"another machine": func(f *fixture) { f.studies[0].Plan.Machine.CPUs = 128 },
		"other settings":  func(f *fixture) { f.studies[0].Plan.Axes = sim.Plan(3).Axes },
	} {
		f := newFixture(t)
		f.add(sim.Plan(2), 1)
		if err := f.run(t.Context()); err != nil {
			t.Fatal(err)
		}
		f.request.Journal.Resume = true
		change(f)
		if err := f.run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTimeLeftOverGoesToOpenClaims(t *testing.T) {
	f := newFixture(t)
	fourfold := study.Test{Slow: study.Setting{{Axis: "n", Value: "0"}}, Fast: study.Setting{{Axis: "n", Value: "1"}}}
	fourfold.Criterion = study.Criterion{Low: 2, High: 8}
	clock := sim.NewTarget(1, 0, sim.Lookup([]float64{0.4, 0.1}))
	for _, group := range []string{"open", "plain"} {
		plan := sim.Plan(2)
		plan.Name, plan.Group, plan.Effort.Budget = group, group, time.Millisecond
		if group == "open" {
			plan.Claims, plan.Rule.Confidence = []study.Claim{{Tests: []study.Test{fourfold}}}, 0.99
		}
		f.add(plan, 0).Target = clock
	}
	f.request.Now, f.overall = clock.Now, time.Minute
	if err := f.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	// One round fits each budget. Ten decide the claim, at this confidence.
	plain, open := f.parts[0], f.parts[1]
	if open.Index != 0 || open.Records[0].LastRound() != 10 || plain.Records[0].LastRound() != 1 {
		t.Errorf("got %+v and %+v", open, plain)
	}
}

// A bursty target is crowded in every other second.
type bursty struct{ *sim.Target }

func (b bursty) crowded() bool { return b.Elapsed/time.Second%2 == 1 }

func (b bursty) Run(ctx context.Context, at study.Setting, timeout time.Duration) (study.Sample, error) {
	sample, err := b.Target.Run(ctx, at, timeout)
	sample.Usage = &study.Usage{Crowded: b.crowded()}
	return sample, err
}

func TestOutsideLoadStretchesTheOverallTimeByAFifth(t *testing.T) {
	f := newFixture(t)
	clock := bursty{sim.NewTarget(1, 0.05, sim.Lookup([]float64{0.04, 0.01}))}
	onTheLine := study.Test{Slow: study.Setting{{Axis: "n", Value: "0"}}, Fast: study.Setting{{Axis: "n", Value: "1"}}}
	onTheLine.Criterion = study.Criterion{Low: 4, High: 8}
	plan := sim.Plan(2)
	plan.Group, plan.Effort.Budget = "open", time.Millisecond
	plan.Claims = []study.Claim{{Tests: []study.Test{onTheLine}}}
	f.add(plan, 0)
	f.studies[0].Target = clock
	f.request.Now, f.overall = clock.Now, 20*time.Second
	f.request.OthersBusy = func(context.Context) bool {
		clock.Elapsed += 100 * time.Millisecond
		return clock.crowded()
	}
	if err := f.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if clock.Elapsed < 24*time.Second || clock.Elapsed > 26*time.Second {
		t.Errorf("took %v; want 24 s, and at most one more turn", clock.Elapsed)
	}
}

func TestTheJournalHoldsWhatARestartLeftOut(t *testing.T) {
	f := newFixture(t)
	first := f.add(sim.Plan(2), 0)
	if err := f.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.request.Journal.Resume = true
	first.Target = sim.NewTarget(1, 0, sim.Lookup([]float64{0.1, 0.3}))
	if err := f.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	rec, saved := f.parts[1].Records[0], f.saved(t).Studies[0]
	text, _ := os.ReadFile(f.request.Journal.Path)
	if !reflect.DeepEqual(rec.Points, saved.Points) || !reflect.DeepEqual(rec.Warnings, saved.Warnings) ||
		len(rec.Warnings) != 1 || !bytes.Contains(text, []byte(`"value":0.4`)) {
		t.Errorf("measured %+v, and the journal has %+v", rec, saved)
	}
}
