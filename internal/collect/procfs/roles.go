package procfs

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file says why a thread ran while cores were idle, by what the others did meanwhile.

// assignRoles gives a kind to the charges of threads that could run. It leaves it empty where the signs disagree.
func (h *history) assignRoles(charges []charge) {
	type episode struct{ thread, burst int }
	var running []*charge
	for i := range charges {
		if charges[i].cause == "" {
			running = append(running, &charges[i])
		}
	}
	contenders := h.contenders(charges, running)
	episodes := map[episode][]*charge{}
	for _, c := range running {
		if kind, takes := contenders[c.thread]; takes && h.hasCompany(c.thread, c.at, contenders) {
			c.cause = kind
			continue
		}
		if h.isGo(c.thread) && !h.goRunsUndisturbed(c.thread, c.at) {
			continue
		}
		s := episode{c.thread, h.threads[c.thread].burstAt(c.at)}
		episodes[s] = append(episodes[s], c)
	}
	peers := map[int]bool{} // by process
	for s, charges := range episodes {
		kind := h.role(s.thread, h.threads[s.thread].bursts[s.burst], charges, peers)
		for _, c := range charges {
			c.cause = kind
		}
	}
}

// role returns the kind of one burst of a thread.
func (h *history) role(thread int, b burst, charges []*charge, peers map[int]bool) evidence.Cause {
	l := &h.threads[thread]
	if _, known := peers[l.Process]; !known {
		peers[l.Process] = h.hasPeerTasks(l.Process)
	}
	switch others := h.othersDuring(thread, charges); {
	case h.isGo(thread) && !peers[l.Process] && !h.isPipelineStage(thread, b):
		return evidence.Serial
	case others.inFits && !others.inStep, h.isPipelineStage(thread, b):
		return evidence.Producer
	case !l.main && (others.inStep || h.isOneOfWorkers(thread, b)), peers[l.Process] && !others.inStep:
		return evidence.Imbalance
	case l.main && !others.inStep && h.outlastsWorkers(thread, b, charges):
		return evidence.Imbalance
	}
	return evidence.Serial
}

// A othersActivity is what the other threads did while one was charged.
type othersActivity struct {
	inFits bool // throughout, some were woken or started, did a little and stopped
	inStep bool // they did so all at once, as after a barrier
}

func (h *history) othersDuring(thread int, charges []*charge) (b othersActivity) {
	const (
		parts, mostParts = 8, 6
		leastWork        = 0.03 // of the thread's own time; timers and loggers do less
	)
	if len(charges) < 2*parts {
		return b
	}
	own := h.threads[thread].Process
	work, woken, ranSince := map[int]float64{}, 0, 0.0
	for part := range parts {
		from, to := charges[part*len(charges)/parts].at, charges[(part+1)*len(charges)/parts-1].at+1
		stopped := false
		for _, snapshot := range h.Snapshots[from:to] {
			for _, c := range snapshot.Changes {
				other := &h.threads[c.Thread]
				above := other.Process != own && h.descends(own, other.Process)
				if int(c.Thread) != thread && !other.background && !above {
					work[int(c.Thread)] += float64(c.Ran)
					ranSince += float64(c.Ran)
					// A task that ends is a sign only if this thread started it, or may have fed it.
					ended := c.State == Absent && (h.descends(other.Process, own) || h.isFed(other.Process))
					stopped = stopped || ended || c.State > Runnable
				}
			}
		}
		if stopped {
			woken++
		}
	}
	from, to := charges[0].at, charges[len(charges)-1].at+1
	b.inFits = woken >= mostParts && ranSince >= leastWork*(h.time(to)-h.time(from))
	b.inStep = b.inFits && h.runTogether(thread, from, to)
	return b
}

// runTogether reports whether, when any of a thread's fellows in its process can run, most of them can.
func (h *history) runTogether(thread, from, to int) bool {
	const most = 0.6
	arrivals := make([]int, to-from+1) // less departures
	for _, t := range h.processes[h.threads[thread].Process].threads {
		if l := &h.threads[t]; t != thread && !l.background && l.born < to && l.ended > from {
			arrivals[max(l.born, from)-from]++
			arrivals[min(l.ended, to)-from]--
		}
	}
	alive, fellows, running := 0, 0, 0
	for i, runnable := range h.runnable[from:to] {
		alive += arrivals[i]
		if runnable > 1 {
			fellows, running = fellows+alive, running+min(alive, runnable-1)
		}
	}
	return fellows > 0 && float64(running) >= most*float64(fellows)
}

// hasPeerTasks reports whether a process is, or is in, one of several tasks that ran side by side.
// The stages of a pipeline are not such tasks, nor is something that only slept.
func (h *history) hasPeerTasks(process int) bool {
	task := h.task(process)
	own := &h.processes[task]
	return slices.ContainsFunc(h.overlapping(task), func(other int) bool {
		f, alike := &h.processes[other], h.Processes[other].Name == h.Processes[task].Name
		works := f.work >= 0.1*(h.time(f.ended)-h.time(f.born))/float64(h.cores)
		return alike || works && !f.usedPipe() && !own.usedPipe()
	})
}

// isOneOfWorkers reports whether a thread began a burst along with others of its kind, or was the only one with any work.
func (h *history) isOneOfWorkers(thread int, b burst) bool {
	const nearlyAll = 0.8
	l := &h.threads[thread]
	return l.work >= nearlyAll*h.seen || slices.ContainsFunc(h.processes[l.Process].threads, func(t int) bool {
		other := &h.threads[t]
		i := other.burstAt(b.from)
		return t != thread && other.kind == l.kind && !other.background && i < len(other.bursts) && other.bursts[i].from < b.to
	})
}

// outlastsWorkers reports whether a main thread was charged mostly while workers ran beside it, so that they were too few.
func (h *history) outlastsWorkers(thread int, b burst, charges []*charge) bool {
	beside := 0
	for _, c := range charges {
		if h.runnable[c.at] > 1 {
			beside++
		}
	}
	return 2*beside > len(charges) && h.Processes[h.threads[thread].Process].Runtime != evidence.JVM && h.isOneOfWorkers(thread, b)
}
