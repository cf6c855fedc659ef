package procfs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file charges each idle core, at each snapshot, to one thread and one reason.

// A reason is why a thread is charged. Its cause is empty until the thread's role is known.
type reason struct {
	cause evidence.Cause
	wait  evidence.Wait
}

// A charge is some of the idle cores at one snapshot.
type charge struct {
	reason
	at, thread int
	seconds    float64 // its part of the snapshot's time on the history's cores
	lost       float64 // core-seconds
}

// stalls takes the CPU time of each snapshot.
func (h *history) stalls(work []float64) []evidence.Stall {
	var charges []charge
	h.replay(func(at int, now *moment) {
		runnable := h.couldRun(at)
		if runnable >= h.cores {
			return
		}
		seconds := h.lengths[at]
		if runnable > 0 {
			seconds = work[at] / float64(runnable)
		}
		idle := h.cores - runnable
		h.blame(at, now, idle, func(thread, cores int, why reason) {
			lost := seconds * float64(cores)
			charges = append(charges, charge{why, at, thread, lost / float64(idle), lost})
		})
	})
	h.assignRoles(charges)
	return h.gather(charges)
}

// blame divides the idle cores of one snapshot.
func (h *history) blame(at int, now *moment, idle int, charge func(thread, cores int, why reason)) {
	in := func(match func(State) bool) (threads []int) {
		for _, t := range now.alive {
			if match(now.states[t]) && (!h.threads[t].background || now.states[t] == OnFileLock) {
				threads = append(threads, t)
			}
		}
		return threads
	}
	// Each of these would use a core if it could. They take turns at being charged, so that all are named.
	chargeEach := func(threads []int) {
		for i := 0; i < len(threads) && idle > 0; i, idle = i+1, idle-1 {
			t := threads[(at+i)%len(threads)]
			charge(t, 1, reasonOf(now.states[t]))
		}
	}
	queued := in(func(s State) bool { return s == OnMutex && h.inConvoy[at] == 0 || s == OnFileLock })
	runners := slices.DeleteFunc(slices.Clone(now.alive), func(t int) bool { return now.states[t] != Runnable })
	if len(runners) == 0 {
		if t, found := h.awaited(now, queued); found {
			charge(t, idle, reasonOf(now.states[t]))
		}
		return
	}
	chargeEach(queued)

	// Of those that can run, the one that will go on for longest is what the rest wait for.
	burstOf := func(t int) burst { return h.threads[t].bursts[h.threads[t].burstAt(at)] }
	last := slices.MaxFunc(runners, func(a, b int) int {
		return cmp.Or(burstOf(a).to-burstOf(b).to, burstOf(b).from-burstOf(a).from)
	})
	why := reason{}
	// Beside a thread that is busy for a quarter of the run, a sleeper is likely to be polling for its results.
	if b := burstOf(last); 4*(b.to-b.from) < len(h.Snapshots) {
		chargeEach(in(State.outside))
		if len(queued) > 0 { // it is likely to hold the lock
			last, why = queued[at%len(queued)], reasonOf(now.states[queued[at%len(queued)]])
		}
	}
	if idle > 0 {
		charge(last, idle, why)
	}
}

func reasonOf(s State) reason {
	if s == OnMutex {
		return reason{cause: evidence.Lock}
	}
	return reason{evidence.Waiting, waits[s]}
}

// likeliest ranks the waits of a moment at which nothing runs. A pipe, for one, tends to wait for one of those above it.
var likeliest = map[State]int{
	OnDiskRead: 5, OnDiskWrite: 5, OnSync: 5, OnSleep: 4, OnSocket: 4, OnEvents: 3, OnTimedFutex: 2, OnPipe: 1,
}

// awaited returns the thread whose wait holds up a moment at which nothing runs.
func (h *history) awaited(now *moment, queued []int) (thread int, found bool) {
	if len(queued) > 0 {
		return queued[0], true // the holder is asleep, but without the lock the waits would overlap
	}
	if len(now.alive) == 0 {
		return 0, false
	}
	thread = slices.MaxFunc(now.alive, func(a, b int) int {
		return cmp.Or(likeliest[now.states[a]]-likeliest[now.states[b]], cmp.Compare(h.threads[a].work, h.threads[b].work))
	})
	return thread, likeliest[now.states[thread]] > 0
}

// gather adds the charges up by reason, and within each by culprit.
func (h *history) gather(charges []charge) (stalls []evidence.Stall) {
	byReason := map[reason][]charge{}
	for _, c := range charges {
		if c.cause != "" {
			byReason[c.reason] = append(byReason[c.reason], c)
		}
	}
	const least = 0.005 // of the run's own time, on one core
	for why, charges := range byReason {
		stall := evidence.Stall{Constraint: evidence.Constraint{Cause: why.cause, Wait: why.wait}}
		for _, c := range charges {
			stall.Seconds, stall.Lost = stall.Seconds+c.seconds, stall.Lost+c.lost
		}
		if stall.Lost >= least*h.time(len(h.Snapshots)) {
			stall.Culprits = h.culprits(charges)
			stalls = append(stalls, stall)
		}
	}
	slices.SortFunc(stalls, func(a, b evidence.Stall) int {
		return cmp.Or(cmp.Compare(b.Lost, a.Lost), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Wait, b.Wait))
	})
	return stalls
}

// A group is the threads that are named as one culprit.
type group struct {
	program, kind string
	thread        int // or together, for all of that program and kind
}

const together = -1

func (h *history) groupOf(c charge) group {
	l := &h.threads[c.thread]
	p := group{program: h.Processes[l.Process].Name, thread: c.thread}
	const brief = 50 // times less than the run: such processes matter only by their number
	switch {
	case c.cause == evidence.Lock:
		p.thread = together
	case c.cause == evidence.Waiting, brief*(l.ended-l.born) < len(h.Snapshots), h.processes[l.Process].feeds:
		p.thread, p.kind = together, l.kind
	case l.main:
		p.thread = h.processes[l.Process].threads[0]
	}
	return p
}

// culprits returns the three groups with the most time. One with under a fifth of the first's is left out.
func (h *history) culprits(charges []charge) (culprits []evidence.Culprit) {
	byGroup, seconds := map[group][]charge{}, map[group]float64{}
	for _, c := range charges {
		p := h.groupOf(c)
		byGroup[p], seconds[p] = append(byGroup[p], c), seconds[p]+c.seconds
	}
	groups := slices.SortedFunc(maps.Keys(byGroup), func(a, b group) int {
		return cmp.Or(cmp.Compare(seconds[b], seconds[a]), byGroup[a][0].thread-byGroup[b][0].thread)
	})
	for _, p := range groups[:min(3, len(groups))] {
		if seconds[p] >= seconds[groups[0]]/5 {
			culprits = append(culprits, h.culprit(byGroup[p]))
		}
	}
	return culprits
}

// culprit describes the charges of one group, which are in order of time.
func (h *history) culprit(charges []charge) evidence.Culprit {
	var c evidence.Culprit
	seconds := map[int]float64{}
	for _, charge := range charges {
		seconds[charge.thread] += charge.seconds
		c.Seconds += charge.seconds
		c.Width += charge.seconds * float64(h.couldRun(charge.at))
	}
	if c.Seconds > 0 {
		c.Width /= c.Seconds
	}
	threads := slices.Sorted(maps.Keys(seconds))
	chief := slices.MaxFunc(threads, func(a, b int) int { return cmp.Compare(seconds[a], seconds[b]) })
	for _, t := range threads {
		if seconds[t] >= seconds[chief]/20 {
			c.Threads, c.Work = c.Threads+1, c.Work+h.threads[t].work
		}
	}
	from, to, episodes := h.episodes(charges)
	c.From, c.To, c.Episodes = h.time(from), h.time(to), episodes
	h.identify(&c, chief, from)
	return c
}

// episodes returns the snapshots within which nearly all of some charges fall, and how often they break off there.
func (h *history) episodes(charges []charge) (from, to, episodes int) {
	gap := 2 + len(h.Snapshots)/50 // a shorter one is no break
	var runs [][]charge
	for start, i := 0, 1; i <= len(charges); i++ {
		if i == len(charges) || charges[i].at-charges[i-1].at > gap {
			runs, start = append(runs, charges[start:i]), i
		}
	}
	longest := slices.MaxFunc(runs, func(a, b []charge) int { return len(a) - len(b) })
	runs = slices.DeleteFunc(runs, func(run []charge) bool { return 10*len(run) < len(longest) })
	last := runs[len(runs)-1]
	return runs[0][0].at, last[len(last)-1].at + 1, len(runs)
}

// shells only pass a task's own command on.
var shells = []string{"sh", "bash", "dash", "zsh", "ksh"}

// identify names the thread that stands for a culprit, whose part began at the given snapshot.
func (h *history) identify(c *evidence.Culprit, thread, from int) {
	l := &h.threads[thread]
	p, task := h.Processes[l.Process], h.task(l.Process)
	c.Program, c.Command, c.Runtime = p.Name, p.Command, p.Runtime
	for inner := l.Process; inner != task; {
		inner = h.Processes[inner].Parent
		if outer := h.Processes[inner]; !slices.Contains(shells, outer.Name) {
			c.Command = outer.Command
		}
	}
	if len(h.processes[l.Process].threads) > 1 && p.Runtime != evidence.GoRuntime {
		c.Thread = h.threadName(thread)
	}
	c.Start = h.time(from)
	if i := l.burstAt(from); i < len(l.bursts) {
		c.Start = min(c.Start, h.time(l.bursts[i].from))
	}
	if task != l.Process {
		c.Start = min(c.Start, h.time(h.processes[task].born))
	}
}
