package procfs

import "github.com/sweetspot/sweetspot/internal/evidence"

// A Go program runs any goroutine on any thread, so its threads say little about its tasks.

// goMonitor is the position among a Go program's threads of the one that watches the others.
const goMonitor = 1

func (h *history) isGo(thread int) bool {
	return h.Processes[h.Threads[thread].Process].Runtime == evidence.GoRuntime
}

// goRunsUndisturbed reports whether, around a snapshot, one goroutine had its process to itself.
// Where other threads are woken meanwhile, a lock, a producer and the collector all look alike.
func (h *history) goRunsUndisturbed(thread, at int) bool {
	const (
		reach  = 10  // snapshots either side, which span two of the scheduler's 10 ms time slices
		seldom = 0.3 // of those. Even a lone goroutine is preempted, and moves between threads
	)
	process := h.Threads[thread].Process
	threads := h.processes[process].threads
	snapshots := h.Snapshots[max(0, at-reach):min(len(h.Snapshots), at+reach)]
	disturbed := 0
	for _, snapshot := range snapshots {
		changed := 0
		for _, c := range snapshot.Changes {
			isMonitor := len(threads) > goMonitor && int(c.Thread) == threads[goMonitor]
			if h.Threads[c.Thread].Process == process && !isMonitor {
				changed++
			}
		}
		if changed > 1 {
			disturbed++
		}
	}
	return float64(disturbed) <= seldom*float64(len(snapshots))
}
