package explain

import (
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Waits says that the workload waits for something other than the CPU. A figure that is unknown is zero.
type Waits struct {
	Idle        float64 // the share of the trace in which no goroutine has work
	Overlapping bool    // more workers still help, so it is no limit yet

	// How many waits can go on at once, by the plateau or else by the trace.
	PlateauCapacity, TracedCapacity float64

	System SystemSigns // in place of a trace
}

func (Waits) Cause() result.Cause { return Waiting }

// outside are the waits that no goroutine of the program ends.
var outside = []study.Activity{study.Sleep, study.Network, study.Syscall}

// waiting returns the loss from the time in which no goroutine has work.
func (s *signals) waiting(share float64) result.Loss {
	t := s.after.Trace
	// What sleeps or does I/O sets the pace. The rest queue behind it, as at a semaphore.
	where := hottest(t.Waits.Of(outside...))
	queue := hottest(t.Waits.Of(study.Send, study.Receive, study.Select, study.Cond))
	if len(queue) > 0 && len(where) < mostLines {
		where = append(where, queue[0])
	}
	d := s.waits()
	d.Idle = t.Idle / t.Wall
	return result.Loss{Diagnosis: d, Where: where, Share: share}
}

// mostlyWaits reports, for want of a trace, whether the workload uses under half a core, though it could have more.
func (s *signals) mostlyWaits() bool {
	const crowdedOut = 0.3 // of the machine: with more taken by others, it may be waiting for a core
	u := s.total(s.step.To)
	return s.after.Trace == nil && s.busy < 0.5 && u.Outside <= crowdedOut*u.Elapsed*s.rec.Machine.Usable()
}

// untracedWaits cannot say what is waited for.
func (s *signals) untracedWaits() Waits {
	d := s.waits()
	d.System = s.systemSigns()
	return d
}

// waits estimates the capacity of what is waited for.
func (s *signals) waits() Waits {
	first := &s.res.Points[s.step.Line[0]]
	countsWorkers := s.step.Axis.Counts && !study.LimitsThreads(s.step.Axis.Name) && s.amount(first) > 0
	if !countsWorkers {
		t := s.after.Trace
		if t == nil || t.Waits.Seconds(outside...) <= 0 {
			return Waits{}
		}
		if s.speedup > full*s.amount(s.to)/s.amount(s.from) {
			return Waits{Overlapping: true} // more threads start more goroutines, as RunParallel does
		}
		return Waits{TracedCapacity: max(1, t.Waits.Seconds(outside...)/t.Wall)}
	}
	// While waits overlap, the speedup is the growth in workers. Where it ends, so does the capacity.
	capacity := s.amount(first) * max(s.from.Speedup, s.to.Speedup) / first.Speedup
	const nearlyAll = 0.7 // of the workers
	if capacity > nearlyAll*s.amount(s.to) {
		return Waits{Overlapping: true}
	}
	return Waits{PlateauCapacity: capacity}
}
