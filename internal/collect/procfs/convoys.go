package procfs

// This file corrects for what sharing a few cores does to a mutex. A holder that loses its core
// keeps the others waiting for a whole round of turns, however little it has to do, and so does
// each waiter that is woken. On a machine with a core for each thread, neither would happen.

// findConvoys counts a mutex's waiters as threads that could run, wherever they are too few for it to be a real limit.
func (h *history) findConvoys() {
	if h.cores <= h.CPUs {
		return
	}
	// Running sums over the snapshots at which this machine's cores are oversubscribed:
	// of the threads that wait for a mutex, and of all that want a core.
	waiters := make([]int, len(h.Snapshots)+1)
	wanting := make([]int, len(h.Snapshots)+1)
	h.replay(func(at int, now *moment) {
		queued := 0
		for _, t := range now.alive {
			if now.states[t] == OnMutex && !h.threads[t].background {
				queued++
			}
		}
		waiters[at+1], wanting[at+1] = waiters[at], wanting[at]
		if all := h.runnable[at] + queued; all > h.CPUs {
			waiters[at+1] += queued
			wanting[at+1] += all
		}
	})
	// pigz, which scales well, has a fifth of its threads in convoys. A lock that is held for 15% of the work has over half.
	const fewest = 0.4
	// The share is taken over a quarter of the run, which outlasts a convoy and still tells phases apart.
	reach := max(20, len(h.Snapshots)/8)
	for at := range h.Snapshots {
		from, to := max(0, at-reach), min(len(h.Snapshots), at+reach)
		if float64(waiters[to]-waiters[from]) < fewest*float64(wanting[to]-wanting[from]) {
			h.inConvoy[at] = waiters[at+1] - waiters[at]
		}
	}
}

// couldRun returns how many threads would have had a core at a snapshot, on a machine with enough.
func (h *history) couldRun(at int) int {
	if h.runnable[at] == 0 {
		return 0
	}
	return h.runnable[at] + h.inConvoy[at] + h.ahead[at]
}
