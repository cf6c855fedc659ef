package tree

import (
	"context"
	"errors"
	"os"
)

// A Source adds files to be hashed. Its methods block while the queue is full.
type Source[T any] struct {
	engine  *engine
	ctx     context.Context
	ordered chan *tagged[T]
	filling *tagged[T]
	flushes int

	// unfinished is the latest batch given to a sequential worker, which must end before stdin is read.
	unfinished *batch
}

// A tagged is a batch with what the source attached to each job.
type tagged[T any] struct {
	batch
	tags []T
}

// add appends a job. It goes to the workers when its batch is full or flushed.
func (s *Source[T]) add(dir, name string, tag T) *job {
	if b := s.filling; b != nil && len(b.jobs) == cap(b.jobs) {
		s.flush()
	}
	if s.filling == nil {
		// The first batches are small, so that the workers start at once.
		size := min(batchSize, 8<<min(s.flushes, 8))
		s.filling = &tagged[T]{batch{jobs: make([]job, 0, size), finished: make(chan struct{})}, make([]T, 0, size)}
	}
	b := s.filling
	b.jobs, b.tags = b.jobs[:len(b.jobs)+1], append(b.tags, tag)
	j := &b.jobs[len(b.jobs)-1]
	j.dir, j.name, j.batch = dir, name, &b.batch
	return j
}

// settle ends a job that no worker needs to see.
func (j *job) settle(err error) {
	j.err = err
	j.done.Store(true)
	j.batch.ended.Add(1)
}

// flush hands what has been added to the workers.
func (s *Source[T]) flush() {
	b := s.filling
	if b == nil {
		return
	}
	s.filling = nil
	s.flushes++
	if int(b.ended.Load()) == len(b.jobs) {
		close(b.finished)
	} else {
		if s.engine.queue.push(&b.batch); s.engine.Sequential {
			s.unfinished = &b.batch
		}
	}
	select {
	case s.ordered <- b:
	case <-s.ctx.Done():
	}
}

// File adds a file of any type, or standard input for "-". It fails only if hashing has stopped.
func (s *Source[T]) File(name string, tag T) error {
	if name != "-" || s.engine.Stdin == nil {
		s.add("", name, tag).named = true
		return s.ctx.Err()
	}
	return s.stream(name, tag)
}

// stream reads a pipe or a device here and now, so that if it is named twice the first gets all of it.
func (s *Source[T]) stream(name string, tag T) error {
	s.flush()
	if s.unfinished != nil {
		select {
		case <-s.unfinished.finished:
		case <-s.ctx.Done():
		}
	}
	j := s.add("", name, tag)
	j.settle(s.engine.hashStream(j))
	s.flush()
	return s.ctx.Err()
}

// Note adds a result that is only its tag, to be emitted in its turn.
func (s *Source[T]) Note(tag T) { s.add("", "", tag).settle(nil) }

// Path adds a file, or everything below a folder, sorted within each folder.
func (s *Source[T]) Path(name string) error {
	var none T
	if info, err := os.Stat(name); name == "-" || err != nil || info.Mode().IsRegular() {
		return s.File(name, none)
	} else if !info.IsDir() {
		return s.stream(name, none)
	}
	return s.Walk(name, func(dir, name string, err error) {
		switch err {
		case nil:
			s.add(dir, name, none)
		case ErrLink:
			s.engine.links.Add(1)
		case ErrSpecial:
			s.engine.special.Add(1)
		default:
			s.add(dir, name, none).settle(err)
		}
	})
}

// These are the entries of a tree that have no content to hash.
var (
	ErrLink    = errors.New("a symbolic link that is not followed")
	ErrSpecial = errors.New("a special file")
)

// Walk calls visit for each regular file below root, and with an error for each other
// entry but a folder that it can list, sorted within each folder. It adds nothing by itself.
func (s *Source[T]) Walk(root string, visit func(dir, name string, err error)) error {
	w := &walker{engine: s.engine, ctx: s.ctx, root: root, visit: visit, tokens: make(chan struct{}, s.engine.listers)}
	w.walk(root, nil)
	return s.ctx.Err()
}
