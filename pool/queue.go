package pool

import (
	"context"
	"math"
)

// A Queue runs every task that it is given, in order, under a limit that it chooses.
// Unlike a [Group], it never blocks, has no context, and has no Max unless it is given one.
//
// Each task has a goroutine of its own, so a panic ends the program. Tasks may wait for
// each other, since the limit grows while none ends. An idle Queue holds no goroutine.
// Package errgroup, below this one, is built on it.
type Queue struct{ e *engine[*errand] }

type errand struct {
	task     func() error
	done     func(error)
	refusals int
}

// NewQueue returns a Queue, or an error that names an invalid option.
func NewQueue(opts ...Option) (*Queue, error) {
	q := new(Queue)
	q.e = newEngine(context.Background(), opts, math.MaxInt32, q.run)
	q.e.isQueue = true
	if q.e.err != nil {
		return nil, q.e.err
	}
	return q, nil
}

// Go queues task. When that has ended, and will not be tried again, its goroutine calls done with its error.
func (q *Queue) Go(task func() error, done func(error)) { q.e.submit(&errand{task: task, done: done}) }

// run shows the engine no error but a refusal that is to be tried again.
func (q *Queue) run(_ context.Context, e *errand) (err error) {
	defer func() { // also after runtime.Goexit
		if _, again := q.e.willRetry(err, e.refusals); again {
			e.refusals++
			return
		}
		e.done(q.e.final(err, e.refusals))
		err = nil
	}()
	return e.task()
}
