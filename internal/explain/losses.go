package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file divides the time that a step lost among its causes.

// Shares are parts of the time of the cores that the larger setting could use.
type shares struct {
	lock, collector, waiting, sharing float64
	alone                             map[study.Role]float64
}

var aloneRoles = []study.Role{study.Parent, study.Straggler, study.Producer, study.Consumer}

// attribute returns the losses that are large enough to name, the largest
// first, and the share of the cores that is lost to no known cause.
func (s *signals) attribute() (losses []result.Loss, unexplained float64) {
	idle, waste := s.lost()
	if s.handsOver() {
		// A core that waits for a hand-over is lost to it too, so the trace would blame whoever happens to run.
		overhead := (1 - idle) * s.after.CPU.Share(messaging...)
		return []result.Loss{s.handoff(idle + max(waste, overhead))}, 0
	}
	if s.after.Threads != nil {
		losses = s.observedLosses(idle, waste)
	} else {
		losses = s.profiledLosses(idle, waste)
	}
	slices.SortStableFunc(losses, func(a, b result.Loss) int { return cmp.Compare(b.Share, a.Share) })

	unexplained = idle + waste
	for _, l := range losses {
		unexplained -= l.Share
	}
	if s.fillsCores() && (len(losses) == 0 || losses[0].Share < matters) {
		return nil, 0
	}
	const least = noticeable / 2
	return slices.DeleteFunc(losses, func(l result.Loss) bool { return l.Share < least }), unexplained
}

// profiledLosses divides the idle and the wasted time by a Go program's trace and profiles.
func (s *signals) profiledLosses(idle, waste float64) []result.Loss {
	by := shares{alone: map[study.Role]float64{}}
	idle += s.divideWaste(&by, waste)
	s.divideIdle(&by, idle)

	losses := []result.Loss{s.collector(by.collector)}
	add := func(share float64, loss func(float64) result.Loss) {
		if share > 0 {
			losses = append(losses, loss(share))
		}
	}
	add(by.lock, s.lock)
	add(by.waiting, s.waiting)
	add(by.sharing, s.sharing)
	for _, role := range aloneRoles {
		add(by.alone[role], func(share float64) result.Loss { return s.alone(role, share) })
	}
	return slices.DeleteFunc(losses, func(l result.Loss) bool { return l.Diagnosis == nil })
}

// lost returns the share of the cores that is idle, and the share that goes on
// the same work taking more CPU time than the hardware explains.
func (s *signals) lost() (idle, waste float64) {
	if math.IsNaN(s.busy) {
		return 0, 0
	}
	used := min(1, s.busy/s.available)
	if s.growth > 1 && !s.workCostsTheSame() {
		waste = used * (1 - 1/s.growth)
	}
	if s.spins() {
		waste = max(waste, used*s.after.CPU.Share(study.Lock))
	}
	return 1 - used, waste
}

// divideWaste goes by what grew from one CPU profile to the next. It returns
// the part that is only idle threads looking for work.
func (s *signals) divideWaste(by *shares, waste float64) (idle float64) {
	if s.before.CPU == nil || s.after.CPU == nil || waste == 0 {
		return 0
	}
	added := func(activities ...study.Activity) float64 {
		return max(0, max(1, s.growth)*s.after.CPU.Share(activities...)-s.before.CPU.Share(activities...))
	}
	lock, own, looking := added(study.Lock), added(ownWork...), added(messaging...)
	collector, kernel := added(study.Collect, study.Allocate), added(study.Syscall)
	all := lock + own + looking + collector + kernel
	if all == 0 {
		return 0
	}
	if s.spins() { // what a contended lock guards moves between the cores with it, and its waiters must be woken
		lock, own, looking = lock+own+looking, 0, 0
	}
	by.lock, by.sharing, by.collector = waste*lock/all, waste*own/all, waste*collector/all
	return waste * looking / all
}

// divideIdle goes by the trace. Tracing slows a program, so its shares are scaled to fit what the timed runs lost.
func (s *signals) divideIdle(by *shares, idle float64) {
	t := s.after.Trace
	if t == nil || t.Wall == 0 {
		by.lock += min(idle, s.lockWaiters()/s.available)
		return
	}
	others := (s.available - 1) / s.available // idle while one goroutine runs
	pauses := t.Pauses / t.Wall
	stopped := max(0, t.Idle/t.Wall-pauses)
	forLock, forOutside := t.Waits.Seconds(study.Lock), t.Waits.Seconds(outside...)
	if forOutside == 0 && s.after.CPU.Share(study.Collect) >= noticeable {
		pauses, stopped = pauses+stopped, 0 // the goroutines are waiting to assist it
	}
	// With no goroutine at work, it is a lock's doing if as many wait for that as for the world outside.
	behindLock := 0.0
	if forLock > 0 {
		behindLock = stopped * min(1, 2*forLock/(forLock+forOutside))
	}
	lock, waiting := behindLock+others*t.Alone(study.Holder), stopped-behindLock
	traced := lock + waiting + pauses
	for _, role := range aloneRoles {
		traced += others * t.Alone(role)
	}
	// On many cores a lock's holder is seldom alone, but its waiters still leave theirs idle.
	queued := max(0, min(idle-traced, s.lockWaiters()/s.available-lock))
	lock, traced = lock+queued, traced+queued
	if traced == 0 {
		return
	}
	const mostStretch = 2 // beyond which the trace has missed something
	scale := min(idle/traced, mostStretch)
	by.lock, by.waiting, by.collector = by.lock+scale*lock, scale*waiting, by.collector+scale*pauses
	for _, role := range aloneRoles {
		by.alone[role] = scale * others * t.Alone(role)
	}
	// A contended lock is unfair, so some of its workers finish long before the rest.
	unfair := by.alone[study.Straggler]
	if !s.spins() {
		unfair = min(unfair, by.lock)
	}
	by.lock += unfair
	by.alone[study.Straggler] -= unfair
}
