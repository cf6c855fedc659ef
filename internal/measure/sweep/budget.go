package sweep

import (
	"time"

	"github.com/sweetspot/sweetspot/internal/judge/race"
	"github.com/sweetspot/sweetspot/internal/study"
)

// With no budget, a sweep ends once it has used both the time and the rounds of either limit.
var defaultLimits = [...]struct {
	time   time.Duration
	rounds int
}{{time.Minute, 30}, {10 * time.Minute, 3}}

// spent reports whether no further round may start.
func (p Plan) spent(elapsed time.Duration, rounds int) bool {
	if p.Budget > 0 {
		return elapsed >= p.Budget && rounds >= p.Least
	}
	if p.Rounds > 0 {
		return false
	}
	for _, limit := range defaultLimits {
		if elapsed >= limit.time && rounds >= limit.rounds {
			return true
		}
	}
	return false
}

// total returns the longest that the sweep should take, if further rounds take perRound.
// The study is at the given round, and this sweep has finished done of them.
func (p Plan) total(elapsed, perRound time.Duration, round, done int) time.Duration {
	after := func(rounds int) time.Duration { return elapsed + time.Duration(max(rounds, 1))*perRound }
	switch {
	case p.Rounds > 0 && p.Budget > 0:
		return min(after(p.Rounds-round+1), max(p.Budget, after(1)))
	case p.Rounds > 0:
		return after(p.Rounds - round + 1)
	case p.Budget > 0:
		return max(p.Budget, after(p.Least-done))
	}
	quick, slow := defaultLimits[0], defaultLimits[1]
	return min(max(quick.time, after(quick.rounds-done)), max(slow.time, after(slow.rounds-done)))
}

// A Phase is a stage of measuring a study.
type Phase string

const (
	Searching  Phase = "searching"
	WarmingUp  Phase = "warming up"
	Racing     Phase = "round"
	Explaining Phase = "profiling"
)

// Progress describes a sweep between two runs.
type Progress struct {
	Phase   Phase
	Setting study.Setting // about to run, outside the rounds
	Round   int
	Leader  study.Setting // what would be recommended now, if anything
	Elapsed time.Duration
	Total   time.Duration // the longest that the sweep should take; zero until known
}

func (s *Sweep) notify(p Progress) {
	if s.Progress != nil {
		p.Elapsed = s.elapsed()
		s.Progress(p)
	}
}

// reporter returns the function that reports progress during one round.
func (s *Sweep) reporter(st *study.Record, rc *race.Race, order []int, took []time.Duration, round, done int) func() {
	if s.Progress == nil {
		return func() {}
	}
	p := Progress{Phase: Racing, Round: round}
	if choice, _ := rc.Choice(); choice >= 0 && st.Kind == study.Sweep {
		p.Leader = st.Points[choice].Setting
	}
	var perRound time.Duration
	for _, i := range order {
		perRound += took[i]
	}
	if perRound > 0 {
		p.Total = s.Plan.total(s.elapsed(), perRound, round, done)
	}
	return func() { s.notify(p) }
}
