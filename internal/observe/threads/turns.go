package threads

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// This file tells threads that take turns at a lock from a pool that is merely idle.
// Both wait on a futex. But each waiter for a lock also has its time of running while the others wait.

// A rota is what the threads of one process did while cores were idle.
type rota struct {
	alone     map[int]float64 // seconds for which each was charged, as it could run
	parked    map[int]float64 // seconds for which each waited on a futex, while another was charged
	onMutex   float64
	timed     map[int]float64 // the part of that waiting which had a deadline
	charged   float64         // seconds in all
	width     float64         // the same, weighted by the threads that could run
	handovers int             // from one that was charged to another
	last      int
}

// turnTakers returns the threads that take turns, each with the kind of its charges.
func (h *history) turnTakers(all []charge, running []*charge) map[int]study.HoldupKind {
	rotas := h.rotas(running)
	for _, c := range all {
		if r := rotas[h.lives[c.thread].Process]; r != nil && c.kind == study.Turns {
			r.onMutex += c.seconds
			r.alone[c.thread] += c.seconds
			r.parked[c.thread] += c.seconds
		}
	}
	takers := map[int]study.HoldupKind{}
	for _, r := range rotas {
		threads := h.takersOf(r)
		if len(threads) < 2 {
			continue
		}
		kind := h.kindOfTurns(r, threads)
		for _, t := range threads {
			takers[t] = kind
		}
	}
	return takers
}

// rotas returns one for each process that was charged.
func (h *history) rotas(running []*charge) map[int]*rota {
	rotas := map[int]*rota{}
	h.replay(func(at int, now *moment) {
		if len(running) == 0 || running[0].at != at {
			return
		}
		c := running[0]
		running = running[1:]
		l := &h.lives[c.thread]
		if l.housekeeper || h.isGo(c.thread) {
			return
		}
		r := rotas[l.Process]
		if r == nil {
			r = &rota{alone: map[int]float64{}, parked: map[int]float64{}, timed: map[int]float64{}, last: c.thread}
			rotas[l.Process] = r
		}
		r.alone[c.thread] += c.seconds
		r.charged, r.width = r.charged+c.seconds, r.width+c.seconds*float64(h.couldRun(at))
		if c.thread != r.last && now.states[r.last].parked() {
			r.handovers++
		}
		r.last = c.thread
		for _, t := range now.alive {
			if other := &h.lives[t]; other.Process == l.Process && !other.housekeeper && now.states[t].parked() {
				r.parked[t] += c.seconds
				if now.states[t] == OnTimedFutex {
					r.timed[t] += c.seconds
				}
			}
		}
	})
	return rotas
}

// takersOf returns the largest threads of a rota that ran alone for times that are alike, and waited for each other.
func (h *history) takersOf(r *rota) []int {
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
		l := &h.lives[t]
		unlike := l.main || l.kind != h.lives[second].kind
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

// kindOfTurns tells a lock from a pool that is given too little at a time, and from
// a barrier at which a different thread is last each time. A barrier lets all its threads go at once, and has no deadline.
func (h *history) kindOfTurns(r *rota, threads []int) study.HoldupKind {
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
		return study.Turns
	case r.width >= several*r.charged && h.hasFeeder(threads):
		return study.LongTask
	case timed >= often*alone, all < often*some:
		return study.Turns
	case len(threads) > 2:
		return study.LongTask
	}
	return "" // two threads look the same either way
}

// hasFeeder reports whether the main thread takes no turns but is woken again and again, as one that hands out work is.
func (h *history) hasFeeder(takers []int) bool {
	const often = 4
	return slices.ContainsFunc(h.families[h.lives[takers[0]].Process].threads, func(t int) bool {
		l := &h.lives[t]
		return l.main && len(l.bursts) >= often && !slices.Contains(takers, t)
	})
}

// hasCompany reports whether another thread that takes turns has been started by a look.
// Before that, a main thread is in a phase of its own.
func (h *history) hasCompany(thread, at int, takers map[int]study.HoldupKind) bool {
	l := &h.lives[thread]
	return !l.main || slices.ContainsFunc(h.families[l.Process].threads, func(t int) bool {
		_, takes := takers[t]
		return takes && t != thread && h.lives[t].born <= at && at < h.lives[t].ended
	})
}
