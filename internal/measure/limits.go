package measure

import (
	"context"
	"errors"
	"fmt"

	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file holds a whole command to -max-runs and -max-time.

// startLimits returns a context that ends when the time is up, and any run with it.
func (s *session) startLimits(ctx context.Context) (context.Context, context.CancelFunc) {
	s.limits = sweep.NewLimits(s.Effort, s.Now)
	if s.Effort.MaxTime == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, s.Effort.MaxTime, study.ErrLimit)
}

// afterLimits returns the error of a session. A limit is one only if it left some study without an answer.
func (s *session) afterLimits(ctx context.Context, err error, jobs []*job) error {
	timeIsUp := errors.Is(context.Cause(ctx), study.ErrLimit)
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
