package sweep_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// newSweep returns a sweep of k simulated settings, and its empty record.
func newSweep(k int, effort study.Effort, times func(study.Setting) (float64, error)) (*sweep.Sweep, *study.Record) {
	plan, target := sim.Plan(k), sim.NewTarget(1, 0, times)
	plan.Effort = effort
	return &sweep.Sweep{Target: target, Now: target.Now, Questions: judge.Questions(plan, judge.Scope{})}, study.NewRecord(plan)
}

func run(t *testing.T, s *sweep.Sweep, rec *study.Record) judge.Decision {
	t.Helper()
	if err := s.Run(t.Context(), rec); err != nil {
		t.Fatal(err)
	}
	return new(judge.SweetSpot).Answer(rec)
}

// endless is a question that is never settled.
type endless struct{}

func (endless) Needs(_ *study.Record, needs []bool) { needs[0], needs[1] = true, true }

func TestRoundsAreShuffledByTheSeedAfterAWarmUp(t *testing.T) {
	order := func(seed uint64) (runs string) {
		s, st := newSweep(5, study.Effort{Warmup: 1, Rounds: 3}, func(s study.Setting) (float64, error) {
			runs += s[0].Value
			return 1, nil
		})
		s.Seed = seed
		run(t, s, st)
		if st.Stopped != study.Rounds || !slices.Equal(st.Points[4].Rounds, []int{1, 2, 3}) {
			t.Errorf("stopped by %s, with rounds %v", st.Stopped, st.Points[4].Rounds)
		}
		return runs
	}
	got := order(1)
	if got != order(1) || got == order(2) || len(got) != 20 || got[5:10] == got[10:15] {
		t.Errorf("seed 1 gives %s, and seed 2 gives %s", got, order(2))
	}
	for round := range slices.Chunk([]byte(got), 5) {
		if slices.Sort(round); string(round) != "01234" {
			t.Errorf("a round ran %s", round)
		}
	}
}

func TestASettingThatFailsFastNeverWins(t *testing.T) {
	calls := 0
	s, st := newSweep(3, study.Effort{}, func(s study.Setting) (float64, error) {
		if s[0].Value != "0" {
			return 1, nil
		} else if calls++; calls == 3 {
			return 0, &study.Failure{Reason: "crash"}
		}
		return 0.001, nil
	})
	if d := run(t, s, st); d.Choice != 1 || !d.Confident || calls != 3 {
		t.Errorf("chose %d (%v), after %d runs of the failing setting", d.Choice, d.Confident, calls)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		name    string
		plan    study.Effort
		seconds float64
		rounds  int
	}{
		{"a budget", study.Effort{Budget: 9 * time.Second}, 1, 5},
		{"a budget with a floor", study.Effort{Budget: time.Second, LeastRounds: 7}, 1, 7},
		{"a minute", study.Effort{}, 0.25, 120},
		{"thirty rounds", study.Effort{}, 5, 30},
		{"ten minutes", study.Effort{}, 50, 6},
		{"three rounds", study.Effort{}, 1000, 3},
	} {
		s, st := newSweep(2, c.plan, sim.Lookup([]float64{c.seconds, c.seconds}))
		s.Questions = []judge.Question{endless{}}
		run(t, s, st)
		if st.Stopped != study.Budget || st.LastRound() != c.rounds {
			t.Errorf("%s: stopped by %s after %d rounds, want %d", c.name, st.Stopped, st.LastRound(), c.rounds)
		}
	}
}

func TestTheBaselineRunsForSixRoundsAndLosersForThree(t *testing.T) {
	s, st := newSweep(4, study.Effort{}, sim.Lookup([]float64{0.8, 0.4, 0.1, 0.1}))
	run(t, s, st)
	if base, loser := st.Points[0].N, st.Points[1].N; st.Stopped != study.Decided || base != 6 || loser != 3 {
		t.Errorf("stopped by %s, with %d and %d samples", st.Stopped, base, loser)
	}
}

func TestAnInterruptedSweepCanGoOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, st := newSweep(3, study.Effort{}, sim.Lookup([]float64{0.2, 0.1, 0.1}))
	samples := 0
	s.Sampled = func(study.Setting, study.Sample) error {
		if samples++; samples == 4 {
			cancel()
		}
		return nil
	}
	if err := s.Run(ctx, st); err != nil || st.Stopped != study.Interrupted || samples != 4 {
		t.Fatalf("got %v, stopped by %s after %d samples", err, st.Stopped, samples)
	}
	if d := run(t, s, st); d.Choice != 1 || !d.Confident {
		t.Errorf("got %+v", d)
	}
}

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		name      string
		cpus      int
		rate      func(n float64) float64 // zero fails
		low, high int
		warning   study.WarningCode
	}{
		{"128 cores", 128, func(n float64) float64 { return min(n, 128) }, 120, 128, ""},
		{"a knee between powers of two", 128, func(n float64) float64 { return min(n, 90) }, 86, 96, ""},
		{"waits on 2 cores", 2, func(n float64) float64 { return min(n, 300) }, 286, 320, ""},
		{"a dip before the climb", 16, func(n float64) float64 { return max(1/n, min(n, 32)/8) }, 31, 32, ""},
		{"a peak", 8, func(n float64) float64 { return min(n, 144/n) }, 12, 12, ""},
		{"no end", 2, func(n float64) float64 { return n }, 960, 1024, ""},
		{"a failure", 2, func(n float64) float64 { return n * max(0, math.Copysign(1, 40-n)) }, 32, 32, "search-failed"},
	} {
		s, st := newSweep(0, study.Effort{}, func(s study.Setting) (float64, error) {
			n, _ := strconv.ParseFloat(s[0].Value, 64)
			if c.rate(n) == 0 {
				return 0, &study.Failure{Reason: "too many"}
			}
			return 0.1 / c.rate(n), nil
		})
		st.Machine.CPUs = c.cpus
		plan, warnings, err := s.Search(t.Context(), st.Plan)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		st = study.NewRecord(plan)
		choice := run(t, s, st).Choice
		if n, _ := strconv.Atoi(st.Points[choice].Setting[0].Value); n < c.low || n > c.high {
			t.Errorf("%s: chose %d of %v", c.name, n, st.Axes[0].Values)
		}
		if got := append(warnings, study.SavedWarning{})[0].Code(); got != c.warning {
			t.Errorf("%s: got the warning %q", c.name, got)
		}
	}
}
