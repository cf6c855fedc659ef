package secret

import (
	"bytes"
	"io"
	"sync"
)

// A Writer masks other programs' output on its way through, a line at a time. It is safe for concurrent use.
type Writer struct {
	masker *Masker
	to     io.Writer

	mu      sync.Mutex
	pending []byte // the unfinished last line
}

// NewWriter returns a writer that must be flushed.
func NewWriter(m *Masker, to io.Writer) *Writer { return &Writer{masker: m, to: to} }

// longestLine bounds the memory for output that has no line breaks.
const longestLine = 64 << 10

func (w *Writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, data...)
	end := bytes.LastIndexAny(w.pending, "\r\n") + 1
	if len(w.pending)-end > longestLine {
		end = len(w.pending)
	}
	return len(data), w.writeUpTo(end)
}

// Flush writes a last line that has no end.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writeUpTo(len(w.pending))
}

func (w *Writer) writeUpTo(end int) error {
	if end == 0 {
		return nil
	}
	_, err := io.WriteString(w.to, w.masker.Output(string(w.pending[:end])))
	w.pending = append(w.pending[:0], w.pending[end:]...)
	return err
}
