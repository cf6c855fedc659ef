package threads

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A history is a recording arranged by thread. A look stands for the time since the one before it.
type history struct {
	*Recording
	cores int

	lengths  []float64 // of each look
	runnable []int     // threads, at each look
	excused  []int     // threads that wait at each look only because cores are shared
	ahead    []int     // threads that have stopped by each look only because they had more than their share of a core
	lives    []life    // of each thread
	families []family  // of each process
	seen     float64   // CPU time
}

// A life is what one thread did. Positions are those of looks.
type life struct {
	Thread
	born, ended int // it is alive from the one until before the other
	work        float64
	bursts      []burst
	kind        string // its name without any number

	main        bool // the thread that runs its process's own code from the start
	housekeeper bool // the program's work does not depend on it
	onPipe      int  // looks
}

// A burst is a stretch of looks in which a thread could nearly always run.
type burst struct{ from, to, busy int }

// A family is what one process did.
type family struct {
	threads, children []int
	born, ended       int
	work              float64 // with that of its descendants
	onPipe            int     // looks, of its thread with the most
	feeds             bool    // it is in a stage of a pipeline whose next stage is starved
}

func newHistory(r *Recording, cores int) *history {
	h := &history{
		Recording: r, cores: cores, lengths: make([]float64, len(r.Looks)),
		runnable: make([]int, len(r.Looks)), excused: make([]int, len(r.Looks)), ahead: make([]int, len(r.Looks)),
		lives: make([]life, len(r.Threads)), families: make([]family, len(r.Processes)),
	}
	for i, t := range r.Threads {
		h.lives[i] = life{Thread: t, born: len(r.Looks), ended: len(r.Looks), kind: kindOf(t.Name)}
	}
	before := 0.0
	h.replay(func(at int, now *moment) {
		h.lengths[at], before = r.Looks[at].At-before, r.Looks[at].At
		if len(now.alive) == 0 { // the command has not begun, or has ended
			h.lengths[at] = 0
		}
		for _, c := range r.Looks[at].Changes {
			h.lives[c.Thread].note(at, c)
			h.seen += float64(c.Ran)
		}
		for _, t := range now.alive {
			switch now.states[t] {
			case Runnable:
				h.runnable[at]++
				h.lives[t].run(at)
			case OnPipe:
				h.lives[t].onPipe++
			}
		}
	})
	h.gatherFamilies()
	h.markRoles()
	h.markFeeders()
	h.excuseConvoys()
	return h
}

// A moment is the state of every thread at one look.
type moment struct {
	states []State
	alive  []int
}

// replay calls visit for each look in turn. The moment is valid only during the call.
func (h *history) replay(visit func(at int, now *moment)) {
	now := &moment{states: make([]State, len(h.Threads))}
	for at, look := range h.Looks {
		for _, c := range look.Changes {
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

func (l *life) note(at int, c Change) {
	l.born, l.work = min(l.born, at), l.work+float64(c.Ran)
	if c.State == Absent {
		l.ended = at
	}
}

// run adds a look to the latest burst, unless that would make it less than steady.
func (l *life) run(at int) {
	const steady = 0.85
	if n := len(l.bursts); n > 0 {
		if b := &l.bursts[n-1]; b.to == at || float64(b.busy+1) >= steady*float64(at+1-b.from) {
			b.to, b.busy = at+1, b.busy+1
			return
		}
	}
	l.bursts = append(l.bursts, burst{at, at + 1, 1})
}

// burstAt returns the position of the burst that holds a look at which the thread could run.
func (l *life) burstAt(at int) int {
	i, _ := slices.BinarySearchFunc(l.bursts, at, func(b burst, at int) int { return b.to - 1 - at })
	return i
}

func (h *history) gatherFamilies() {
	for i := range h.families {
		h.families[i].born = len(h.Looks)
	}
	for t, l := range h.lives {
		f := &h.families[l.Process]
		f.threads = append(f.threads, t)
		f.work, f.onPipe = f.work+l.work, max(f.onPipe, l.onPipe)
		f.born, f.ended = min(f.born, l.born), max(f.ended, l.ended)
	}
	for i, p := range slices.Backward(h.Processes) {
		if p.Parent != noParent {
			parent := &h.families[p.Parent]
			parent.children, parent.work = append(parent.children, i), parent.work+h.families[i].work
		}
	}
}

// jvmService matches the threads with which a Java machine compiles, collects and keeps time.
var jvmService = regexp.MustCompile(`^(VM |GC |G1 |C[12] |Z[A-Z]|Shenandoah|Service Thread|Sweeper|Monitor Deflat)`)

func (h *history) markRoles() {
	for i, f := range h.families {
		runtime := h.Processes[i].Runtime
		for position, t := range f.threads {
			l := &h.lives[t]
			// Java's launcher only waits for its second thread, and Go runs any goroutine on any.
			l.main = position == 0 || position == 1 && runtime == study.JVM || runtime == study.GoRuntime
			const slight = 0.1 // of an even share of the work
			lingers := 2*(l.ended-l.born) > len(h.Looks) && l.work < slight*h.seen/float64(max(h.cores, h.CPUs))
			service := runtime == study.JVM && jvmService.MatchString(l.Name) ||
				runtime == study.GoRuntime && position == goMonitor
			l.housekeeper = service || lingers && !h.isWorkerLike(t)
		}
	}
}

// isWorkerLike reports whether a thread with little work still did an even share of it, among very many.
func (h *history) isWorkerLike(t int) bool {
	return h.lives[t].work >= 0.5*h.seen/float64(len(h.lives))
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

// time returns when a look's stretch began, or for the position after the last, when that ended.
func (h *history) time(at int) float64 {
	if at == 0 {
		return 0
	}
	return h.Looks[at-1].At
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
		own, outer := h.families[process], h.families[parent]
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
	parent, own := h.Processes[process].Parent, h.families[process]
	if parent == noParent {
		return nil
	}
	for _, other := range h.families[parent].children {
		if f := &h.families[other]; other != process && max(f.born, own.born) < min(f.ended, own.ended) {
			siblings = append(siblings, other)
		}
	}
	return siblings
}
