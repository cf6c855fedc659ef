package service

import (
	"time"

	"github.com/sweetspot/sweetspot/pool"
)

// A History is a pool's limit over a run. Read it only after the pool has ended.
type History []Moment

// A Moment is the limit at some time after the start.
type Moment struct {
	At    time.Duration
	Limit int
}

// Record returns the option that fills h, with times counted from now.
func (h *History) Record() pool.Option {
	start := time.Now()
	return pool.Observe(func(s pool.Stats) { *h = append(*h, Moment{time.Since(start), s.Limit}) })
}

// MeanLimit returns the mean limit over the last 2 s of RunTime.
func (h History) MeanLimit() float64 {
	sum, n := 0, 0
	for _, m := range h {
		if m.At >= RunTime-2*time.Second && m.At <= RunTime {
			sum, n = sum+m.Limit, n+1
		}
	}
	return float64(sum) / float64(n)
}

// Follows returns how long after the scenario's change the limit first lies
// between 0.8 and 2 times the new capacity, or RunTime if it never does.
func (h History) Follows(sc Scenario) time.Duration {
	for _, m := range h {
		if m.At > RunTime/2 && 5*m.Limit >= 4*sc.Later && m.Limit <= 2*sc.Later {
			return m.At - RunTime/2
		}
	}
	return RunTime
}

// Met reports whether a share of the best throughput and a mean limit are what the scenario asks for.
func (sc Scenario) Met(share, meanLimit float64) bool {
	return share >= sc.Share && meanLimit >= sc.Least && meanLimit <= sc.Most
}
