package proc

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// This file waits for what a command leaves running. That is either a part of
// its work, which is timed, or a daemon, which is not. Only waiting tells them apart.

const (
	// idleCores is the most that a daemon may use. A JVM with nothing to do takes about 0.005.
	idleCores = 0.02
	// quietFor is how long a known daemon must be idle before it is ended. The kernel counts CPU time in 10 ms.
	quietFor = 100 * time.Millisecond
)

// leftovers are a reading of the descendants that outlive a process.
type leftovers struct {
	commands string  // which tell one daemon from another
	cpu      float64 // seconds since they started
	readable bool    // false where the platform shows neither
}

// awaitBackground waits for the descendants of a process that has succeeded. If they end, r's times run to then.
// If they are idle once patience has run out, they are daemons, and r stands. Otherwise the run has failed.
func (h *helper) awaitBackground(ctx context.Context, f *family, r *Result, patience time.Duration) {
	exit := time.Now()
	patience = max(patience, time.Duration(r.Usage.Elapsed*float64(time.Second)))
	var previous leftovers
	var halfway *leftovers // the first half of the wait is a daemon's time to finish starting up
	for ctx.Err() == nil {
		if f.awaitEnd(ctx, r, quietFor) {
			r.extend(time.Since(exit))
			return
		}
		now, waited := f.leftovers(), time.Since(exit)
		if now == previous && slices.Contains(h.daemons, now.commands) {
			return
		}
		if halfway == nil && waited >= patience/2 {
			halfway = &now
		} else if waited >= patience {
			h.classify(r, now, now.cpu-halfway.cpu, patience)
			return
		}
		previous = now
	}
}

// classify remembers leftovers as daemons, or fails the run. They used cpu seconds in the second half of the wait.
func (h *helper) classify(r *Result, left leftovers, cpu float64, patience time.Duration) {
	if left.readable && cpu <= idleCores*patience.Seconds()/2 {
		h.daemons = append(h.daemons, left.commands)
		return
	}
	r.Hopeless = true
	r.Fault = fmt.Sprintf("processes that it left were still at work %v after it had exited, and were ended; "+
		"make the command wait for them, or start them in -setup", patience.Round(time.Second))
}

// awaitEnd reports whether the last descendant ends within the given time.
func (f *family) awaitEnd(ctx context.Context, r *Result, within time.Duration) bool {
	for deadline := time.Now().Add(within); f.alive(r); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// extend adds to a run the time for which its descendants went on.
func (r *Result) extend(by time.Duration) {
	u := &r.Usage
	u.Background = by.Seconds()
	u.Wall, u.Elapsed = u.Wall+u.Background, u.Elapsed+u.Background
}
