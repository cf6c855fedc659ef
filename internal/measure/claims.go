package measure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// slice is how long one study samples before the next open one has its turn.
// Short turns spread a study over time, and so over the machine's moods.
const slice = time.Second

// claimQuestions returns the job's claims that more samples could decide.
func (j *job) claimQuestions() []judge.Question {
	var open []judge.Question
	for _, c := range j.Plan.Claims {
		if j.record != nil && judge.Claim(c).Answer(j.record).Outcome == result.Undecided {
			open = append(open, judge.Claim(c))
		}
	}
	return open
}

// firstTurn gives a study's claims the rounds that they need at the least, and
// a little time. So clear ones are decided at once, however short its own budget.
func (j *job) firstTurn(ctx context.Context) error {
	const fewestRounds = 7 // that can decide a claim at 95% confidence
	open := j.claimQuestions()
	if len(open) == 0 || ctx.Err() != nil {
		return nil
	}
	return j.sweep.Extend(ctx, j.record, open, study.Effort{Budget: slice, LeastRounds: fewestRounds - j.record.LastRound()})
}

// open returns the batch's jobs that have an undecided claim.
func (b *batch) open() []*job {
	return slices.DeleteFunc(slices.Clone(b.jobs), func(j *job) bool { return len(j.claimQuestions()) == 0 })
}

// settleClaims shares the time up to the deadline among the claims that are still open.
func (s *session) settleClaims(ctx context.Context, batches []*batch, deadline time.Time) error {
	var queue []*job
	for _, b := range batches {
		queue = append(queue, b.open()...)
	}
	for len(queue) > 0 && ctx.Err() == nil && s.Now().Before(deadline) {
		j := queue[0]
		queue, s.index = queue[1:], j.index
		err := j.sweep.Extend(ctx, j.record, j.claimQuestions(), study.Effort{Budget: slice})
		if err := errors.Join(err, s.journal.Stopped(j.record)); err != nil {
			return err
		}
		if len(j.claimQuestions()) > 0 {
			queue = append(queue, j)
		}
	}
	return nil
}
