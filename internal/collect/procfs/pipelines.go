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
func (f *processHistory) mostlyOnPipe() bool { return 2*f.onPipe > f.ended-f.born }

// isStarved reports whether a process starts tasks as they come down a pipe, as xargs does, and mostly waits for more.
func (h *history) isStarved(process int) bool {
	const several = 5
	f := &h.processes[process]
	return len(f.children) >= several && f.mostlyOnPipe()
}

// isFed reports whether a process was started by one that reads a pipe, as xargs does.
func (h *history) isFed(process int) bool {
	parent := h.Processes[h.task(process)].Parent
	return parent != noParent && h.processes[parent].usedPipe()
}

// isPipelineStage reports whether a thread is busy for nearly all the life of its
// process, beside a process of another program that waits on a pipe, or is part of a stage that starves another.
func (h *history) isPipelineStage(thread int, b burst) bool {
	const nearlyAll = 0.8
	l := &h.threads[thread]
	own := h.processes[l.Process]
	if own.feeds {
		return true
	}
	if float64(b.to-b.from) < nearlyAll*float64(own.ended-own.born) || l.work < nearlyAll*own.work {
		return false
	}
	return slices.ContainsFunc(h.overlapping(h.task(l.Process)), func(other int) bool {
		f := &h.processes[other]
		lasts := float64(f.ended-b.from) >= nearlyAll*float64(b.to-b.from)
		return f.usedPipe() && lasts && h.Processes[other].Command != h.Processes[l.Process].Command
	})
}
