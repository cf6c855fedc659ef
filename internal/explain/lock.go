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

// spins reports whether goroutines fight for a mutex. One that is held briefly shows only this, and no waiters.
func (s *signals) spins() bool { return s.after.CPU.Share(study.Lock) >= noticeable }

// lockWaiters returns how many goroutines wait for a mutex, on average.
func (s *signals) lockWaiters() float64 {
	if block := s.after.Block; block != nil {
		return block.Seconds(study.Lock) / block.Wall
	}
	return 0
}

func (s *signals) lock(share float64) result.Loss {
	const worthShowing = 0.04
	d := Contention{
		Spinning:    above(worthShowing, s.after.CPU.Share(study.Lock)),
		Waiters:     above(worthShowing, s.lockWaiters()),
		HolderAlone: above(matters, s.after.Trace.Alone(study.Holder)),
	}
	return result.Loss{Diagnosis: d, Where: s.lockLines(), Share: share}
}

// lockLines returns where the lock is taken, by the best witness, and where it is released.
func (s *signals) lockLines() []study.Location {
	where := hottest(s.after.CPU.Of(study.Lock))
	if waits := hottest(s.after.Block.Of(study.Lock)); !s.spins() && len(waits) > 0 {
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
