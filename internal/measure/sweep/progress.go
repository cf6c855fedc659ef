package sweep

import (
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Phase is a stage of measuring a study.
type Phase string

const (
	Searching  Phase = "searching"
	WarmingUp  Phase = "warming up"
	Racing     Phase = "round"
	Checking   Phase = "checking the order at"
	Waiting    Phase = "waiting for other work to pause"
	Explaining Phase = "profiling"
	Observing  Phase = "observing"
	Emulating  Phase = "emulating more cores"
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

// A leading question can say which setting is ahead.
type leading interface {
	Leader(*study.Record) study.Setting
}

// roundProgress describes a round that is about to run the given points, after done others of this sweep.
func (s *Sweep) roundProgress(rec *study.Record, points []int, round, done int) Progress {
	p := Progress{Phase: Racing, Round: round}
	if s.Progress == nil {
		return p
	}
	for _, q := range s.questions {
		if q, ok := q.(leading); ok {
			p.Leader = q.Leader(rec)
		}
	}
	var perRound time.Duration
	for _, i := range points {
		perRound += s.points[i].took
	}
	if perRound > 0 {
		p.Total = longest(rec.Effort, s.elapsed(), perRound, round, done)
	}
	return p
}
