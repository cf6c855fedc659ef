package pool

import (
	"math"
	"runtime/metrics"
)

// A heapWatch works out how many tasks the heap has room for. It takes all that has
// stayed alive since the pool began to be theirs, and learns more only at a collection.
type heapWatch struct {
	base   float64 // bytes that are alive without the tasks
	cycles uint64  // collections that it has seen
	peak   int     // the most tasks at once, since the latest
	safe   int     // the most that have been seen to fit
}

// A heapReading is the heap after the latest collection, in bytes.
type heapReading struct {
	live, all, limit float64
	cycles           uint64
}

func readHeap() heapReading {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/gomemlimit:bytes"}, {Name: "/gc/cycles/total:gc-cycles"},
	}
	metrics.Read(samples)
	bytes := func(i int) float64 { return float64(samples[i].Value.Uint64()) }
	return heapReading{bytes(0), bytes(1), bytes(2), samples[3].Value.Uint64()}
}

// room returns the most tasks that fit, and whether that is news.
func (h *heapWatch) room(r heapReading, running int) (most int, news bool) {
	const (
		share    = 0.45 // of the room above the base, since garbage doubles the heap between collections
		critical = 0.9  // of the limit
	)
	if h.base == 0 {
		h.base, h.cycles = r.all, r.cycles
	}
	if h.peak = max(h.peak, running); r.cycles == h.cycles || h.peak == 0 {
		return 0, false
	}
	tasks := h.peak
	h.base, h.cycles, h.peak = min(h.base, r.live), r.cycles, running
	fits := float64(tasks) * share * (r.limit - h.base) / max(r.live-h.base, 1)
	switch {
	case r.live > critical*r.limit:
		h.safe = tasks * 3 / 4
	case fits >= float64(tasks):
		h.safe = max(h.safe, tasks)
	}
	// Results that pile up also fill the heap, and fewer tasks would not help. So it seldom goes below what has fitted.
	return max(int(min(fits, math.MaxInt32)), h.safe, startingLimit), true
}
