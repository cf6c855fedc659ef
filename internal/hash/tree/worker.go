package tree

import (
	"io"
	"slices"

	"github.com/sweetspot/sweetspot/internal/hash/lanes"
)

// A lane is a file being hashed, with its buffer.
type lane struct {
	lanes.Stream
	buffer []byte
	job    *job
	file   file
	before state
	ended  bool // its last piece has been fed
}

// A worker hashes several files together.
type worker struct {
	*engine
	opener       opener
	active, free []*lane
	together     []*lanes.Stream
}

// Lengths of what is left of a file from which it pays to involve another thread.
const (
	worthGiving    = 256 << 10
	worthReadAhead = 4 << 20
)

func (w *worker) run() {
	defer w.opener.close()
	for !w.queue.aborted.Load() {
		for len(w.active) < w.lanes && !w.queue.aborted.Load() {
			j := w.queue.claim()
			if j == nil {
				break
			}
			w.start(j)
		}
		if len(w.active) == 0 {
			gift, more := w.queue.await()
			if !more {
				break
			}
			w.active = append(w.active, gift...)
			continue
		}
		if w.queue.idle.Load() > 0 || w.Sequential {
			w.share()
		}
		w.step()
	}
	for _, l := range w.active {
		l.file.close()
	}
}

// start opens a job's file into a free lane, or finishes the job at once.
func (w *worker) start(j *job) {
	if j.done.Load() {
		return
	}
	if j.named {
		// Opening a pipe can block, and would rob its writer of a reader if it were closed again.
		if regular, err := isRegular(j.name); err != nil || !regular {
			if err == nil {
				err = w.hashStream(j)
			}
			j.finish(err)
			return
		}
	}
	f, before, err := w.opener.open(j.dir, j.name, j.named || w.Follow)
	switch {
	case err != nil:
		j.finish(err)
		return
	case !before.regular():
		f.close()
		j.finish(ErrChanged)
		return
	case w.omit.has(&before):
		f.close()
		if j.omitted = true; j.named {
			w.outputs.Add(1)
		}
		j.finish(nil)
		return
	}
	var l *lane
	if n := len(w.free); n > 0 {
		l, w.free = w.free[n-1], w.free[:n-1]
	} else {
		l = &lane{buffer: make([]byte, w.bufferSize, w.bufferSize+lanes.Slack)}
	}
	l.Reset()
	l.job, l.file, l.before, l.ended = j, f, before, false
	w.active = append(w.active, l)
}

// share gives half of the long files to an idle worker, or has a lone one read ahead.
func (w *worker) share() {
	left := func(l *lane) int64 { return l.before.length() - l.job.size }
	if l := w.active[0]; len(w.active) == 1 && l.Hungry() && left(l) >= worthReadAhead {
		w.finish(l, w.readAhead(&l.Stream, l.job, &l.file))
		w.active = w.active[:0]
		return
	}
	var gift []*lane
	long := 0
	for _, l := range w.active {
		if left(l) >= worthGiving {
			if long++; long%2 == 0 {
				gift = append(gift, l)
			}
		}
	}
	if gift != nil && w.queue.give(slices.Clone(gift)) {
		w.active = slices.DeleteFunc(w.active, func(l *lane) bool { return slices.Contains(gift, l) })
	}
}

// step feeds the hungry lanes, hashes until one is hungry again, and frees those that have ended.
func (w *worker) step() {
	w.together = w.together[:0]
	w.active = slices.DeleteFunc(w.active, func(l *lane) bool {
		if l.Hungry() {
			if err := w.feed(l); err != nil {
				w.finish(l, err)
				return true
			}
		}
		w.together = append(w.together, &l.Stream)
		return false
	})
	w.Kernel.Advance(w.together)
	w.active = slices.DeleteFunc(w.active, func(l *lane) bool {
		if l.ended && l.Hungry() {
			w.finish(l, nil)
			return true
		}
		return false
	})
}

// feed fills a lane's buffer. A short read that reaches the size which the file
// had on opening is taken as its end, which saves a call on each small file.
// Files that report no size, as under /proc, are read until they give no more.
func (w *worker) feed(l *lane) error {
	n := 0
	for n < len(l.buffer) && !l.ended {
		got, err := l.file.Read(l.buffer[n:])
		if err != nil && err != io.EOF {
			return err
		}
		n += got
		l.ended = got == 0 || n < len(l.buffer) && l.job.size+int64(n) == l.before.length()
	}
	l.job.size += int64(n)
	w.bytes.Add(int64(n))
	l.Feed(l.buffer[:n], l.ended)
	return nil
}

func (w *worker) finish(l *lane, err error) {
	if err == nil { // even a single read can see half of a write
		var after state
		if after, err = l.file.stat(); err == nil && !after.same(&l.before) {
			err = ErrChanged
		}
	}
	l.file.close()
	if err == nil {
		l.job.sum = l.Sum()
		w.files.Add(1)
	}
	l.job.finish(err)
	if l.job = nil; len(w.free) < w.lanes {
		w.free = append(w.free, l)
	}
}
