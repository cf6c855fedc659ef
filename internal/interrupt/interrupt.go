// Package interrupt says which signals ask a program to stop.
package interrupt

import (
	"os"
	"os/signal"
	"syscall"
)

// Signals returns those to handle. A hang-up is among them unless it is being
// ignored: a handler would undo nohup, for this process and for all that it starts.
func Signals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
