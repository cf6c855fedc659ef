// Package errgroup has the API of golang.org/x/sync/errgroup, over a pool that sizes itself.
// A program that finishes with that package finishes with this one, by changing the import.
//
// The difference is in when a task starts. Without SetLimit, Go queues it, and as many run
// at once as are found to be faster. That starts at two, so a handful of slow tasks take longer
// than they would all at once: call SetLimit for those. A task may return [pool.Overloaded].
package errgroup

import (
	"context"
	"fmt"
	"sync"

	"github.com/sweetspot/sweetspot/pool"
)

// A Group is tasks that work on one job. Every task runs, on a goroutine of its own, whatever
// has failed before it. The zero Group is ready for use, and cancels nothing.
type Group struct {
	cancel context.CancelCauseFunc
	tasks  sync.WaitGroup
	slots  chan struct{} // one for each active task; nil with no limit

	mu    sync.Mutex
	queue *pool.Queue // made by the first task
	err   error
}

// WithContext returns a Group, and a context that is cancelled when a task first fails or Wait returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	return &Group{cancel: cancel}, ctx
}

// SetLimit makes n tasks run at once, and no more. With zero none can start, and a negative n
// lets the pool choose again. It must not be called while tasks are active.
func (g *Group) SetLimit(n int) {
	if active := len(g.slots); n >= 0 && active > 0 {
		panic(fmt.Errorf("errgroup: SetLimit was called with %d tasks still active; call Wait first", active))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.slots, g.queue = nil, nil; n >= 0 {
		g.slots = make(chan struct{}, n)
	}
}

// Go has f run. It blocks only under SetLimit, until there is room. The first error is the one that Wait returns.
func (g *Group) Go(f func() error) {
	if g.slots != nil {
		g.slots <- struct{}{}
	}
	g.start(f)
}

// TryGo is like Go, but reports false in place of blocking.
func (g *Group) TryGo(f func() error) bool {
	if g.slots != nil {
		select {
		case g.slots <- struct{}{}:
		default:
			return false
		}
	}
	g.start(f)
	return true
}

func (g *Group) start(f func() error) {
	g.mu.Lock()
	if g.queue == nil {
		var options []pool.Option
		if g.slots != nil {
			options = append(options, pool.Fixed(cap(g.slots)))
		}
		g.queue, _ = pool.NewQueue(options...) // a slot was taken, so the limit is valid
	}
	queue, slots := g.queue, g.slots
	g.mu.Unlock()

	g.tasks.Add(1)
	queue.Go(f, func(err error) {
		defer g.tasks.Done()
		if err != nil {
			g.fail(err)
		}
		if slots != nil {
			<-slots
		}
	})
}

func (g *Group) fail(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		g.err = err
	}
	if g.cancel != nil {
		g.cancel(g.err)
	}
}

// Wait blocks until every task has ended, and returns the first error. The Group can then be used again.
func (g *Group) Wait() error {
	g.tasks.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cancel != nil {
		g.cancel(g.err)
	}
	return g.err
}
