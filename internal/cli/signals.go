package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sweetspot/sweetspot/internal/interrupt"
)

// watchSignals returns a context that the first interruption cancels, and one that the second does.
// A closed pipe stops the sweep as Ctrl-C does, but is no request to skip the clean-up.
func (a *app) watchSignals(parent context.Context) (first, second context.Context, stop func()) {
	second, abort := context.WithCancel(context.WithoutCancel(parent))
	first, cancel := context.WithCancel(parent)
	a.pipeClosed = cancel
	// The signal must not end the process. Nor does it tell which pipe is closed: a server's socket raises it too.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, interrupt.Signals()...)
	go func() {
		// timeout and some shells signal the process and then its group, which is one request.
		const echo = 200 * time.Millisecond
		var firstAt time.Time
		for range signals {
			if firstAt.IsZero() {
				firstAt = time.Now()
				cancel()
			} else if time.Since(firstAt) > echo {
				abort()
			}
		}
	}()
	return first, second, func() {
		signal.Stop(signals)
		close(signals)
		signal.Stop(pipes)
		cancel()
		abort()
	}
}

// A pipeWatcher is stdout or stderr, and tells the app when nothing reads that any more.
type pipeWatcher struct {
	io.Writer
	app *app
}

func (w pipeWatcher) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) && w.app.pipeClosed != nil {
		w.app.pipeClosed()
	}
	return n, err
}
