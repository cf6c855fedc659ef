package pool

import (
	"math"
	"runtime"
	"time"
)

// A pool starts small, because one worker for each of many cores can bury a small service.
// If its first tasks compute, the scheduler shows that sooner than throughput does.
const (
	openingTime = 3 * tick
	quickLook   = time.Millisecond
)

// opening returns the next limit for a pool with work queued, given the number
// of threads, and how many more goroutines have work than before the pool began.
func opening(limit, threads, working int) int {
	if limit < threads && 4*working >= 3*limit {
		return min(2*limit, threads)
	}
	return limit
}

// mayOpen reports whether some threads have no worker yet, in a pool's first moments.
func (e *engine[T]) mayOpen() bool {
	return e.gauge.limit < min(runtime.GOMAXPROCS(0), e.max) && e.gauge.now()-e.watch.opened < openingTime
}

// takeOpeningStep reports whether it has raised the limit.
func (e *engine[T]) takeOpeningStep() bool {
	limit := e.gauge.limit
	if e.queued() == 0 || !e.mayOpen() || e.gauge.reason == Refused {
		return false
	}
	next := opening(limit, runtime.GOMAXPROCS(0), withWork()-e.watch.othersWorking)
	if next > limit {
		e.raise(next, Growing)
	}
	return next > limit
}

// watchCores bounds the limit while the tasks all compute. Go's scheduler runs the
// newest first, which makes the latency of a crowd of them look better than it is.
func (e *engine[T]) watchCores() {
	const looks = 3
	w, threads := &e.watch, runtime.GOMAXPROCS(0)
	w.computing++
	if suspect := e.gauge.isPastKnee() || w.computing > looks; !suspect || e.running < threads {
		w.computing = 0
	} else if working := withWork(); 4*working < 3*e.running || working > e.running+threads {
		w.computing = 0 // they wait, or it is others that compute
	}
	most := math.MaxInt
	if w.computing >= looks {
		most = threads + max(threads/4, 1)
	}
	e.gauge.fitCores(most)
}
