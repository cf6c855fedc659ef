package pool

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

// A watch looks at a pool at intervals while it has tasks. Completions drive the
// controller, so this is what notices when there are none.
type watch struct {
	timer    *time.Timer // nil while the pool is idle
	ticks    int
	hurried  bool          // the timer is set to a quick look, which is no tick
	finished int64         // at the last tick
	quiet    time.Duration // since a task ended
	patience time.Duration // how much quiet is a stall
	longest  time.Duration // the longest quiet that has lately ended by itself

	running    sync.Mutex // held during a tick, so that none outlives the pool
	reportedAt time.Time
	reported   int64
}

const (
	tick            = 10 * time.Millisecond
	ticksPerObserve = 5
	leastPatience   = 2 * tick
)

// startWatch needs the engine's lock.
func (e *engine[T]) startWatch() {
	w := &e.watch
	if e.dismissed = false; w.timer != nil {
		return
	}
	w.timer, w.quiet, w.patience = time.AfterFunc(tick, e.look), 0, max(w.patience, leastPatience)
	if w.ticks == 0 {
		e.hurry()
	}
	if w.reportedAt.IsZero() {
		w.reportedAt = time.Now()
	}
	e.gauge.restart()
}

func (e *engine[T]) stopWatch() {
	w := &e.watch
	w.running.Lock()
	defer w.running.Unlock()
	e.mu.Lock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	news := e.finished > w.reported
	stats := e.stats()
	e.mu.Unlock()
	if news && e.observe != nil {
		e.observe(stats)
	}
}

func (e *engine[T]) stats() Stats {
	w, s := &e.watch, Stats{Limit: e.gauge.limit}
	now := time.Now()
	if took := now.Sub(w.reportedAt); took > 0 {
		s.Throughput = float64(e.finished-w.reported) / took.Seconds()
	}
	w.reportedAt, w.reported = now, e.finished
	return s
}

func (e *engine[T]) look() {
	e.watch.running.Lock()
	defer e.watch.running.Unlock()
	if stats, due := e.inspect(); due {
		e.guard(func() { e.observe(stats) })
	}
}

func (e *engine[T]) inspect() (stats Stats, due bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w := &e.watch
	if w.timer == nil {
		return stats, false
	}
	if w.ticks < openingTicks && e.takeOpeningStep() {
		return stats, false
	}
	switch w.quiet += tick; {
	case e.finished != w.finished:
		w.longest = max(w.quiet, w.longest*19/20)
		w.finished, w.quiet, w.patience = e.finished, 0, max(leastPatience, 4*w.longest)
	case e.active() == 0 && w.quiet >= 10*tick:
		// An idle pool holds no goroutine, even if nobody calls Wait.
		w.timer = nil
		e.dismiss()
		return stats, false
	case e.blocked() > 0 && w.quiet >= w.patience && e.gauge.limit < e.max:
		doubled := e.gauge.limit + min(e.gauge.limit, e.max-e.gauge.limit)
		if e.blocked() >= e.active() {
			// Each task may be a blocked submitter. Then this quiet says nothing of how long tasks take.
			e.raise(doubled)
			w.quiet = 0
		} else if withWork() < runtime.GOMAXPROCS(0) {
			e.raise(doubled)
			w.patience += w.patience / 2
		}
	}
	w.timer.Reset(tick)
	if w.ticks++; e.observe != nil && w.ticks%ticksPerObserve == 0 {
		return e.stats(), true
	}
	return stats, false
}

// raise sets a higher limit without a trial.
func (e *engine[T]) raise(limit int) {
	e.gauge.jump(limit)
	e.gauge.restart()
	e.admit()
	e.staff()
}

// withWork returns how many goroutines of the process, besides the caller, are running or ready to run.
func withWork() int {
	samples := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()+samples[1].Value.Uint64()) - 1
}
