package procfs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file tells threads that take turns at a lock from a pool that is merely idle.
// Both wait on a futex. But each waiter for a lock also has its time of running while the others wait.

// A lockTally is what the threads of one process did while cores were idle. Times are seconds, by thread.
type lockTally struct {
	alone  map[int]float64 // for which each was charged, as it could run
	parked map[int]float64 // for which each waited on a futex, while another was charged
	timed  map[int]float64 // the part of that waiting which had a deadline

	width     float64 // the time charged, weighted by the threads that could run
	handovers int     // from one thread that was charged to another
	last      int     // the thread that was charged last
}

// total adds up the times of some threads.
func total(times map[int]float64, threads []int) (sum float64) {
	for _, t := range threads {
		sum += times[t]
	}
	return sum
}

// contenders returns the threads that take turns, each with the cause of its charges.
func (h *history) contenders(running []*charge) map[int]evidence.Cause {
	contenders := map[int]evidence.Cause{}
	for _, tally := range h.lockTallies(running) {
		threads := h.contendersOf(tally)
		if len(threads) < 2 {
			continue
		}
		cause := h.causeOfTurns(tally, threads)
		for _, t := range threads {
			contenders[t] = cause
		}
	}
	return contenders
}

// lockTallies returns one for each process that was charged.
func (h *history) lockTallies(running []*charge) map[int]*lockTally {
	tallies := map[int]*lockTally{}
	h.replay(func(at int, now *moment) {
		if len(running) == 0 || running[0].at != at {
			return
		}
		c := running[0]
		running = running[1:]
		l := &h.threads[c.thread]
		if l.background || h.isGo(c.thread) {
			return
		}
		tally := tallies[l.Process]
		if tally == nil {
			tally = &lockTally{alone: map[int]float64{}, parked: map[int]float64{}, timed: map[int]float64{}, last: c.thread}
			tallies[l.Process] = tally
		}
		tally.alone[c.thread] += c.seconds
		tally.width += c.seconds * float64(h.couldRun(at))
		if c.thread != tally.last && now.states[tally.last].parked() {
			tally.handovers++
		}
		tally.last = c.thread
		for _, t := range now.alive {
			if other := &h.threads[t]; other.Process == l.Process && !other.background && now.states[t].parked() {
				tally.parked[t] += c.seconds
				if now.states[t] == OnTimedFutex {
					tally.timed[t] += c.seconds
				}
			}
		}
	})
	return tallies
}

// threads returns those that were charged, the longest first.
func (t *lockTally) threads() []int {
	return slices.SortedFunc(maps.Keys(t.alone), func(a, b int) int {
		return cmp.Or(cmp.Compare(t.alone[b], t.alone[a]), a-b)
	})
}

// contendersOf returns the threads of a tally that each ran alone for a time, and waited for each other.
func (h *history) contendersOf(tally *lockTally) []int {
	const (
		dominant     = 0.75 // of the time alone. Of two threads that share a lock, each has about half
		fewHandovers = 4    // which a program's phases alone can make
		leastParked  = 0.25 // of their time alone. Two threads that take strict turns are parked for all of it
	)
	threads := tally.threads()
	// A thread that is alone for far longer than all the rest is what they wait for, as a producer is.
	if tally.alone[threads[0]] > dominant*total(tally.alone, threads) {
		threads = threads[1:]
	}
	if len(threads) < 2 {
		return nil
	}
	// An unfair lock can let each thread finish before the next begins. So can two phases, but their threads are unlike.
	if tally.handovers < fewHandovers {
		kind := h.threads[threads[1]].kind
		threads = slices.DeleteFunc(threads, func(t int) bool { return h.threads[t].main || h.threads[t].kind != kind })
	}
	if total(tally.parked, threads) < leastParked*total(tally.alone, threads) {
		return nil
	}
	return threads
}

// causeOfTurns tells a lock from a pool that is given too little at a time, and from a barrier at which
// a different thread is last each time. A barrier lets all its threads go at once, and has no deadline.
func (h *history) causeOfTurns(tally *lockTally, threads []int) evidence.Cause {
	const (
		often   = 0.2 // of the time: well above the moments in which a lock's waiters wake, only to wait again
		several = 1.5 // threads at once, on average. A lock that is the limit leaves room for about one
	)
	if tally.width >= several*total(tally.alone, tally.threads()) && h.hasFeeder(threads) {
		return evidence.Imbalance
	}
	var allRun, someRun float64
	for at, runnable := range h.runnable {
		if runnable >= len(threads) {
			allRun += h.lengths[at]
		}
		if runnable > 0 {
			someRun += h.lengths[at]
		}
	}
	hasDeadline := total(tally.timed, threads) >= often*total(tally.alone, threads) // as CPython's lock does
	switch {
	case hasDeadline, allRun < often*someRun:
		return evidence.Lock
	case len(threads) > 2:
		return evidence.Imbalance
	}
	return "" // two threads look the same either way
}

// hasFeeder reports whether the main thread takes no turns but is woken again and again, as one that hands out work is.
func (h *history) hasFeeder(contenders []int) bool {
	const often = 4 // bursts. One that only starts and joins its workers has two or three
	return slices.ContainsFunc(h.processes[h.threads[contenders[0]].Process].threads, func(t int) bool {
		l := &h.threads[t]
		return l.main && len(l.bursts) >= often && !slices.Contains(contenders, t)
	})
}

// hasCompany reports whether another thread that takes turns has been started by a snapshot.
// Before that, a main thread is in a phase of its own.
func (h *history) hasCompany(thread, at int, contenders map[int]evidence.Cause) bool {
	l := &h.threads[thread]
	return !l.main || slices.ContainsFunc(h.processes[l.Process].threads, func(t int) bool {
		_, takes := contenders[t]
		return takes && t != thread && h.threads[t].born <= at && at < h.threads[t].ended
	})
}
