package pool

import (
	"context"
	"math"
	"sync"
	"time"
)

// An engine runs a function on items, with at most limit of them under way.
//
// An item waits in one of three queues until it is admitted, and then in a fourth for
// a worker. So a worker that finishes can go straight on to the next item.
type engine[T any] struct {
	settings
	ctx     context.Context
	cancel  context.CancelCauseFunc
	unhook  func() bool
	run     func(context.Context, T) error
	isQueue bool // see Queue

	mu               sync.Mutex
	room, work, done sync.Cond // awaited by submitters, idle workers and wait

	waiting  ring[job[T]] // their submitters are blocked, and served in order
	backlog  ring[job[T]] // their submitters have gone on
	retrying ring[job[T]] // they were refused, and have paused
	ready    ring[job[T]]
	turn     bool // of the backlog, when both it and a submitter are waiting

	pending  int // items in any state
	running  int // admitted and not ended, apart from those that have lent their place
	finished int64
	err      error
	panicked *panicError

	door
	crew
	holds int // refused tasks for whose sake nothing new is admitted
	gauge gauge
	watch watch
}

// A job is an item with how often it has been refused.
type job[T any] struct {
	item     T
	refusals int
	start    time.Duration // by the gauge, once it is admitted
}

// A door numbers the submitters that block. Those below answered may go on.
type door struct {
	asked, answered int64
	droppedFrom     int64 // the first whose item was dropped by a cancellation

	// A submitter blocks at first as a stranger, since finding out whether it is
	// a task takes microseconds. The watch recalls those that have to wait long.
	strangers                int
	recalledFrom, recalledTo int64
	recalled                 int  // how many of those have yet to wake
	nested                   bool // a task has been seen to submit
}

func newEngine[T any](ctx context.Context, opts []Option, usualMax int, run func(context.Context, T) error) *engine[T] {
	e := &engine[T]{run: run, door: door{droppedFrom: math.MaxInt64}}
	e.room.L, e.work.L, e.done.L, e.start = &e.mu, &e.mu, &e.mu, e.serve
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	if e.settings, e.err = resolve(opts, usualMax); e.err != nil {
		e.cancel(e.err)
	}
	born := time.Now()
	e.gauge = gauge{controller: newController(e.min, e.max), now: func() time.Duration { return time.Since(born) }}
	e.unhook = context.AfterFunc(e.ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.turnAway()
	})
	return e
}

// queued returns how many items are waiting for room.
func (e *engine[T]) queued() int { return e.waiting.size + e.backlog.size + e.retrying.size }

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

// submit blocks until the item may start, unless it comes from a task. It reports whether the item was taken.
func (e *engine[T]) submit(item T) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		e.record(context.Cause(e.ctx))
		return false
	}
	e.pending++
	e.startWatch()
	if e.isQueue {
		return e.queue(item)
	}
	known := e.nested && (e.queued() > 0 || !e.hasRoom())
	if known && e.callerIsTask() {
		return e.queue(item)
	}
	for e.ctx.Err() == nil {
		ticket := e.await(item, known)
		if ticket < e.recalledFrom || ticket >= e.recalledTo {
			return ticket < e.droppedFrom
		}
		e.recalled--
		if !known && e.callerIsTask() {
			return e.queue(item)
		}
		known = true
	}
	e.drop(1)
	return false
}

// queue takes an item without blocking.
func (e *engine[T]) queue(item T) bool {
	if e.ctx.Err() != nil {
		e.drop(1)
		return false
	}
	e.backlog.push(job[T]{item: item})
	e.dispatch()
	return true
}

// await blocks until the item is admitted, dropped or recalled. Its ticket tells which.
func (e *engine[T]) await(item T, known bool) (ticket int64) {
	if !known {
		e.strangers++
		defer func() { e.strangers-- }()
	}
	e.waiting.push(job[T]{item: item})
	ticket = e.asked
	e.asked++
	for e.dispatch(); e.answered <= ticket; {
		e.room.Wait()
	}
	return ticket
}

// recall has the blocked submitters ask again, so that each finds out whether it is a task.
func (e *engine[T]) recall() {
	if e.strangers == 0 || e.waiting.size == 0 || e.recalled > 0 {
		return
	}
	e.recalledFrom, e.recalledTo, e.answered = e.answered, e.asked, e.asked
	e.recalled = e.waiting.clear()
	e.room.Broadcast()
}

func (e *engine[T]) hasRoom() bool {
	return e.running < e.gauge.limit && (e.running+e.lent < e.max || e.beyondMax)
}

// dispatch admits as many items as the limit allows, and sees that a worker is on its way for each.
func (e *engine[T]) dispatch() {
	e.admit()
	e.staff()
}

func (e *engine[T]) admit() {
	for (e.retrying.size > 0 || e.queued() > 0 && e.holds == 0) && e.hasRoom() && e.ctx.Err() == nil {
		j := e.takeNext()
		j.start = e.gauge.admit(e.running)
		e.running++
		e.ready.push(j)
	}
	e.gauge.setBlocked(e.queued() > 0)
}

func (e *engine[T]) takeNext() job[T] {
	switch e.turn = !e.turn; {
	case e.retrying.size > 0:
		return e.retrying.pop()
	case e.backlog.size > 0 && e.lent > 0: // depth first, so that few parents wait at once
		return e.backlog.popLatest()
	case e.backlog.size > 0 && (e.turn || e.waiting.size == 0):
		return e.backlog.pop()
	}
	e.answered++
	e.room.Signal()
	return e.waiting.pop()
}
