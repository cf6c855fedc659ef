package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
)

// A panicError carries a task's panic to the caller.
type panicError struct {
	value any
	stack []byte
}

func (p *panicError) Error() string {
	return fmt.Sprintf("pool: a task panicked: %v\n\nits goroutine was:\n%s", p.value, p.stack)
}

// Unwrap returns the panic's value, if that is an error.
func (p *panicError) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

var errGoexit = errors.New("pool: a task called runtime.Goexit")

// guard runs the user's code, and fails the pool if it does not return.
func (e *engine[T]) guard(f func()) {
	returned := false
	defer func() {
		if value := recover(); value != nil {
			e.fail(&panicError{value, debug.Stack()})
		} else if !returned {
			e.fail(errGoexit)
		}
	}()
	f()
	returned = true
}

func (e *engine[T]) fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if p, ok := err.(*panicError); ok && e.panicked == nil {
		e.panicked = p
	}
	e.record(err)
}

// record keeps the first error, and cancels the rest.
func (e *engine[T]) record(err error) {
	if e.err == nil {
		e.err = err
		e.cancel(err)
	}
	e.turnAway()
}

// turnAway drops the items that were not admitted, and frees their submitters.
func (e *engine[T]) turnAway() {
	if e.blocked() == 0 {
		return
	}
	if e.err == nil {
		e.err = context.Cause(e.ctx)
	}
	e.queue.drop(e.blocked())
	e.submitted = e.admitted
	e.room.Broadcast()
	e.done.Broadcast()
}

// settle waits until every task has ended, and every goroutine of the pool with them.
func (e *engine[T]) settle() {
	e.mu.Lock()
	for e.finished < e.submitted || e.workers > 0 {
		if e.finished == e.submitted {
			e.dismiss()
		}
		e.done.Wait()
	}
	e.mu.Unlock()
	e.stopWatch()
	e.unhook()
	e.cancel(nil)
}

// wait returns the first error once all has ended, or raises a task's panic.
func (e *engine[T]) wait() error {
	e.settle()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.panicked != nil {
		panic(e.panicked)
	}
	return e.err
}

// abandon cancels what is running, and waits for it to end.
func (e *engine[T]) abandon() {
	e.cancel(nil)
	e.settle()
}

// A ring is a queue that reuses its storage.
type ring[T any] struct {
	items      []T
	head, size int
}

func (r *ring[T]) at(i int) *T { return &r.items[(r.head+i)&(len(r.items)-1)] }

func (r *ring[T]) push(item T) {
	if r.size == len(r.items) {
		grown := make([]T, max(8, 2*r.size))
		for i := range r.size {
			grown[i] = *r.at(i)
		}
		r.items, r.head = grown, 0
	}
	*r.at(r.size) = item
	r.size++
}

func (r *ring[T]) pop() (item T) {
	item, *r.at(0) = *r.at(0), item
	r.head, r.size = (r.head+1)&(len(r.items)-1), r.size-1
	return item
}

// drop removes the latest n items.
func (r *ring[T]) drop(n int) {
	for range n {
		r.size--
		*r.at(r.size) = *new(T)
	}
}
