package measure

import (
	"context"
	"errors"
	"fmt"

	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/observe/emulator"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file holds a whole command to -max-runs and -max-time.

// startLimits returns a context that ends when the time is up, and any run with it.
func (s *session) startLimits(ctx context.Context) (context.Context, context.CancelFunc) {
	s.limits = sweep.NewLimits(s.Effort, s.Now)
	if s.Effort.MaxTime == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, s.Effort.MaxTime, sweep.ErrLimit)
}

// afterLimits returns the error of a session. A limit is one only if it left some study without an answer.
func (s *session) afterLimits(ctx context.Context, err error, jobs []*job) error {
	timeIsUp := errors.Is(context.Cause(ctx), sweep.ErrLimit)
	if timeIsUp && errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	if err != nil || s.limits == nil || ctx.Err() != nil && !timeIsUp {
		return err
	}
	unmeasured := 0
	for _, j := range jobs {
		if j.record == nil || !j.record.Tried() {
			unmeasured++
		}
	}
	limit := fmt.Sprintf("-max-runs %d", s.Effort.MaxRuns)
	if s.Effort.MaxTime > 0 && !s.limits.OutOfRuns() {
		limit = fmt.Sprintf("-max-time %s", s.Effort.MaxTime)
	}
	switch unmeasured {
	case len(jobs):
		return fmt.Errorf("%s was used up before any run was timed; allow more", limit)
	case 0:
		return nil
	}
	return fmt.Errorf("%s left %d of the %d studies unmeasured; allow more, or add -resume", limit, unmeasured, len(jobs))
}

// keepForEvidence holds back a part of a job's limits for its untimed runs, until release is called.
func (s *session) keepForEvidence(j *job) (release func()) {
	const sweepShare = 0.7 // profiles and a forecast take about as long as a short race
	if _, profiled := j.Target.(observe.Profiler); profiled && s.Explain {
		return s.limits.Narrow(sweepShare)
	}
	if j.Plan.Forecast > 0 {
		s.limits.HoldBack(1)
	}
	return func() { s.limits.HoldBack(0) }
}

// limited returns a profiler whose runs count towards the limits.
func limited(p observe.Profiler, limits *sweep.Limits) observe.Profiler {
	if e, ok := p.(observe.Emulator); ok {
		return limitedEmulator{limitedProfiler{p, limits}, e}
	}
	return limitedProfiler{p, limits}
}

type limitedProfiler struct {
	observe.Profiler
	limits *sweep.Limits
}

func (l limitedProfiler) Profile(ctx context.Context, s study.Setting, r observe.Request) (observe.Run, error) {
	if err := l.limits.Take(1, 0); err != nil {
		return observe.Run{}, err
	}
	return l.Profiler.Profile(ctx, s, r)
}

type limitedEmulator struct {
	limitedProfiler
	emulator observe.Emulator
}

func (l limitedEmulator) Emulate(ctx context.Context, s study.Setting, ops int, r emulator.Request) error {
	if err := l.limits.Take(1, 0); err != nil {
		return err
	}
	return l.emulator.Emulate(ctx, s, ops, r)
}

func (l limitedEmulator) RunOn(ctx context.Context, s study.Setting, cores int) (study.Sample, error) {
	if err := l.limits.Take(1, 0); err != nil {
		return study.Sample{}, err
	}
	return l.emulator.RunOn(ctx, s, cores)
}
