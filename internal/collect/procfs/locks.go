package procfs

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file tells threads that take turns at a lock from a pool that is merely idle.
// Both wait on a futex. But each waiter for a lock also has its time of running while the others wait.

// A lockTally is what the threads of one process did while cores were idle.
type lockTally struct {
	alone     map[int]float64 // seconds for which each was charged, as it could run
	parked    map[int]float64 // seconds for which each waited on a futex, while another was charged
	onMutex   float64
	timed     map[int]float64 // the part of that waiting which had a deadline
	charged   float64         // seconds in all
	width     float64         // the same, weighted by the threads that could run
	handovers int             // from one that was charged to another
	last      int
}

// contenders returns the threads that take turns, each with the kind of its charges.
func (h *history) contenders(all []charge, running []*charge) map[int]evidence.Cause {
	lockTallies := h.lockTallies(running)
	for _, c := range all {
		if r := lockTallies[h.threads[c.thread].Process]; r != nil && c.cause == evidence.Lock {
			r.onMutex += c.seconds
			r.alone[c.thread] += c.seconds
			r.parked[c.thread] += c.seconds
		}
	}
	contenders := map[int]evidence.Cause{}
	for _, r := range lockTallies {
		threads := h.contendersOf(r)
		if len(threads) < 2 {
			continue
		}
		kind := h.causeOfTurns(r, threads)
		for _, t := range threads {
			contenders[t] = kind
		}
	}
	return contenders
}

// lockTallies returns one for each process that was charged.
func (h *history) lockTallies(running []*charge) map[int]*lockTally {
	lockTallies := map[int]*lockTally{}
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
		r := lockTallies[l.Process]
		if r == nil {
			r = &lockTally{alone: map[int]float64{}, parked: map[int]float64{}, timed: map[int]float64{}, last: c.thread}
			lockTallies[l.Process] = r
		}
		r.alone[c.thread] += c.seconds
		r.charged, r.width = r.charged+c.seconds, r.width+c.seconds*float64(h.couldRun(at))
		if c.thread != r.last && now.states[r.last].parked() {
			r.handovers++
		}
		r.last = c.thread
		for _, t := range now.alive {
			if other := &h.threads[t]; other.Process == l.Process && !other.background && now.states[t].parked() {
				r.parked[t] += c.seconds
				if now.states[t] == OnTimedFutex {
					r.timed[t] += c.seconds
				}
			}
		}
	})
	return lockTallies
}

// contendersOf returns the largest threads of a lockTally that ran alone for times that are alike, and waited for each other.
func (h *history) contendersOf(r *lockTally) []int {
	const (
		alike        = 5 // times
		fewHandovers = 4
	)
	var threads []int
	for t := range r.alone {
		threads = append(threads, t)
	}
	slices.SortFunc(threads, func(a, b int) int { return cmp.Or(cmp.Compare(r.alone[b], r.alone[a]), a-b) })
	// A thread that is alone for far longer than all the rest is what they wait for.
	all := 0.0
	for _, t := range threads {
		all += r.alone[t]
	}
	if len(threads) > 0 && r.alone[threads[0]] > 0.75*all {
		threads = threads[1:]
	}
	if len(threads) < 2 {
		return nil
	}
	// An unfair lock can let each thread finish before the next begins. So can two phases, which have unlike threads.
	second := threads[1]
	threads = slices.DeleteFunc(threads, func(t int) bool {
		l := &h.threads[t]
		unlike := l.main || l.kind != h.threads[second].kind
		neverWaits := r.parked[t] < r.alone[t]/alike && (l.main || r.handovers >= fewHandovers && r.onMutex == 0)
		return r.handovers < fewHandovers && r.onMutex == 0 && unlike || neverWaits
	})
	alone, parked := 0.0, 0.0
	for _, t := range threads {
		alone, parked = alone+r.alone[t], parked+r.parked[t]
	}
	if parked < alone/4 {
		return nil
	}
	return threads
}

// causeOfTurns tells a lock from a pool that is given too little at a time, and from
// a barrier at which a different thread is last each time. A barrier lets all its threads go at once, and has no deadline.
func (h *history) causeOfTurns(r *lockTally, threads []int) evidence.Cause {
	const often = 0.2
	var all, some, alone, timed float64
	for at, runnable := range h.runnable {
		if runnable >= len(threads) {
			all += h.lengths[at]
		}
		if runnable > 0 {
			some += h.lengths[at]
		}
	}
	for _, t := range threads {
		alone, timed = alone+r.alone[t], timed+r.timed[t]
	}
	const several = 1.5 // threads, on average
	switch {
	case r.onMutex >= often*alone:
		return evidence.Lock
	case r.width >= several*r.charged && h.hasFeeder(threads):
		return evidence.Imbalance
	case timed >= often*alone, all < often*some:
		return evidence.Lock
	case len(threads) > 2:
		return evidence.Imbalance
	}
	return "" // two threads look the same either way
}

// hasFeeder reports whether the main thread takes no turns but is woken again and again, as one that hands out work is.
func (h *history) hasFeeder(contenders []int) bool {
	const often = 4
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
