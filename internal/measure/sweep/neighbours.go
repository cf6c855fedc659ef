package sweep

import (
	"context"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Outside load hurts the larger settings most, so rounds do not cancel it. A run
// that it disturbed is taken again once the burst is over. Whether a run is kept
// depends on the kernel's count of others' CPU time, and never on its own speed.

// Neighbours is what the sweeps of one command know of the other work on the machine.
type Neighbours struct {
	// Busy watches the machine for a moment, with nothing of ours running, and
	// reports whether others keep it busy.
	Busy func(context.Context) bool

	kept, lost  time.Duration // on runs that counted, and on the others and waiting
	steadyUntil time.Time     // before which it is not worth waiting again
}

const (
	// longestBurst is how long load must last to be taken for the machine's usual state.
	longestBurst = 5 * time.Second
	// steadyFor is how long runs are then kept as they come.
	steadyFor = time.Minute
	// allowance is the time that may be lost beyond twice as much as was kept.
	allowance = 10 * time.Second
	// ownDoing is how many runs in a row must be crowded, with the machine quiet
	// after each, for the load to be the run's own: that of a server which it calls.
	ownDoing = 3
)

// retakes counts one sweep's disturbed runs.
type retakes struct {
	study.Retaken
	quietAfter int // runs in a row
}

// warning returns nil for the odd run that any machine disturbs.
func (r retakes) warning() study.Warning {
	const worthSaying = 5
	if r.Runs < worthSaying {
		return nil
	}
	return r.Retaken
}

// shouldRetake reports whether a sample, which took so long, is to be discarded.
// If so, it has waited for the machine to be quiet. Fixed rounds keep every run.
func (s *Sweep) shouldRetake(ctx context.Context, rec *study.Record, sample study.Sample, took time.Duration) bool {
	n := s.Neighbours
	if n == nil || rec.Effort.Rounds > 0 || s.retakes.quietAfter >= ownDoing || s.tight(rec) {
		return false
	}
	u := sample.Usage
	if u == nil || !u.Crowded {
		s.retakes.quietAfter = 0
		n.kept += took
		return false
	}
	// The host steals only from a guest that wants to run, so that cannot be waited out.
	stolen := u.Stolen > u.Outside/2
	if s.Now().Before(n.steadyUntil) || !n.affords(took, stolen) {
		n.kept += took
		return false
	}
	n.lost += took
	s.previous = none
	s.retakes.Runs++
	if stolen {
		s.retakes.Stolen++
		return true
	}
	s.notify(Progress{Phase: Waiting})
	s.retakes.quietAfter++
	if n.await(ctx, s.Now) {
		s.retakes.quietAfter = 0
	}
	return true
}

// Lost returns the time that has gone on disturbed runs and on waiting.
func (n *Neighbours) Lost() time.Duration { return n.lost }

// affords reports whether so much more time may be lost. Steal gets far
// less, since each try costs a whole run, and the next is as likely to be robbed.
func (n *Neighbours) affords(more time.Duration, stolen bool) bool {
	limit := 2*n.kept + allowance
	if stolen {
		limit = (n.kept + allowance) / 4
	}
	return n.lost+more <= limit
}

// await waits until the machine is quiet, or its load proves steady. It reports whether there was any.
func (n *Neighbours) await(ctx context.Context, now func() time.Time) (wasBusy bool) {
	start := now()
	for !now().Before(n.steadyUntil) && ctx.Err() == nil && n.Busy(ctx) {
		wasBusy = true
		if now().Sub(start) >= longestBurst {
			n.steadyUntil = now().Add(steadyFor)
		}
	}
	n.lost += now().Sub(start)
	return wasBusy
}

// AwaitQuiet follows an untimed run, which took so long and was disturbed.
// It waits for the burst to end, and reports whether the run is worth taking again.
func (n *Neighbours) AwaitQuiet(ctx context.Context, now func() time.Time, took time.Duration) bool {
	if !n.affords(took, false) {
		return false
	}
	n.lost += took
	n.await(ctx, now)
	return !now().Before(n.steadyUntil)
}
