package threads

import "github.com/sweetspot/sweetspot/internal/study"

// A Go program runs any goroutine on any thread, so its threads say little about its tasks.

// goMonitor is the position among a Go program's threads of the one that watches the others.
const goMonitor = 1

func (h *history) isGo(thread int) bool {
	return h.Processes[h.Threads[thread].Process].Runtime == study.GoRuntime
}

// goRunsUndisturbed reports whether, around a look, one goroutine had its process to itself.
// Where other threads are woken meanwhile, a lock, a producer and the collector all look alike.
func (h *history) goRunsUndisturbed(thread, at int) bool {
	const reach, seldom = 10, 0.3 // looks either side, and a share of those
	process := h.Threads[thread].Process
	threads := h.families[process].threads
	looks := h.Looks[max(0, at-reach):min(len(h.Looks), at+reach)]
	disturbed := 0
	for _, look := range looks {
		stirring := 0
		for _, c := range look.Changes {
			isMonitor := len(threads) > goMonitor && int(c.Thread) == threads[goMonitor]
			if h.Threads[c.Thread].Process == process && !isMonitor {
				stirring++
			}
		}
		if stirring > 1 {
			disturbed++
		}
	}
	return float64(disturbed) <= seldom*float64(len(looks))
}
