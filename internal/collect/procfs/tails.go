package procfs

import "slices"

// This file corrects for the kernel's sharing of cores, which is not quite even. Of threads with equal
// work, some get ahead and end early, and the rest would look like stragglers. So as threads
// run out of work, they are counted by how much each had, and not by when each really ended.

// A stretch is a range of snapshots in which a thread could always run, with the CPU time that it used.
type stretch struct {
	from, to int
	work     float64
}

// stretches returns those of all threads, by when they began.
func (h *history) stretches() (all []stretch) {
	open := make([]int, len(h.Threads)) // each thread's, from 1
	for at, snapshot := range h.Snapshots {
		for _, c := range snapshot.Changes {
			if open[c.Thread] == 0 && c.State == Runnable {
				all = append(all, stretch{from: at, to: len(h.Snapshots)})
				open[c.Thread] = len(all)
			}
			if i := open[c.Thread]; i > 0 {
				all[i-1].work += float64(c.Ran)
				if c.State != Runnable {
					all[i-1].to, open[c.Thread] = at, 0
				}
			}
		}
	}
	return all
}

// evenTails takes the CPU time of each snapshot. A tail is a range of snapshots in which no thread is started or woken.
func (h *history) evenTails(work []float64) {
	if h.cores <= h.CPUs {
		return
	}
	clock := make([]float64, len(h.Snapshots)+1) // at the start of each snapshot, on a machine with a core for each thread
	var current []stretch
	stretches := h.stretches()
	for at := 0; at < len(h.Snapshots); {
		current = slices.DeleteFunc(current, func(s stretch) bool { return s.to <= at })
		for len(stretches) > 0 && stretches[0].from == at {
			current, stretches = append(current, stretches[0]), stretches[1:]
		}
		end := len(h.Snapshots)
		if len(stretches) > 0 {
			end = stretches[0].from
		}
		h.evenTail(at, end, current, clock, work)
		for ; at < end; at++ {
			clock[at+1] = clock[at] + work[at]/float64(max(1, h.couldRun(at)))
		}
	}
}

// evenTail counts the threads that would still be running at each snapshot of a tail, had the cores been shared evenly.
func (h *history) evenTail(from, to int, stretches []stretch, clock, work []float64) {
	var left []float64 // the work of each stretch that ends in the tail, beyond an even share before it
	for _, s := range stretches {
		if s.to <= to {
			left = append(left, max(0, s.work-(clock[from]-clock[s.from])))
		}
	}
	if len(stretches) <= h.CPUs || len(left) < 2 {
		return
	}
	// What a thread does between its last snapshot and its end is not seen. That is shared out evenly.
	lasting := len(stretches) - len(left)
	unseen := 0.0
	for at := from; at < to && h.runnable[at] > 0; at++ {
		unseen += work[at] * float64(h.runnable[at]-lasting) / float64(h.runnable[at])
	}
	for _, seconds := range left {
		unseen -= seconds
	}
	slices.Sort(left)
	passed := -max(0, unseen) / float64(len(left))
	for at := from; at < to && h.runnable[at] > 0; at++ {
		ended, _ := slices.BinarySearch(left, passed)
		could := max(1, len(stretches)-ended)
		passed += work[at] / float64(could)
		h.ahead[at] = max(0, could-h.runnable[at])
	}
}
