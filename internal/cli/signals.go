package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sweetspot/sweetspot/internal/interrupt"
)

// watchSignals returns a context that the first interruption cancels, and one that the second does.
func watchSignals(parent context.Context) (first, second context.Context, stop func()) {
	second, abort := context.WithCancel(context.WithoutCancel(parent))
	// A closed pipe stops the sweep as Ctrl-C does, but is no request to skip the clean-up.
	first, stopPipe := signal.NotifyContext(parent, syscall.SIGPIPE)
	first, cancel := context.WithCancel(first)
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
		stopPipe()
		cancel()
		abort()
	}
}
