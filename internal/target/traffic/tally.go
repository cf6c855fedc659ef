package traffic

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/sweetspot/sweetspot/internal/study"
)

// An outcome is what came of one request.
type outcome struct {
	due, ended time.Time
	late       time.Duration // for which the load itself kept it waiting
	fault      Fault
}

// A tally counts a run's outcomes, in memory that does not grow with them.
// The latencies and the errors are of the requests that were due in the measured part.
type tally struct {
	start time.Time

	mu          sync.Mutex
	from, until time.Time // the measured part

	latencies *hdrhistogram.Histogram // in nanoseconds
	faults    map[Fault]int64
	succeeded int64
	failed    int64
	late      time.Duration

	// Throughput is counted from one answer to another, so that answers which come in bursts are not rounded.
	first, last time.Time // the first good answers after from, and after until
	between     int64     // those after first, up to last

	warmSucceeded, warmFailed int64
	pace                      pace
}

const longestLatency = time.Hour

func newTally(start time.Time, load Load) *tally {
	const digits = 3
	from := start.Add(load.Warm)
	return &tally{
		start: start, from: from, until: from.Add(load.Duration), faults: map[Fault]int64{},
		latencies: hdrhistogram.New(1, int64(longestLatency), digits),
	}
}

// add counts an outcome, and reports whether there is time for more.
func (t *tally) add(o outcome) bool {
	const onTime = time.Millisecond // no system promises to wake a thread sooner
	t.mu.Lock()
	defer t.mu.Unlock()
	latency := o.ended.Sub(o.due)
	if o.fault == "" {
		t.pace.add(o.ended.Sub(t.start), latency)
		t.countAnswer(o.ended)
	}
	warming := o.due.Before(t.from) && o.fault != Unanswered
	switch {
	case warming && o.fault == "":
		t.warmSucceeded++
	case warming:
		t.warmFailed++
	case o.fault == "":
		t.succeeded++
		t.late += max(0, o.late-onTime)
		t.record(latency, 1)
	default:
		t.failed++
		t.faults[o.fault]++
		if o.fault == Unanswered { // it would have taken at least so long. A quick refusal must not flatter the rest
			t.record(latency, 1)
		}
	}
	return o.ended.Before(t.until)
}

func (t *tally) countAnswer(at time.Time) {
	switch {
	case at.Before(t.from), !t.last.IsZero():
	case t.first.IsZero():
		t.first = at
	default:
		t.between++
		if !at.Before(t.until) {
			t.last = at
		}
	}
}

// addUnsent counts the requests of a schedule from the one that was due next.
func (t *tally) addUnsent(next time.Time, rate float64, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := int64(math.Ceil(min(t.until.Sub(next), t.until.Sub(t.from)).Seconds() * rate))
	if n > 0 {
		t.failed += n
		t.faults[Unsent] += n
		t.record(now.Sub(t.until), n)
	}
}

func (t *tally) record(latency time.Duration, n int64) {
	t.latencies.RecordValues(int64(min(max(latency, 1), longestLatency)), n) // which is within its range
}

// end returns when the measured part ends.
func (t *tally) end() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.until
}

// A part of a run is given up if, after so long and so many failures, there are nearly no successes.
const (
	giveUpAfter    = 200 * time.Millisecond
	giveUpFailures = 20
	giveUpShare    = 0.95
)

// warming returns how much of the warm-up is left. One in which everything fails is cut short.
func (t *tally) warming(now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	hopeless := now.Sub(t.start) >= giveUpAfter && t.warmFailed >= giveUpFailures && t.warmSucceeded == 0
	if hopeless && now.Before(t.from) {
		t.from, t.until = now, now.Add(t.until.Sub(t.from))
	}
	return t.from.Sub(now)
}

// measuring returns how much of the measured part is left. One in which nearly everything fails is cut short.
func (t *tally) measuring(now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	mostFail := t.failed >= giveUpFailures && float64(t.failed) >= giveUpShare*float64(t.failed+t.succeeded)
	if mostFail && now.Sub(t.from) >= giveUpAfter && now.Before(t.until) {
		t.until = now
	}
	return t.until.Sub(now)
}

func (t *tally) result() *Result {
	r := &Result{
		Requests: t.succeeded + t.failed, Failed: t.failed,
		Settled: t.pace.settled(), latencies: t.latencies,
	}
	for _, fault := range slices.Sorted(maps.Keys(t.faults)) {
		r.Errors = study.AddErrors(r.Errors, study.ErrorCount{Kind: string(fault), Count: t.faults[fault]})
	}
	switch {
	case t.first.IsZero() || !t.first.Before(t.until):
	case t.last.IsZero(): // nothing was out at the end
		r.Throughput = float64(t.between+1) / t.until.Sub(t.from).Seconds()
	default:
		r.Throughput = float64(t.between) / t.last.Sub(t.first).Seconds()
	}
	if all := r.timeAbove(0); all > 0 {
		r.Late = t.late.Seconds() / all
	}
	return r
}
