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

func waiting(s *signals) *result.Limit {
	t := s.after.Trace
	if t == nil {
		return idle(s)
	}
	underACore := s.busy < 0.6*min(s.available, 1.5)
	if !underACore || t.Idle < 0.4*t.Wall {
		return nil
	}
	d := s.waits()
	d.Idle = t.Idle / t.Wall
	// What sleeps or does I/O sets the pace. The rest queue behind it, as at a semaphore.
	where := hottest(t.Waits.Of(outside...))
	queue := hottest(t.Waits.Of(study.Send, study.Receive, study.Select, study.Cond))
	if len(queue) > 0 && len(where) < mostLines {
		where = append(where, queue[0])
	}
	return &result.Limit{Diagnosis: d, Where: where}
}

// idle is the waiting rule without a trace. It cannot say what is waited for.
func idle(s *signals) *result.Limit {
	u := s.total(s.step.To)
	crowdedOut := u.Outside > 0.3*u.Elapsed*s.rec.Machine.Usable() // it may be waiting for a core
	if !(s.busy < 0.5) || crowdedOut {
		return nil
	}
	d := s.waits()
	d.System = s.systemSigns()
	return &result.Limit{Diagnosis: d}
}

// waits estimates the capacity of what is waited for.
func (s *signals) waits() Waits {
	first := &s.res.Points[s.step.line[0]]
	countsWorkers := s.step.Axis.Counts && !study.LimitsThreads(s.step.Axis.Name) && s.amount(first) > 0
	if !countsWorkers {
		t := s.after.Trace
		if t == nil || t.Waits.Seconds(outside...) <= 0 {
			return Waits{}
		}
		return Waits{TracedCapacity: max(1, t.Waits.Seconds(outside...)/t.Wall)}
	}
	// While waits overlap, the speedup is the growth in workers. Where it ends, so does the capacity.
	capacity := s.amount(first) * max(s.from.Speedup, s.to.Speedup) / first.Speedup
	if capacity > 0.7*s.amount(s.to) {
		return Waits{Overlapping: true}
	}
	return Waits{PlateauCapacity: capacity}
}
