package proc

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// What a run prints is held in bounded memory, however much there is.
const (
	tailBytes = 2048
	tailLines = 12
	lineBytes = 16 << 10 // of a longer line, both ends are kept
	keptBytes = 1 << 20  // for each pattern and stream
	lineCost  = 16       // bytes that a kept line takes beyond its text
)

// An output reads both of a run's streams.
type output struct {
	stdout, stderr stream
	done           sync.WaitGroup

	mu       sync.Mutex
	show     io.Writer
	patterns []*regexp.Regexp
	matched  func() // if set, it is told of a line that matches, and none is kept
}

type stream struct {
	file *os.File // the end that the run writes to
	tail []byte
	line []byte // the unfinished last line

	kept  [][]string // for each pattern
	sizes []int      // of those, in bytes

	digest     bool
	length     int64
	ieee, cast uint32
}

func newOutput(spec Spec, show io.Writer) (*output, error) {
	o := new(output)
	for _, s := range []*stream{&o.stdout, &o.stderr} {
		s.kept, s.sizes = make([][]string, len(spec.Keep)), make([]int, len(spec.Keep))
	}
	o.stdout.digest = spec.Digest
	if spec.Show {
		o.show = show
	}
	for _, pattern := range spec.Keep {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		o.patterns = append(o.patterns, re)
	}
	err := o.pipe(&o.stderr)
	if err != nil {
		return nil, err
	}
	if spec.Show || spec.Digest || len(spec.Keep) > 0 || spec.Daemon {
		err = o.pipe(&o.stdout)
	} else {
		o.stdout.file, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	if err != nil {
		o.stderr.file.Close()
	}
	return o, err
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (o *output) pipe(s *stream) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	s.file = w
	o.done.Go(func() {
		defer r.Close()
		buf := buffers.Get().(*[64 << 10]byte)
		defer buffers.Put(buf)
		for {
			n, err := r.Read(buf[:])
			o.take(s, buf[:n])
			if err != nil {
				return
			}
		}
	})
	return nil
}

func (o *output) take(s *stream, data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.show != nil {
		o.show.Write(data) // a closed terminal must not fail the run
	}
	if s.digest {
		s.length += int64(len(data))
		s.ieee = crc32.Update(s.ieee, crc32.IEEETable, data)
		s.cast = crc32.Update(s.cast, crc32.MakeTable(crc32.Castagnoli), data)
	}
	s.tail = append(s.tail, data[max(0, len(data)-tailBytes):]...)
	s.tail = slices.Delete(s.tail, 0, max(0, len(s.tail)-tailBytes))
	for len(o.patterns) > 0 && len(data) > 0 {
		part, rest, ended := bytes.Cut(data, []byte{'\n'})
		s.line = append(s.line, part...)
		if len(s.line) > lineBytes {
			s.line = slices.Delete(s.line, lineBytes/2, len(s.line)-lineBytes/2)
		}
		data = rest
		if ended {
			o.endLine(s)
		}
	}
}

func (o *output) endLine(s *stream) {
	line := bytes.TrimSuffix(s.line, []byte{'\r'})
	for i, re := range o.patterns {
		if len(line) == 0 || !re.Match(line) {
			continue
		}
		if o.matched != nil {
			o.matched()
			o.patterns = nil // a server goes on logging, and must not be slowed
			break
		}
		s.kept[i] = append(s.kept[i], string(line))
		s.sizes[i] += len(line) + lineCost
		for s.sizes[i] > keptBytes {
			s.sizes[i] -= len(s.kept[i][0]) + lineCost
			s.kept[i] = s.kept[i][1:]
		}
	}
	s.line = s.line[:0]
}

func (o *output) watchFor(matched func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.matched = matched
}

func (o *output) closeWriters() {
	o.stdout.file.Close()
	o.stderr.file.Close()
}

// finish waits for the streams to end and fills in r. A process that lingers
// holds them open, and what it prints later is read and dropped.
func (o *output) finish(r *Result, linger bool) {
	o.closeWriters()
	patience := 5 * time.Second
	if linger {
		patience = 50 * time.Millisecond
	}
	ended := make(chan struct{})
	go func() {
		o.done.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(patience):
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endLine(&o.stderr)
	o.endLine(&o.stdout)
	for i := range o.patterns {
		r.Kept = append(r.Kept, Lines{o.stdout.kept[i], o.stderr.kept[i]})
	}
	o.patterns = nil
	r.Tail = cmp.Or(lastLines(o.stderr.tail), lastLines(o.stdout.tail))
	if s := &o.stdout; s.digest {
		r.Digest = fmt.Sprintf("%d bytes, checksum %08x%08x", s.length, s.ieee, s.cast)
	}
}

// lastLines returns the end of a tail. One that is full has been cut, perhaps in a secret
// or after its name, so the rest of that line is left out. Of a very long line, a part is.
func lastLines(tail []byte) string {
	if len(tail) == tailBytes {
		cutLine, _, _ := bytes.Cut(tail[:tailBytes/2], []byte("\n"))
		tail = tail[len(cutLine):]
	}
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
