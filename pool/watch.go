package pool

import (
	"sync"
	"sync/atomic"
	"time"
)

// A watch looks at a pool at intervals while it has tasks. Completions drive the
// controller, so this is what notices when there are none. Its times are the gauge's.
type watch struct {
	timer    *time.Timer // nil while the pool is idle
	running  sync.Mutex  // held during a look, so that none outlives the pool
	finished int64       // at the last look
	brisk    atomic.Bool // very many had finished since the one before

	progress           time.Duration // when a task was last seen to have ended
	lastLook, nextLook time.Duration // into the present stall, counted from then

	begun         bool
	opened        time.Duration
	othersWorking int // goroutines, at that time
	computing     int // looks in a row at which every task had work
	heap          heapWatch

	reportedAt time.Duration
	reported   int64
}

const (
	tick         = 10 * time.Millisecond
	observeEvery = 5 * tick
	idleAfter    = 10 * tick
	briskTasks   = 32 // in a tick
)

// keepsPace reports whether tasks are ending so fast that a goroutine and its id for each would show.
func (w *watch) keepsPace(finished int64) bool {
	return finished-w.finished > briskTasks || w.brisk.Load()
}

// startWatch needs the engine's lock.
func (e *engine[T]) startWatch() {
	w := &e.watch
	if e.dismissed = false; w.timer != nil {
		return
	}
	e.gauge.restart()
	w.progress, w.lastLook, w.nextLook = e.gauge.now(), 0, 0
	first := tick
	if !w.begun {
		w.begun, w.opened, w.reportedAt = true, w.progress, w.progress
		if e.mayOpen() {
			first, w.othersWorking = quickLook, withWork()
		}
		e.watchHeap()
	}
	w.timer = time.AfterFunc(first, e.look)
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
	w, now := &e.watch, e.gauge.now()
	s := Stats{Limit: e.gauge.limit, Reason: e.gauge.reason}
	if took := now - w.reportedAt; took > 0 {
		s.Throughput = float64(e.finished-w.reported) / took.Seconds()
	}
	w.reportedAt, w.reported = now, e.finished
	return s
}

func (e *engine[T]) look() {
	e.watch.running.Lock()
	defer e.watch.running.Unlock()
	stats, due := e.inspect()
	if due && e.isQueue {
		e.observe(stats)
	} else if due {
		e.guard(func() { e.observe(stats) })
	}
}

func (e *engine[T]) inspect() (stats Stats, due bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w, now := &e.watch, e.gauge.now()
	if w.timer == nil {
		return stats, false
	}
	if e.takeOpeningStep() {
		w.timer.Reset(quickLook)
		return stats, false
	}
	w.brisk.Store(e.finished-w.finished > briskTasks)
	if e.finished != w.finished {
		w.finished, w.progress, w.lastLook, w.nextLook = e.finished, now, 0, 0
	}
	if e.pending == 0 && now-w.progress >= idleAfter {
		// An idle pool holds no goroutine, even if nobody calls Wait.
		w.timer = nil
		e.dismiss()
		return stats, false
	}
	e.watchHeap()
	e.watchCores()
	e.gauge.endIfOverdue(e.running)
	e.dispatch()
	e.rescue(now - w.progress)
	e.recall()
	w.timer.Reset(tick)
	if e.observe != nil && now-w.reportedAt >= observeEvery {
		return e.stats(), true
	}
	return stats, false
}

func (e *engine[T]) watchHeap() {
	if !e.gauge.adaptive() {
		return
	}
	reading := readHeap()
	reading.limit = min(reading.limit, float64(e.memory))
	if most, news := e.watch.heap.room(reading, e.running); news {
		e.gauge.fitMemory(most)
	}
}

// raise sets a higher limit that no lap has asked for.
func (e *engine[T]) raise(limit int, why Reason) {
	e.gauge.raise(limit, why)
	e.gauge.restart()
	e.dispatch()
}
