package tree

import (
	"context"
	"io"
	"os"
	"sync"

	"github.com/sweetspot/sweetspot/internal/hash/lanes"
)

// A file that is read ahead has pieces of this size, of which this many are in flight.
const (
	pieceSize = 256 << 10
	pieces    = 4
)

var piecePool = sync.Pool{New: func() any { return new([pieceSize + lanes.Slack]byte) }}

// hashStream hashes a pipe, a device or standard input.
func (e *engine) hashStream(j *job) error {
	r := e.Stdin
	if j.name != "-" || r == nil {
		f, err := os.Open(j.name)
		if err != nil {
			return err
		}
		defer f.Close()
		r = f
	}
	var s lanes.Stream
	s.Reset()
	err := e.readAhead(&s, j, r)
	if err == nil {
		j.sum = s.Sum()
		e.files.Add(1)
	}
	return err
}

// readAhead hashes the rest of r while another goroutine reads it.
func (e *engine) readAhead(s *lanes.Stream, j *job, r io.Reader) error {
	type piece struct {
		buffer *[pieceSize + lanes.Slack]byte
		n      int
		err    error
	}
	full := make(chan piece, pieces-2) // one more is being read, and one hashed
	go func() {
		for p := (piece{}); p.err == nil; full <- p {
			p = piece{buffer: piecePool.Get().(*[pieceSize + lanes.Slack]byte)}
			for got := 0; p.n < pieceSize && p.err == nil; p.n += got {
				got, p.err = r.Read(p.buffer[p.n:pieceSize])
			}
			if e.queue.aborted.Load() {
				p.err = context.Canceled
			}
		}
	}()
	for one := []*lanes.Stream{s}; ; {
		p := <-full
		if p.err != nil && p.err != io.EOF {
			return p.err
		}
		j.size += int64(p.n)
		e.bytes.Add(int64(p.n))
		s.Feed(p.buffer[:p.n], p.err == io.EOF)
		e.Kernel.Advance(one)
		piecePool.Put(p.buffer)
		if p.err == io.EOF {
			return nil
		}
	}
}
