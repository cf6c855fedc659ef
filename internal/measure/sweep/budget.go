package sweep

import (
	"math"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Limit ends a sweep that has used both its time and its rounds.
type Limit struct {
	Time   time.Duration
	Rounds int
}

// DefaultLimits apply with no budget or hard limit.
// The first bounds a quick command, and the second one that takes minutes a run.
func DefaultLimits() []Limit { return []Limit{{time.Minute, 30}, {10 * time.Minute, 3}} }

// overtime is how many times the default limits a sweep may take, to clear a gate that chance may be blocking.
// That halves the noise in its estimate.
const overtime = 4

// mustStop reports whether no further round may start, after so many.
func (s *Sweep) mustStop(rec *study.Record, e study.Effort, rounds int) bool {
	if rounds == 0 || !spent(e, s.elapsed(), rounds) {
		return false
	}
	return e.Budget > 0 || spent(e, s.elapsed()/overtime, rounds/overtime) || !judge.BlockedUndecided(rec, s.Scope)
}

// spent reports whether a sweep has used its budget, or the default limits.
func spent(e study.Effort, elapsed time.Duration, rounds int) bool {
	if e.Budget > 0 {
		return elapsed >= e.Budget && rounds >= e.LeastRounds
	}
	if e.Rounds > 0 || e.Limited() {
		return false
	}
	for _, limit := range DefaultLimits() {
		if elapsed >= limit.Time && rounds >= limit.Rounds {
			return true
		}
	}
	return false
}

// longest returns the longest that the sweep should take, if further rounds take perRound.
// The study is at the given round, and this sweep has finished done of them.
func longest(e study.Effort, elapsed, perRound time.Duration, round, done int) time.Duration {
	after := func(rounds int) time.Duration { return elapsed + time.Duration(max(rounds, 1))*perRound }
	switch {
	case e.Rounds > 0 && e.Budget > 0:
		return min(after(e.Rounds-round+1), max(e.Budget, after(1)))
	case e.Rounds > 0:
		return after(e.Rounds - round + 1)
	case e.Budget > 0:
		return max(e.Budget, after(e.LeastRounds-done))
	case e.Limited():
		return math.MaxInt64
	}
	quick, slow := DefaultLimits()[0], DefaultLimits()[1]
	return min(max(quick.Time, after(quick.Rounds-done)), max(slow.Time, after(slow.Rounds-done)))
}

// slowRun is the length from which a job is spared the runs that are merely nice to have.
const slowRun = 10 * time.Second

// affordsWarmUp reports whether the next setting gets its warm-up. A slow job gets one in all, to fill the caches.
func (s *Sweep) affordsWarmUp(rec *study.Record) bool {
	switch e := rec.Effort; {
	case e.WarmupAsked:
		return true
	case s.paces.runs == 0 && e.MaxTime > 0: // that run may be the only one
		return false
	}
	return s.paces.quickest < slowRun && !s.tight(rec)
}

// begin starts the budget's clock, unless a search already has.
func (s *Sweep) begin() {
	if s.start.IsZero() {
		s.start = s.Now()
	}
}

func (s *Sweep) elapsed() time.Duration { return s.Now().Sub(s.start) }
