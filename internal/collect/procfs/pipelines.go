package procfs

import "slices"

// This file recognises the stages of a pipeline of processes.

// markFeeders finds the stages that keep a starved one waiting, with all that they start.
func (h *history) markFeeders() {
	for process := range h.processes {
		if h.isStarved(process) {
			for _, other := range h.overlapping(process) {
				h.processes[other].feeds = !h.processes[other].mostlyOnPipe()
			}
		}
	}
	for process, p := range h.Processes {
		if p.Parent != noParent && h.processes[p.Parent].feeds {
			h.processes[process].feeds = true
		}
	}
}

func (f *processHistory) usedPipe() bool     { return f.onPipe > 0 }
func (f *processHistory) mostlyOnPipe() bool { return 2*f.onPipe > f.lifetime() }

// isStarved reports whether a process starts tasks as they come down a pipe, as xargs does, and mostly waits for more.
func (h *history) isStarved(process int) bool {
	const several = 5 // children. A shell that reads the output of a few commands has fewer
	f := &h.processes[process]
	return len(f.children) >= several && f.mostlyOnPipe()
}

// isPipelineStage reports whether a thread is part of a stage that starves another. So is one that
// is busy for nearly all its process's life, beside a process of another program that waits on a pipe.
func (h *history) isPipelineStage(thread int, b burst) bool {
	l := &h.threads[thread]
	own := h.processes[l.Process]
	if own.feeds {
		return true
	}
	throughout := float64(b.length()) >= nearlyAll*float64(own.lifetime())
	if !throughout || l.work < nearlyAll*own.work {
		return false
	}
	return slices.ContainsFunc(h.overlapping(h.task(l.Process)), func(other int) bool {
		f := &h.processes[other]
		lasts := float64(f.ended-b.from) >= nearlyAll*float64(b.length())
		return f.usedPipe() && lasts && h.Processes[other].Command != h.Processes[l.Process].Command
	})
}
