package pool

import (
	"runtime"
	"slices"
	"time"
)

// When no task ends, the running ones may be waiting for queued ones, and need more room.
// Or they may be slow, perhaps from the pool's own load, and more would bury their service.
// This file tells the two apart, by what the tasks wait for and by whether they submitted others.

// A stall is what is known of a time in which no task has ended.
type stall struct {
	quiet   time.Duration // how long it has lasted
	usual   time.Duration // for a task; zero if that is not known
	wait    wait          // the least among the tasks
	parents bool          // some of them have submitted tasks, and some of those are queued
	full    bool          // Max leaves no room
	isQueue bool
}

type remedy int

const (
	none remedy = iota
	grow
	growSlowly
	lend // the waiting tasks give up their places
)

const (
	firstLook = 20 * time.Millisecond
	// A Queue must not hold a pipeline up for long, though its stages look like tasks that wait for a timer.
	queuePatience = 100 * time.Millisecond
	// Max is a promise, so a parent has to wait this long before it stops counting.
	maxPatience = time.Second
	// Any other stall may be just a slow task, until it has lasted this long, and 30 times the usual.
	longPatience = 4 * time.Second
)

func (s stall) remedy() remedy {
	switch {
	case s.parents && s.wait >= parked && (!s.full || s.quiet >= maxPatience):
		return lend
	case s.full:
		return none
	case s.wait == entangled, s.wait == parked && s.isQueue && s.quiet >= max(queuePatience, 4*s.usual):
		return grow
	case s.quiet >= max(longPatience, 30*s.usual):
		return growSlowly
	}
	return none
}

// rescue looks into a stall, if it is time to. It needs the engine's lock, and lets go of it meanwhile.
func (e *engine[T]) rescue(quiet time.Duration) {
	const lookCost = 100 * time.Microsecond // for each goroutine: twenty times what its trace takes
	w := &e.watch
	s := stall{quiet: quiet, usual: e.gauge.usual(), isQueue: e.isQueue, full: e.running+e.lent >= e.max}
	soonest := max(firstLook, w.nextLook, w.lastLook+time.Duration(runtime.NumGoroutine())*lookCost)
	if quiet < soonest || e.queued() == 0 || e.holds > 0 || e.ready.size > 0 {
		return
	}
	var tasks []goroutineID
	for id, worker := range e.byID {
		if worker.busy {
			tasks, s.parents = append(tasks, id), s.parents || worker.parent && e.backlog.size > 0
		}
	}
	if !s.parents && (s.full || quiet < min(4*s.usual, time.Second)) {
		return
	}
	slices.Sort(tasks)
	finished := e.finished
	e.mu.Unlock()
	s.wait = leastWait(tasks)
	e.mu.Lock()
	if len(tasks) < e.running { // those with no id cannot be looked at
		s.wait = min(s.wait, parked)
	}
	if e.finished != finished {
		return
	}
	w.lastLook, w.nextLook = quiet, quiet
	switch s.remedy() {
	case none:
		w.nextLook += min(quiet, time.Second)
	case growSlowly:
		w.nextLook += max(time.Second, s.usual)
		fallthrough
	case grow:
		e.raise(2*max(e.gauge.limit, e.running), Stalled)
	case lend:
		e.beyondMax = e.beyondMax || s.full
		for _, worker := range e.byID {
			e.lend(worker)
		}
		e.dispatch()
	}
}

// lend lets another task have the place of one that is waiting.
func (e *engine[T]) lend(w *worker) {
	if w.busy && !w.lent {
		w.lent, e.lent, e.running = true, e.lent+1, e.running-1
	}
}

// callerIsTask reports whether one of the engine's tasks is calling, or a goroutine that
// one started, and marks that as a parent. It needs the lock, and lets go of it meanwhile.
func (e *engine[T]) callerIsTask() bool {
	e.mu.Unlock()
	own, creator := ownIDs()
	e.mu.Lock()
	w := e.byID[own]
	if w == nil {
		w = e.byID[creator]
	}
	if w == nil || !w.busy {
		return false
	}
	w.parent, e.nested = true, true
	if e.lent > 0 { // parents are known to wait here
		e.lend(w)
	}
	return true
}
