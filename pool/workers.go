package pool

import (
	"sync"
	"time"
)

// A crew is an engine's goroutines.
type crew struct {
	start         func() // serve, bound once so that starting it allocates nothing
	workers, idle int
	waking        int  // workers that have been started or signalled, and have yet to look for an item
	dismissed     bool // idle workers should leave
	byID          map[goroutineID]*worker

	lent      int  // tasks that have given up their place
	beyondMax bool // and do not count towards Max either
}

// A worker is one goroutine of the pool.
type worker struct {
	id goroutineID // zero if it was not worth finding

	// These describe its present task.
	busy   bool
	parent bool // it has submitted another
	lent   bool
}

// staff sees that a worker is on its way for each admitted item.
func (e *engine[T]) staff() {
	for ; e.ready.size > e.waking; e.waking++ {
		if e.idle > 0 {
			e.idle--
			e.work.Signal()
		} else {
			e.workers++
			go e.start()
		}
	}
}

// serve is a worker's goroutine.
func (e *engine[T]) serve() {
	w := spareWorkers.Get().(*worker)
	defer spareWorkers.Put(w)
	*w = worker{}
	if !e.isQueue || !e.watch.brisk.Load() {
		w.id = ownID()
	}
	defer e.leave(w)
	if e.isQueue {
		e.runTasks(w)
	} else {
		e.guard(func() { e.runTasks(w) })
	}
}

var spareWorkers = sync.Pool{New: func() any { return new(worker) }}

func (e *engine[T]) runTasks(w *worker) {
	for j, ok := e.first(w); ok; {
		err := e.run(e.ctx, j.item)
		if err != nil {
			if refusal, again := e.willRetry(err, j.refusals); again {
				e.retry(w, j, refusal)
				return
			}
			err = e.final(err, j.refusals)
		}
		j, ok = e.next(w, j.start, err)
	}
}

func (e *engine[T]) first(w *worker) (job[T], bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byID == nil {
		e.byID = map[goroutineID]*worker{}
	}
	if w.id != 0 {
		e.byID[w.id] = w
	}
	e.waking--
	return e.take(w)
}

// next records the end of a worker's task, and waits for another. It reports false if the worker should leave.
//
// A task may leave its thread locked, so the next gets a new goroutine, unless they come too fast to afford one.
func (e *engine[T]) next(w *worker, start time.Duration, err error) (j job[T], ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.end(w); err != nil {
		e.record(err)
	} else {
		e.gauge.complete(e.running, start)
		e.admit()
	}
	if e.isQueue || !e.watch.keepsPace(e.finished) {
		e.staff()
		return j, false
	}
	return e.take(w)
}

func (e *engine[T]) take(w *worker) (j job[T], ok bool) {
	for e.ready.size == 0 {
		if e.dismissed || e.isQueue || e.idle >= e.gauge.limit {
			return j, false
		}
		e.idle++
		e.work.Wait()
		e.waking--
	}
	j, w.busy = e.ready.pop(), true
	e.staff()
	return j, true
}

// end records that a worker's task is over for good.
func (e *engine[T]) end(w *worker) {
	e.vacate(w)
	e.finished++
	if e.pending--; e.pending == 0 {
		e.done.Broadcast()
	}
}

// vacate frees the place of a worker's task.
func (e *engine[T]) vacate(w *worker) {
	if w.lent {
		e.lent--
		e.beyondMax = e.beyondMax && e.lent > 0
	} else {
		e.running--
	}
	w.busy, w.parent, w.lent = false, false, false
}

func (e *engine[T]) leave(w *worker) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if w.busy { // the task panicked or ended its goroutine
		e.end(w)
		e.gauge.restart()
		e.dispatch()
	}
	delete(e.byID, w.id)
	if e.workers--; e.pending == 0 {
		e.done.Broadcast()
	}
}

// dismiss sends the idle workers away.
func (e *engine[T]) dismiss() {
	e.dismissed, e.waking, e.idle = true, e.waking+e.idle, 0
	e.work.Broadcast()
}
