// Package sweep runs a study's settings in interleaved rounds, until its
// questions are answered or its budget ends. It sees a target and a clock, and
// knows nothing of processes, files or reports, nor of what the questions are.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A Sweep is the means to sample one study.
type Sweep struct {
	Target    target.Target // already open
	Questions []judge.Question
	Seed      uint64 // of the order within rounds
	Now       func() time.Time

	// The callbacks are optional, and are called only between runs.
	Sampled  func(study.Setting, study.Sample) error // with every sample that is kept, failed or not
	Progress func(Progress)

	start   time.Time
	slowest time.Duration   // of the runs that succeeded
	took    []time.Duration // by each point's latest run
}

// Run adds samples to rec, carrying on from any that it has, and says in it why
// it stopped. Cancelling ctx is not an error: rec keeps what was measured.
func (s *Sweep) Run(ctx context.Context, rec *study.Record) error {
	stop, err := s.rounds(ctx, rec)
	if err != nil {
		stop = study.Interrupted
	}
	rec.Stopped = stop
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (s *Sweep) rounds(ctx context.Context, rec *study.Record) (study.Stop, error) {
	s.begin()
	s.took = make([]time.Duration, len(rec.Points))
	if err := s.warmUp(ctx, rec); err != nil {
		return "", err
	}
	for done := 0; ; done++ {
		points := s.needed(rec)
		switch {
		case len(points) == 0 && rec.Effort.Rounds > 0:
			return study.Rounds, nil
		case len(points) == 0:
			return study.Decided, nil
		case done > 0 && spent(rec.Effort, s.elapsed(), done):
			return study.Budget, nil
		}
		if err := s.round(ctx, rec, points, done); err != nil {
			return "", err
		}
	}
}

// needed returns the points of the next round, in ascending order.
func (s *Sweep) needed(rec *study.Record) []int {
	needs := make([]bool, len(rec.Points))
	if fixed := rec.Effort.Rounds; fixed > 0 {
		for i := range needs {
			needs[i] = rec.Points[i].N < fixed
		}
	} else {
		for _, q := range s.Questions {
			q.Needs(rec, needs)
		}
	}
	var points []int
	for i, needed := range needs {
		if needed && rec.Points[i].Failure == nil {
			points = append(points, i)
		}
	}
	return points
}

// warmUp runs from the smallest setting, so that a target can take that one as its reference.
func (s *Sweep) warmUp(ctx context.Context, rec *study.Record) error {
	points := s.needed(rec)
	if len(points) == 0 {
		return nil
	}
	if base := rec.Baseline(); base >= 0 && points[0] != base {
		points = slices.Insert(points, 0, base)
	}
	for range rec.Effort.Warmup {
		for _, i := range points {
			if rec.Points[i].Failure != nil {
				continue
			}
			s.notify(Progress{Phase: WarmingUp, Setting: rec.Points[i].Setting})
			sample, err := s.runPoint(ctx, rec, i)
			if err == nil && sample.Failure != nil {
				err = s.keep(rec, i, sample) // only the timing is discarded
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// round runs each of the points once, in an order that the seed and the round's number fix.
func (s *Sweep) round(ctx context.Context, rec *study.Record, points []int, done int) error {
	round := rec.LastRound() + 1
	rng := rand.New(rand.NewPCG(s.Seed, uint64(round)))
	rng.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	progress := s.roundProgress(rec, points, round, done)
	for _, i := range points {
		s.notify(progress)
		sample, err := s.runPoint(ctx, rec, i)
		if err != nil {
			return err
		}
		sample.Round = round
		if err := s.keep(rec, i, sample); err != nil {
			return err
		}
	}
	return nil
}

// keep adds a sample to point i.
func (s *Sweep) keep(rec *study.Record, i int, sample study.Sample) error {
	rec.Points[i].Add(sample)
	if s.Sampled == nil {
		return nil
	}
	return s.Sampled(rec.Points[i].Setting, sample)
}

func (s *Sweep) runPoint(ctx context.Context, rec *study.Record, i int) (study.Sample, error) {
	before := s.Now()
	sample, err := s.run(ctx, &rec.Plan, rec.Points[i].Setting)
	s.took[i] = s.Now().Sub(before)
	return sample, err
}

// run takes one sample. A failure of the setting's own is that sample's outcome, and no error.
func (s *Sweep) run(ctx context.Context, plan *study.Plan, setting study.Setting) (study.Sample, error) {
	if err := ctx.Err(); err != nil {
		return study.Sample{}, err
	}
	timeout, before := s.timeout(plan.Effort), s.Now()
	var sample study.Sample
	err := s.Target.Start(ctx, setting, timeout)
	if err == nil {
		sample, err = s.Target.Run(ctx, setting, timeout)
	}
	if err := s.Target.Stop(); err != nil {
		return study.Sample{}, err
	}
	if err == nil {
		err = checkObjective(sample, plan.Objective)
	}
	// A run that fails as the sweep is interrupted was probably ended by that.
	if failure, ok := errors.AsType[*study.Failure](err); ok && ctx.Err() == nil {
		return study.Sample{Failure: failure}, nil
	}
	if err == nil {
		s.slowest = max(s.slowest, s.Now().Sub(before))
	}
	return sample, err
}

// checkObjective fails a sample whose ratios to others would mean nothing.
func checkObjective(sample study.Sample, objective study.Metric) error {
	value, _ := sample.Value(objective.Unit)
	if value > 0 && !math.IsInf(value, 0) {
		return nil
	}
	return &study.Failure{Reason: fmt.Sprintf("measured %g; a metric must be positive and finite", value)}
}
