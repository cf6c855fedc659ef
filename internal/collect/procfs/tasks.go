package procfs

import "slices"

// This file finds the tasks in a tree of processes.

// descends reports whether a process is another, or was started by it.
func (h *history) descends(process, from int) bool {
	for process > from {
		process = h.Processes[process].Parent
	}
	return process == from
}

// overlapping returns the siblings of a process that were alive at the same time.
func (h *history) overlapping(process int) (siblings []int) {
	parent, own := h.Processes[process].Parent, h.processes[process]
	if parent == noParent {
		return nil
	}
	for _, other := range h.processes[parent].children {
		if f := &h.processes[other]; other != process && max(f.born, own.born) < min(f.ended, own.ended) {
			siblings = append(siblings, other)
		}
	}
	return siblings
}

// task returns the outermost process that only wraps the given one, as a compiler's driver or a shell does.
func (h *history) task(process int) int {
	for h.isWrapped(process) {
		process = h.Processes[process].Parent
	}
	return process
}

// isWrapped reports whether a process's parent runs one step at a time, of which this is the main one.
// The command itself wraps nothing: its children are its tasks.
func (h *history) isWrapped(process int) bool {
	parent := h.Processes[process].Parent
	if parent == noParent || h.Processes[parent].Parent == noParent {
		return false
	}
	// A compiler takes most of its driver's life. Each of the many commands that xargs runs in turn takes little.
	const most = 0.6
	isMainStep := float64(h.processes[process].lifetime()) >= most*float64(h.processes[parent].lifetime())
	sideBySide := func(step int) bool { return len(h.overlapping(step)) > 0 }
	return isMainStep && !slices.ContainsFunc(h.processes[parent].children, sideBySide)
}

// hasPeerTasks reports whether a process is, or is in, one of several tasks that ran side by side.
// The stages of a pipeline are not such tasks, nor is something that only slept.
func (h *history) hasPeerTasks(process int) bool {
	// A task that computes gets at least its share of one core. A tenth of that leaves room for its I/O.
	const leastShare = 0.1
	task := h.task(process)
	return slices.ContainsFunc(h.overlapping(task), func(other int) bool {
		if h.Processes[other].Name == h.Processes[task].Name {
			return true
		}
		peer := &h.processes[other]
		share := (h.time(peer.ended) - h.time(peer.born)) / float64(h.cores)
		piped := peer.usedPipe() || h.processes[task].usedPipe()
		return peer.work >= leastShare*share && !piped
	})
}
