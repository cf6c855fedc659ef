package explain

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Contention says that goroutines contend for a lock. A figure too small to matter is zero.
type Contention struct {
	Spinning    float64 // the share of the CPU
	Waiters     float64 // goroutines, on average
	HolderAlone float64 // the share of the time
}

func (Contention) Cause() result.Cause { return Lock }

// lock looks for waiters and for spinning, since a mutex that is held briefly shows only the second.
func lock(s *signals) *result.Limit {
	cpu, trace := s.after.CPU, s.after.Trace
	spinning := cpu.Share(study.Lock)
	waiters := 0.0
	if block := s.after.Block; block != nil {
		waiters = block.Seconds(study.Lock) / block.Wall
	}
	// Waiters pile up behind a holder that is merely preempted. They matter only if a core is idle meanwhile.
	nearlyAll := 0.9 * s.available
	spins := spinning >= 0.1
	starved := waiters >= 0.25 && s.busy < nearlyAll
	held := trace.Alone(study.Holder) >= 0.3 && !(s.busy >= nearlyAll)
	ofChannels := cpu.Share(study.Channel) > max(0.25, 2*spinning) // which have locks of their own
	if !spins && !starved && !held || ofChannels {
		return nil
	}
	d := Contention{Spinning: above(0.03, spinning), Waiters: above(0.05, waiters)}
	if held {
		d.HolderAlone = trace.Alone(study.Holder)
	}
	return &result.Limit{Diagnosis: d, Where: s.lockLines(spins)}
}

// lockLines returns where the lock is taken, by the best witness, and where it is released.
func (s *signals) lockLines(spins bool) []study.Location {
	where := hottest(s.after.CPU.Of(study.Lock))
	if waits := hottest(s.after.Block.Of(study.Lock)); !spins && len(waits) > 0 {
		where = waits
	}
	if len(where) == 0 {
		where = soloLines(s.after.Trace, study.Holder)
	}
	// The mutex profile names where the lock is released, which is the end of what it guards.
	ends := hottest(s.after.Mutex.Of())
	if len(ends) > 0 && len(where) < mostLines && !slices.Contains(where, ends[0]) {
		where = append(where, ends[0])
	}
	return where
}
