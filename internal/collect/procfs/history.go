package procfs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// A history is a recording arranged by thread. A snapshot stands for the time since the one before it.
type history struct {
	*Recording
	cores int

	lengths   []float64        // of each snapshot
	runnable  []int            // threads, at each snapshot
	inConvoy  []int            // threads that wait at each snapshot only because cores are shared
	ahead     []int            // threads that have stopped by each snapshot only because they had more than their share of a core
	threads   []threadHistory  // of each thread
	processes []processHistory // of each process
	seen      float64          // CPU time
}

// A threadHistory is what one thread did. Positions are those of snapshots.
type threadHistory struct {
	Thread
	born, ended int // it is alive from the one until before the other
	work        float64
	bursts      []burst
	kind        string // its name without any number

	main       bool // the thread that runs its process's own code from the start
	background bool // the program's work does not depend on it
	onPipe     int  // snapshots
}

// A burst is a stretch of snapshots in which a thread could nearly always run.
type burst struct{ from, to, busy int }

// A processHistory is what one process did.
type processHistory struct {
	threads, children []int
	born, ended       int
	work              float64 // with that of its descendants
	onPipe            int     // snapshots, of its thread with the most
	feeds             bool    // it is in a stage of a pipeline whose next stage is starved
}

func newHistory(r *Recording, cores int) *history {
	h := &history{
		Recording: r, cores: cores, lengths: make([]float64, len(r.Snapshots)),
		runnable: make([]int, len(r.Snapshots)), inConvoy: make([]int, len(r.Snapshots)), ahead: make([]int, len(r.Snapshots)),
		threads: make([]threadHistory, len(r.Threads)), processes: make([]processHistory, len(r.Processes)),
	}
	for i, t := range r.Threads {
		h.threads[i] = threadHistory{Thread: t, born: len(r.Snapshots), ended: len(r.Snapshots), kind: kindOf(t.Name)}
	}
	before := 0.0
	h.replay(func(at int, now *moment) {
		h.lengths[at], before = r.Snapshots[at].At-before, r.Snapshots[at].At
		if len(now.alive) == 0 { // the command has not begun, or has ended
			h.lengths[at] = 0
		}
		for _, c := range r.Snapshots[at].Changes {
			h.threads[c.Thread].note(at, c)
			h.seen += float64(c.Ran)
		}
		for _, t := range now.alive {
			switch now.states[t] {
			case Runnable:
				h.runnable[at]++
				h.threads[t].run(at)
			case OnPipe:
				h.threads[t].onPipe++
			}
		}
	})
	h.gatherProcesses()
	h.markRoles()
	h.markFeeders()
	h.findConvoys()
	return h
}

// A moment is the state of every thread at one snapshot.
type moment struct {
	states []State
	alive  []int
}

// replay calls visit for each snapshot in turn. The moment is valid only during the call.
func (h *history) replay(visit func(at int, now *moment)) {
	now := &moment{states: make([]State, len(h.Threads))}
	for at, snapshot := range h.Snapshots {
		for _, c := range snapshot.Changes {
			if now.states[c.Thread] == Absent {
				now.alive = append(now.alive, int(c.Thread))
			}
			now.states[c.Thread] = c.State
			if c.State == OnSleep && h.isGo(int(c.Thread)) { // only its runtime sleeps so
				now.states[c.Thread] = OnOther
			}
		}
		now.alive = slices.DeleteFunc(now.alive, func(t int) bool { return now.states[t] == Absent })
		visit(at, now)
	}
}

func (l *threadHistory) note(at int, c Change) {
	l.born, l.work = min(l.born, at), l.work+float64(c.Ran)
	if c.State == Absent {
		l.ended = at
	}
}

// run adds a snapshot to the latest burst, unless that would make it less than steady.
func (l *threadHistory) run(at int) {
	const steady = 0.85
	if n := len(l.bursts); n > 0 {
		if b := &l.bursts[n-1]; b.to == at || float64(b.busy+1) >= steady*float64(at+1-b.from) {
			b.to, b.busy = at+1, b.busy+1
			return
		}
	}
	l.bursts = append(l.bursts, burst{at, at + 1, 1})
}

// burstAt returns the position of the burst that holds a snapshot at which the thread could run.
func (l *threadHistory) burstAt(at int) int {
	i, _ := slices.BinarySearchFunc(l.bursts, at, func(b burst, at int) int { return b.to - 1 - at })
	return i
}

func (h *history) gatherProcesses() {
	for i := range h.processes {
		h.processes[i].born = len(h.Snapshots)
	}
	for t, l := range h.threads {
		f := &h.processes[l.Process]
		f.threads = append(f.threads, t)
		f.work, f.onPipe = f.work+l.work, max(f.onPipe, l.onPipe)
		f.born, f.ended = min(f.born, l.born), max(f.ended, l.ended)
	}
	for i, p := range slices.Backward(h.Processes) {
		if p.Parent != noParent {
			parent := &h.processes[p.Parent]
			parent.children, parent.work = append(parent.children, i), parent.work+h.processes[i].work
		}
	}
}

// jvmService matches the threads with which a Java machine compiles, collects and keeps time.
var jvmService = regexp.MustCompile(`^(VM |GC |G1 |C[12] |Z[A-Z]|Shenandoah|Service Thread|Sweeper|Monitor Deflat)`)

func (h *history) markRoles() {
	for i, f := range h.processes {
		runtime := h.Processes[i].Runtime
		for position, t := range f.threads {
			l := &h.threads[t]
			// Java's launcher only waits for its second thread, and Go runs any goroutine on any.
			l.main = position == 0 || position == 1 && runtime == evidence.JVM || runtime == evidence.GoRuntime
			const slight = 0.1 // of an even share of the work
			lingers := 2*(l.ended-l.born) > len(h.Snapshots) && l.work < slight*h.seen/float64(max(h.cores, h.CPUs))
			service := runtime == evidence.JVM && jvmService.MatchString(l.Name) ||
				runtime == evidence.GoRuntime && position == goMonitor
			l.background = service || lingers && !h.isWorkerLike(t)
		}
	}
}

// isWorkerLike reports whether a thread with little work still did an even share of it, among very many.
func (h *history) isWorkerLike(t int) bool {
	return h.threads[t].work >= 0.5*h.seen/float64(len(h.threads))
}

// kindOf returns a name without its numbers, which is the same for all the threads of a pool.
func kindOf(name string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, name)
}

// time returns when a snapshot's stretch began, or for the position after the last, when that ended.
func (h *history) time(at int) float64 {
	if at == 0 {
		return 0
	}
	return h.Snapshots[at-1].At
}

// descends reports whether a process is another, or was started by it.
func (h *history) descends(process, from int) bool {
	for process > from {
		process = h.Processes[process].Parent
	}
	return process == from
}

// task returns the outermost process that only wraps the given one, as a compiler's driver or a shell does.
func (h *history) task(process int) int {
	const mostSteps, mostOfIt = 4, 0.6
	for {
		parent := h.Processes[process].Parent
		if parent == noParent || h.Processes[parent].Parent == noParent {
			return process
		}
		own, outer := h.processes[process], h.processes[parent]
		sideBySide := func(step int) bool { return len(h.overlapping(step)) > 0 }
		if len(outer.children) > mostSteps || slices.ContainsFunc(outer.children, sideBySide) ||
			float64(own.ended-own.born) < mostOfIt*float64(outer.ended-outer.born) {
			return process
		}
		process = parent
	}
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
