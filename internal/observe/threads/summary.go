package threads

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Summarise says what kept a machine of so many cores from being busy, in a run
// that used the given CPU time. It returns nil if no thread was seen.
func Summarise(r *Recording, cores int, cpu float64) *study.Observation {
	if len(r.Threads) == 0 {
		return nil
	}
	h := newHistory(r, cores)
	o := &study.Observation{
		Wall: h.time(len(r.Looks)), Cores: cores, PeakTree: r.PeakMemory,
		Census: h.census(), Timeline: h.timeline(), Gaps: h.gaps(cpu),
	}
	if o.Gaps.Blind {
		return o
	}
	work := h.work(cpu)
	h.evenTails(work)
	o.Work = make([]float64, cores)
	for at := range h.Looks {
		seen, could := min(h.runnable[at]+h.ahead[at], cores), min(h.couldRun(at), cores)
		if could == 0 {
			o.Idle += h.lengths[at]
			continue
		}
		o.Work[could-1] += work[at]
		o.Excused += work[at]/float64(seen) - work[at]/float64(could)
	}
	o.Longest, o.Waited = h.ownTimes()
	o.Holdups = h.holdups(work)
	return o
}

// possible returns the CPU time that each look allowed, and its sum.
func (h *history) possible() (each []float64, all float64) {
	each = make([]float64, len(h.Looks))
	for at := range each {
		each[at] = h.lengths[at] * float64(min(h.runnable[at], h.CPUs))
		all += each[at]
	}
	return each, all
}

// work divides the run's CPU time among the looks. It goes by how many threads could run, and not by
// their own counts, which lag by a tick of the kernel's and lack the processes that came and went unseen.
func (h *history) work(cpu float64) []float64 {
	each, all := h.possible()
	for at := range each {
		if each[at] > 0 {
			each[at] *= cpu / all
		}
	}
	return each
}

func (h *history) gaps(cpu float64) study.Gaps {
	const (
		fewestLooks = 10
		enoughLooks = 50
		slack       = 0.02 // seconds, for the start and the end of the command
	)
	g := study.Gaps{Opaque: h.Opaque, Unwatched: h.Unwatched}
	if unseen := cpu - h.seen; unseen > slack+0.2*cpu {
		g.Unseen = unseen / cpu
	}
	if len(h.Looks) < enoughLooks {
		g.Interval = h.time(len(h.Looks)) / float64(len(h.Looks))
	}
	_, possible := h.possible()
	g.Blind = len(h.Looks) < fewestLooks || cpu > slack+1.3*possible
	return g
}

func (h *history) census() (c study.Census) {
	h.replay(func(_ int, now *moment) {
		working := 0
		for _, t := range now.alive {
			if !h.lives[t].housekeeper {
				working++
				c.Goroutines = c.Goroutines || h.isGo(t)
			}
		}
		c.Most, c.Working = max(c.Most, len(now.alive)), max(c.Working, working)
	})
	c.Starved = slices.ContainsFunc(h.families, func(f family) bool { return f.feeds })
	return c
}

// ownTimes returns the most that any thread took for its work and its waits for the world outside, and all those waits.
// It leaves out the waits of threads that direct others, which may only poll until those have ended.
func (h *history) ownTimes() (longest, waited float64) {
	waits := make([]float64, len(h.lives))
	h.replay(func(at int, now *moment) {
		for _, t := range now.alive {
			if now.states[t].outside() && !h.lives[t].housekeeper {
				waits[t] += h.lengths[at]
			}
		}
	})
	for t, l := range h.lives {
		f := &h.families[l.Process]
		if len(f.children) > 0 || l.main && len(f.threads) > 1 && 2*l.work < f.work {
			waits[t] = 0
		}
		longest, waited = max(longest, l.work+waits[t]), waited+waits[t]
	}
	return longest, waited
}
