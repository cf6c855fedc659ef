package threads

import "slices"

// This file recognises the stages of a pipeline of processes.

// markFeeders finds the stages that keep a starved one waiting, with all that they start.
func (h *history) markFeeders() {
	for process := range h.families {
		if h.isStarved(process) {
			for _, other := range h.overlapping(process) {
				h.families[other].feeds = !h.families[other].mostlyOnPipe()
			}
		}
	}
	for process, p := range h.Processes {
		if p.Parent != noParent && h.families[p.Parent].feeds {
			h.families[process].feeds = true
		}
	}
}

func (f *family) usedPipe() bool     { return f.onPipe > 0 }
func (f *family) mostlyOnPipe() bool { return 2*f.onPipe > f.ended-f.born }

// isStarved reports whether a process starts tasks as they come down a pipe, as xargs does, and mostly waits for more.
func (h *history) isStarved(process int) bool {
	const several = 5
	f := &h.families[process]
	return len(f.children) >= several && f.mostlyOnPipe()
}

// isFed reports whether a process was started by one that reads a pipe, as xargs does.
func (h *history) isFed(process int) bool {
	parent := h.Processes[h.task(process)].Parent
	return parent != noParent && h.families[parent].usedPipe()
}

// isPipelineStage reports whether a thread is busy for nearly all the life of its
// process, beside a process of another program that waits on a pipe, or is part of a stage that starves another.
func (h *history) isPipelineStage(thread int, b burst) bool {
	const nearlyAll = 0.8
	l := &h.lives[thread]
	own := h.families[l.Process]
	if own.feeds {
		return true
	}
	if float64(b.to-b.from) < nearlyAll*float64(own.ended-own.born) || l.work < nearlyAll*own.work {
		return false
	}
	return slices.ContainsFunc(h.overlapping(h.task(l.Process)), func(other int) bool {
		f := &h.families[other]
		lasts := float64(f.ended-b.from) >= nearlyAll*float64(b.to-b.from)
		return f.usedPipe() && lasts && h.Processes[other].Command != h.Processes[l.Process].Command
	})
}
