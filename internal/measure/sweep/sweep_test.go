package sweep_test

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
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
	return &sweep.Sweep{Target: target, Now: target.Now}, study.NewRecord(plan)
}

func run(t *testing.T, s *sweep.Sweep, rec *study.Record) judge.Decision {
	t.Helper()
	if err := s.Run(t.Context(), rec, rec.Effort); err != nil {
		t.Fatal(err)
	}
	return new(judge.SweetSpot).Answer(rec)
}

// endless is a claim that stays open while the first two settings take turns at being the faster.
var endless = study.Claim{Tests: []study.Test{{Slow: at(0), Fast: at(1), Criterion: study.Criterion{Low: 1, High: 2}}}}

func at(n int) study.Setting { return study.Setting{{Axis: "n", Value: strconv.Itoa(n)}} }

func TestTheOrderIsSeededAndBalanced(t *testing.T) {
	const settings, rounds = 5, 41
	order := func(seed uint64) (runs string) {
		s, st := newSweep(settings, study.Effort{Warmup: 1, Rounds: rounds}, func(s study.Setting) (float64, error) {
			runs += s[0].Value
			return 1, nil
		})
		s.Seed = seed
		run(t, s, st)
		if st.Stopped != study.Rounds || st.Points[4].N != rounds {
			t.Errorf("stopped by %s, with rounds %v", st.Stopped, st.Points[4].Rounds)
		}
		return runs
	}
	got := order(1)
	later, warmedUp := strings.CutPrefix(got, "0011223344")
	if !warmedUp || got != order(1) || got == order(2) || len(later) != settings*(rounds-1) {
		t.Fatalf("seed 1 gives %s, and seed 2 gives %s", got, order(2))
	}
	pairs := map[string]int{}
	for round := range slices.Chunk([]byte(later), settings) {
		for i := range settings - 1 {
			pairs[string(round[i:i+2])]++
		}
		if slices.Sort(round); string(round) != "01234" {
			t.Errorf("a round ran %s", round)
		}
	}
	// Each of the 20 pairs is due 8 times. Shuffling alone strays by 5 or so.
	if counts := slices.Collect(maps.Values(pairs)); len(counts) != 20 || slices.Min(counts) < 6 || slices.Max(counts) > 10 {
		t.Errorf("settings follow each other unevenly: %v", pairs)
	}
}

func TestAStrayFailureIsToldFromASettingThatCannotRun(t *testing.T) {
	for name, c := range map[string]struct {
		fails          func(run int) bool
		timeout        bool
		choice, failed int
	}{
		"the first run":     {func(run int) bool { return run == 1 }, false, 0, 1},
		"two in a row":      {func(run int) bool { return run == 3 || run == 4 }, false, 0, 2},
		"one hang":          {func(run int) bool { return run == 1 }, true, 0, 1},
		"always":            {func(int) bool { return true }, false, 1, 3},
		"always hangs":      {func(int) bool { return true }, true, 1, 2},
		"from the fifth on": {func(run int) bool { return run >= 5 }, false, 1, 5},
		"two in three":      {func(run int) bool { return run%3 != 0 }, false, 1, 5},
	} {
		runs := 0
		s, st := newSweep(3, study.Effort{}, func(s study.Setting) (float64, error) {
			if !s.Equal(at(0)) {
				return 1, nil
			}
			runs++
			if c.fails(runs) {
				return 0, &study.Failure{Reason: "crash", TimedOut: c.timeout}
			}
			return 0.001, nil
		})
		d, p := run(t, s, st), st.Points[0]
		if d.Choice != c.choice || !d.Confident || p.FailedRuns != c.failed || (p.Failure == nil) != (c.choice == 0) {
			t.Errorf("%s: got %+v, with %+v", name, d, p)
		}
	}
}

// In carryOver, setting 0 takes 40 ms. Setting 1 takes 10, and costs the next run 90.
func carryOver() func(study.Setting) (float64, error) {
	debt := 0.0
	return func(s study.Setting) (time float64, err error) {
		if s.Equal(at(0)) {
			time, debt = 0.04+debt, 0
		} else {
			time, debt = 0.01+debt, 0.09
		}
		return time, nil
	}
}

func TestARunThatSlowsTheNextIsTimedAfterItself(t *testing.T) {
	for seed := range uint64(20) {
		s, st := newSweep(2, study.Effort{Warmup: int(seed % 2)}, carryOver())
		s.Seed = seed
		d := run(t, s, st)
		own := st.Values(&st.Points[1])
		if d.Choice != 0 || !d.Confident || math.Abs(slices.Min(own)-0.1) > 1e-9 || st.Warnings[0].Code() != study.CodeCarryOver {
			t.Errorf("seed %d: got %+v, with %v and %v", seed, d, own, st.Warnings)
		}
	}
}

func TestWithFixedRoundsItGivesNoConfidenceUntilResumedWithout(t *testing.T) {
	s, st := newSweep(2, study.Effort{Warmup: 1, Rounds: 10}, carryOver())
	if d := run(t, s, st); d.Confident || !study.HasWarning(st.Warnings, study.CodeOrderMatters) {
		t.Errorf("got %+v, with %v", d, st.Warnings)
	}
	st.Effort.Rounds = 0
	if d := run(t, s, st); d.Choice != 0 || !d.Confident {
		t.Errorf("resumed: got %+v, with %v", d, st.Warnings)
	}
}

func TestASlowStartOfFiveRunsIsSeenThrough(t *testing.T) {
	runs := 0
	s, st := newSweep(2, study.Effort{Warmup: 1}, func(s study.Setting) (float64, error) {
		if s.Equal(at(0)) {
			return 0.02, nil
		}
		if runs++; runs <= 5 {
			return 0.1, nil
		}
		return 0.01, nil
	})
	if d := run(t, s, st); d.Choice != 1 || !d.Confident {
		t.Errorf("got %+v", d)
	}
}

func TestResumingLeavesOutSamplesOfOtherWork(t *testing.T) {
	for name, c := range map[string]struct {
		after   []float64
		choice  int
		changed bool
	}{
		"the same":               {[]float64{0.2, 0.1}, 1, false},
		"a machine 15% slower":   {[]float64{0.23, 0.115}, 1, false},
		"all half as long":       {[]float64{0.1, 0.05}, 1, true},
		"the other way round":    {[]float64{0.1, 0.2}, 0, true},
		"the gain is gone":       {[]float64{0.1, 0.1}, 0, true},
		"all five times as long": {[]float64{1, 0.5}, 1, true},
	} {
		s, st := newSweep(2, study.Effort{Warmup: 1}, sim.Lookup([]float64{0.2, 0.1}))
		run(t, s, st)
		s, _ = newSweep(2, st.Effort, sim.Lookup(c.after))
		d := run(t, s, st)
		pooled := slices.Contains(st.Values(&st.Points[0]), 0.2)
		if d.Choice != c.choice || !d.Confident || study.HasWarning(st.Warnings, study.CodeChanged) != c.changed || pooled == c.changed {
			t.Errorf("%s: got %+v, with %v", name, d, st.Warnings)
		}
	}
}

func TestResumingUnchangedWorkSeldomLeavesAnythingOut(t *testing.T) {
	alarms := 0
	for seed := range uint64(200) {
		curve := sim.Curves()[seed%7]
		target := sim.NewTarget(seed, 0.05, sim.Lookup(curve.Times(7)))
		s, st := &sweep.Sweep{Target: target, Now: target.Now, Seed: seed}, study.NewRecord(sim.Plan(7))
		run(t, s, st)
		if run(t, s, st); study.HasWarning(st.Warnings, study.CodeChanged) {
			alarms++
		}
	}
	if alarms > 4 {
		t.Errorf("%d false alarms in 200", alarms)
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
		{"three rounds", study.Effort{Timeout: time.Hour}, 1000, 3},
	} {
		runs := 0
		c.plan.Isolated = true
		s, st := newSweep(2, c.plan, func(s study.Setting) (float64, error) {
			// The two take turns at being a little slower, and every round takes the same time.
			round := runs / 2
			runs++
			if s.Equal(at(round % 2)) {
				return c.seconds + 1.0/256, nil
			}
			return c.seconds - 1.0/256, nil
		})
		st.Claims = []study.Claim{endless}
		run(t, s, st)
		if st.Stopped != study.Budget || st.LastRound() != c.rounds {
			t.Errorf("%s: stopped by %s after %d rounds, want %d", c.name, st.Stopped, st.LastRound(), c.rounds)
		}
	}
}

func TestTheBaselineGetsSixRoundsAndALoserSixRuns(t *testing.T) {
	s, st := newSweep(4, study.Effort{Warmup: 1}, sim.Lookup([]float64{0.8, 0.4, 0.1, 0.1}))
	run(t, s, st)
	base, loser := st.Points[0], st.Points[1]
	if st.Stopped != study.Decided || base.N != 6 || loser.N+len(loser.Untimed) != 6 {
		t.Errorf("stopped by %s, with %+v and %+v", st.Stopped, base, loser)
	}
}

func TestAnInterruptedSweepCanGoOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	samples := 0
	s, st := newSweep(3, study.Effort{}, func(s study.Setting) (float64, error) {
		if samples++; samples == 4 {
			cancel()
		}
		return sim.Lookup([]float64{0.2, 0.1, 0.1})(s)
	})
	if err := s.Run(ctx, st, st.Effort); err != nil || st.Stopped != study.Interrupted || samples != 4 {
		t.Fatalf("got %v, stopped by %s after %d samples", err, st.Stopped, samples)
	}
	if d := run(t, s, st); d.Choice != 1 || !d.Confident {
		t.Errorf("got %+v", d)
	}
}

func TestAJobOfUnknownLengthHasNoDeadline(t *testing.T) {
	const hour = 3600
	runs := 0
	s, st := newSweep(2, study.Effort{Rounds: 2}, func(s study.Setting) (float64, error) {
		if s.Equal(at(0)) {
			return 1, nil
		}
		if runs++; runs == 2 {
			return 1000 * hour, nil // it hangs
		}
		return 2 * hour, nil
	})
	run(t, s, st)
	if p := st.Points[1]; p.N != 2 || p.FailedRuns != 1 || slices.Max(st.Values(&p)) != 2*hour {
		t.Errorf("got %+v", p)
	}
}

func TestResumingAfterOneRoundSeesThatEveryTimeHasHalved(t *testing.T) {
	s, st := newSweep(2, study.Effort{Rounds: 1}, sim.Lookup([]float64{0.2, 0.1}))
	run(t, s, st)
	st.Effort.Rounds = 2
	s, _ = newSweep(2, st.Effort, sim.Lookup([]float64{0.1, 0.05}))
	run(t, s, st)
	if got := st.Values(&st.Points[0]); !slices.Equal(got, []float64{0.1, 0.1}) {
		t.Errorf("got %v", got)
	}
}
