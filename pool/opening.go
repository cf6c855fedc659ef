package pool

import (
	"runtime"
	"time"
)

// A pool starts small, because one worker for each of many cores can bury a
// small service so deep that nothing completes. In its first moments it then
// grows by what the scheduler shows, which is sooner than by throughput.
const (
	smallStart   = 4
	openingTicks = 3
	quickLook    = time.Millisecond
)

// opening returns the next limit for a pool with work queued, given the number
// of threads and of goroutines that have work.
func opening(limit, threads, working int) int {
	switch {
	case limit < threads && 4*working >= 3*limit: // the tasks compute
		return min(2*limit, threads)
	case limit < smallStart && working < threads: // they wait, and so few would take long to measure
		return min(2*limit, smallStart)
	}
	return limit
}

// hurry brings the next look forward if some threads have no worker yet.
func (e *engine[T]) hurry() bool {
	w := &e.watch
	if w.hurried = e.gauge.limit < min(runtime.GOMAXPROCS(0), e.max); w.hurried {
		w.timer.Reset(quickLook)
	}
	return w.hurried
}

// takeOpeningStep reports whether it has set the timer, so that this look is no tick.
func (e *engine[T]) takeOpeningStep() bool {
	w := &e.watch
	wasHurried := w.hurried
	if limit := e.gauge.limit; e.blocked() > 0 && limit < e.max {
		if next := opening(limit, runtime.GOMAXPROCS(0), withWork()); next > limit {
			if e.raise(next); e.hurry() {
				return true
			}
		}
	}
	if w.hurried = false; wasHurried {
		w.timer.Reset(tick)
	}
	return wasHurried
}
