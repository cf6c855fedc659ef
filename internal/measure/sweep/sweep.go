// Package sweep runs a study's settings in interleaved rounds until the race
// or the budget ends. It sees a Target and a clock, and knows nothing of
// processes, files or reports.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge/race"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Target is what gets measured.
type Target interface {
	// Run measures a setting once, giving up after timeout. An error of type
	// *study.Failure drops that setting; any other error ends the sweep.
	Run(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error)
}

// A Plan says how long to sample.
type Plan struct {
	Warmup  int           // discarded runs of each setting
	Rounds  int           // exactly this many samples of each setting, with no racing; zero to race
	Budget  time.Duration // start no round after this; zero for the default limits
	Least   int           // rounds that a Budget may not cut short
	Timeout time.Duration // for each run; zero for the default
	Seed    uint64        // of the order within rounds

	// Hold, if set, marks the settings that some question other than the race,
	// such as a gate or a claim, still needs.
	Hold func(st *study.Record, needs []bool)
}

// A Sweep is the means to sample one study.
type Sweep struct {
	Target   Target
	Plan     Plan
	Now      func() time.Time
	Softness race.Softness

	// The callbacks are optional, and are called only between runs.
	Sampled  func(study.Setting, study.Sample) error
	Failed   func(study.Setting, *study.Failure) error
	Progress func(Progress)

	start   time.Time
	slowest time.Duration
}

// MinRounds is the fewest samples that give a 95% interval. The baseline and
// the sweet spot get at least that many, so that the headline speedup has one.
const MinRounds = 6

// Run samples st, carrying on from any samples that it has, and sets
// st.Stopped. Cancelling ctx is not an error: st keeps what was measured.
func (s *Sweep) Run(ctx context.Context, st *study.Record) error {
	err := s.rounds(ctx, st)
	if err != nil && ctx.Err() != nil {
		st.Stopped = study.Interrupted
		return nil
	}
	return err
}

func (s *Sweep) rounds(ctx context.Context, st *study.Record) error {
	s.begin()
	rc := race.Replay(st, s.Softness)
	took := make([]time.Duration, len(st.Points)) // by each setting's latest run
	if err := s.warmUp(ctx, st, s.next(st, rc), took); err != nil {
		return err
	}
	for done := 0; ; done++ {
		rc = rc.Update(st)
		order := s.next(st, rc)
		switch {
		case len(order) == 0 && s.Plan.Rounds > 0:
			st.Stopped = study.Rounds
			return nil
		case len(order) == 0:
			st.Stopped = study.Decided
			return nil
		case done > 0 && s.Plan.spent(s.elapsed(), done):
			st.Stopped = study.Budget
			return nil
		}
		round := st.LastRound() + 1
		rng := rand.New(rand.NewPCG(s.Plan.Seed, uint64(round)))
		rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		report := s.reporter(st, rc, order, took, round, done)
		for _, i := range order {
			report()
			sample, err := s.try(ctx, &st.Points[i], &took[i])
			if err != nil {
				return err
			}
			if sample == nil {
				continue
			}
			sample.Round = round
			st.Points[i].Add(*sample)
			if s.Sampled != nil {
				if err := s.Sampled(st.Points[i].Setting, *sample); err != nil {
					return err
				}
			}
		}
	}
}

// warmUp runs from the smallest setting, so that a target can take that one as its reference.
func (s *Sweep) warmUp(ctx context.Context, st *study.Record, first []int, took []time.Duration) error {
	if len(first) == 0 {
		return nil
	}
	if base := st.Baseline(); base >= 0 && first[0] != base {
		first = slices.Insert(first, 0, base)
	}
	for range s.Plan.Warmup {
		for _, i := range first {
			if p := &st.Points[i]; p.Failure == nil {
				s.notify(Progress{Phase: WarmingUp, Setting: p.Setting})
				if _, err := s.try(ctx, p, &took[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// next returns the settings of the next round, in ascending order.
func (s *Sweep) next(st *study.Record, rc *race.Race) []int {
	needs := make([]bool, len(st.Points))
	switch {
	case s.Plan.Rounds > 0:
		for i := range needs {
			needs[i] = st.Points[i].N < s.Plan.Rounds
		}
	case st.Kind == study.Sweep:
		needs = Needs(st, rc)
	}
	if s.Plan.Hold != nil && s.Plan.Rounds == 0 {
		s.Plan.Hold(st, needs)
	}
	var order []int
	for i, needed := range needs {
		if needed && st.Points[i].Failure == nil {
			order = append(order, i)
		}
	}
	return order
}

// Needs returns the settings that the race needs next, with those that the headline speedup needs.
func Needs(st *study.Record, rc *race.Race) []bool {
	needs := rc.Needs()
	for i := range st.Points {
		if p := &st.Points[i]; p.Failure == nil && p.N < 3 {
			needs[i] = true // even a setting over the memory limit gets a median
		}
	}
	base := st.Baseline()
	choice, _ := rc.Choice()
	if base >= 0 && choice >= 0 && len(st.Ratios(&st.Points[base], &st.Points[choice])) < MinRounds {
		needs[base], needs[choice], needs[rc.Incumbent()] = true, true, true
		for i := range needs {
			needs[i] = needs[i] || rc.Recheck(i)
		}
	}
	return needs
}

// try runs p once. It returns no sample if the run failed, and marks p.
func (s *Sweep) try(ctx context.Context, p *study.Point, took *time.Duration) (*study.Sample, error) {
	before := s.Now()
	sample, failure, err := s.run(ctx, p.Setting)
	*took = s.Now().Sub(before)
	if err != nil {
		return nil, err
	}
	if failure == nil {
		return &sample, nil
	}
	p.Failure = failure
	if s.Failed != nil {
		err = s.Failed(p.Setting, failure)
	}
	return nil, err
}

func (s *Sweep) run(ctx context.Context, setting study.Setting) (study.Sample, *study.Failure, error) {
	if err := ctx.Err(); err != nil {
		return study.Sample{}, nil, err
	}
	timeout := s.Plan.Timeout
	if timeout == 0 {
		timeout = max(10*time.Minute, 20*s.slowest)
	}
	before := s.Now()
	sample, err := s.Target.Run(ctx, setting, timeout)
	if err != nil {
		if failure, ok := errors.AsType[*study.Failure](err); ok && ctx.Err() == nil {
			return sample, failure, nil
		}
		return sample, nil, err
	}
	if value := sample.Readings[0].Value; !(value > 0) || math.IsInf(value, 0) {
		return sample, &study.Failure{Reason: fmt.Sprintf("measured %g; a metric must be positive and finite", value)}, nil
	}
	s.slowest = max(s.slowest, s.Now().Sub(before))
	return sample, nil, nil
}

// begin starts the budget's clock, unless a search already has.
func (s *Sweep) begin() {
	if s.start.IsZero() {
		s.start = s.Now()
	}
}

func (s *Sweep) elapsed() time.Duration { return s.Now().Sub(s.start) }
