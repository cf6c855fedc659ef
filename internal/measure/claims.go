package measure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// slice is how long one study samples before the next turn is given out.
// Short turns spread a study over time, and so over the machine's drift.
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

// promise is in proportion to the claims that another second on the job would decide.
// A claim that has stayed open for long is likely to need as long again.
func (j *job) promise() float64 {
	return float64(len(j.claimQuestions())) / (j.sweep.Sampled() + slice).Seconds()
}

// behind reports whether outside load has cost so much of the overall time that
// the claims need all the rest. Profiles are then given up, unless the user keeps them.
func (s *session) behind() bool {
	const least = 5 * time.Second
	return s.overall > 0 && s.Profiles == "" && s.neighbours.Lost() > max(least, s.overall/25)
}

// allowed returns the overall time, with what outside load took of it given back, up to a fifth.
func (s *session) allowed() time.Duration { return s.overall + min(s.neighbours.Lost(), s.overall/5) }

// settleClaims shares what is left of the time since start among the claims that are still open.
func (s *session) settleClaims(ctx context.Context, batches []*batch, start time.Time) error {
	var open []*job
	for _, b := range batches {
		open = append(open, b.open()...)
	}
	for len(open) > 0 && ctx.Err() == nil && s.Now().Sub(start) < s.allowed() {
		j := slices.MaxFunc(open, func(a, b *job) int { return cmp.Compare(a.promise(), b.promise()) })
		s.index = j.index
		err := j.sweep.Extend(ctx, j.record, j.claimQuestions(), study.Effort{Budget: slice})
		if err := errors.Join(err, s.journal.Stopped(j.record)); err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(j *job) bool { return len(j.claimQuestions()) == 0 })
	}
	return nil
}
