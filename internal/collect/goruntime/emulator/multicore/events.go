package multicore

// An event is the next thing to happen to a core, or a thread's becoming runnable.
type event struct {
	at     int64
	core   *core   // nil for a thread that becomes runnable
	thread *Thread // nil for a core that becomes free

	left, right *event
	link        **event // that points to it
}

// An agenda is a skew heap of events, with the earliest on top. Its nodes live in the cores and threads.
type agenda struct{ top *event }

func (a *agenda) add(e *event) {
	e.left, e.right = nil, nil
	merge(&a.top, a.top, e)
}

func (a *agenda) remove(e *event) { merge(e.link, e.left, e.right) }

// merge stores the union of two heaps at link. It does not recurse, since the scheduler's stack is small.
func merge(link **event, a, b *event) {
	for a != nil || b != nil {
		if a == nil || b != nil && b.at < a.at {
			a, b = b, a
		}
		top := a
		*link, top.link = top, link
		if b == nil {
			return
		}
		a, top.right = top.right, top.left
		if top.right != nil {
			top.right.link = &top.right
		}
		link = &top.left
	}
	*link = nil
}

// A line is a queue of threads. A thread is in one line at most.
type line struct{ first, last *Thread }

func (l *line) join(t *Thread) {
	t.before, t.after = l.last, nil
	if l.last == nil {
		l.first = t
	} else {
		l.last.after = t
	}
	l.last = t
}

func (l *line) leave(t *Thread) {
	if t.before == nil {
		l.first = t.after
	} else {
		t.before.after = t.after
	}
	if t.after == nil {
		l.last = t.before
	} else {
		t.after.before = t.before
	}
	t.before, t.after = nil, nil
}
