package pool

import (
	"context"
	"runtime"
	"sync"
)

// An engine runs a function on items, with at most limit of them under way.
//
// Items join one queue and are numbered. Those below admitted may start, and
// the others' submitters are blocked. So a worker that finishes can go straight
// on to the next item, and blocked submitters are served in order.
type engine[T any] struct {
	settings
	ctx    context.Context
	cancel context.CancelCauseFunc
	unhook func() bool
	run    func(context.Context, T) error

	mu               sync.Mutex
	room, work, done sync.Cond // awaited by submitters, idle workers and wait
	queue            ring[T]

	// Counts of items, each at least the next.
	submitted, admitted, started, finished int64

	workers, idle int
	waking        int  // workers that have been started or signalled, and have yet to look for an item
	dismissed     bool // idle workers should leave
	err           error
	panicked      *panicError

	gauge gauge
	watch watch
}

func newEngine[T any](ctx context.Context, opts []Option, run func(context.Context, T) error) *engine[T] {
	e := &engine[T]{run: run}
	e.room.L, e.work.L, e.done.L = &e.mu, &e.mu, &e.mu
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	if e.settings, e.err = resolve(opts); e.err != nil {
		e.cancel(e.err)
	}
	e.gauge.controller = newController(e.min, e.max, min(runtime.GOMAXPROCS(0), smallStart))
	e.unhook = context.AfterFunc(e.ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.turnAway()
	})
	return e
}

func (e *engine[T]) active() int  { return int(e.admitted - e.finished) }
func (e *engine[T]) blocked() int { return int(e.submitted - e.admitted) }

// open reports whether items are still taken. If not, wait will say why.
func (e *engine[T]) open() bool {
	if e.ctx.Err() == nil {
		return true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.record(context.Cause(e.ctx))
	return false
}

// submit blocks until the item may start, and reports whether it will.
func (e *engine[T]) submit(item T) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		e.record(context.Cause(e.ctx))
		return false
	}
	e.startWatch()
	e.queue.push(item)
	ticket := e.submitted
	e.submitted++
	e.admit()
	e.staff()
	if e.admitted <= ticket && e.blocked() == 1 {
		e.gauge.block()
	}
	for e.admitted <= ticket && ticket < e.submitted {
		e.room.Wait()
	}
	return e.admitted > ticket
}

// admit lets in as many items as the limit allows.
func (e *engine[T]) admit() {
	for e.blocked() > 0 && e.active() < e.gauge.limit && e.ctx.Err() == nil {
		e.gauge.admit(e.active())
		if e.admitted++; e.blocked() == 0 {
			e.gauge.unblock()
		}
		e.room.Signal()
	}
}

// staff sees that a worker is on its way for each admitted item.
func (e *engine[T]) staff() {
	for ; int(e.admitted-e.started) > e.waking; e.waking++ {
		if e.idle > 0 {
			e.idle--
			e.work.Signal()
		} else {
			e.workers++
			go e.worker()
		}
	}
}

func (e *engine[T]) worker() {
	busy := false
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if busy { // the task panicked or ended its goroutine
			e.finished++
		}
		e.workers--
		e.done.Broadcast()
	}()
	e.guard(func() {
		for item, ok := e.next(false, nil); ok; {
			busy = true
			err := e.run(e.ctx, item)
			busy = false
			item, ok = e.next(true, err)
		}
	})
}

// next records the end of a worker's task, if it had one, and waits for another. It reports false if the worker should leave.
func (e *engine[T]) next(ended bool, err error) (item T, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !ended {
		e.waking--
	} else if e.finished++; err != nil {
		e.record(err)
	} else {
		e.gauge.complete(e.active())
		e.admit()
	}
	for e.started == e.admitted {
		if e.active() == 0 {
			e.done.Broadcast()
		}
		if e.dismissed || e.idle >= e.gauge.limit {
			return item, false
		}
		e.idle++
		e.work.Wait()
		e.waking--
	}
	e.started++
	item = e.queue.pop()
	e.staff()
	return item, true
}

// dismiss sends the idle workers away.
func (e *engine[T]) dismiss() {
	e.dismissed, e.waking, e.idle = true, e.waking+e.idle, 0
	e.work.Broadcast()
}
