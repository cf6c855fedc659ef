package procfs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file names the threads and processes behind the charges of one reason.

// A group is the threads that are named as one culprit.
type group struct {
	program, kind string
	thread        int // or together, for all of that program and kind
}

const together = -1

func (h *history) groupOf(c charge) group {
	l := &h.threads[c.thread]
	p := group{program: h.Processes[l.Process].Name, thread: c.thread}
	// A process that lives for under a fiftieth of the run matters only by its number.
	brief := 50*l.lifetime() < len(h.Snapshots)
	switch {
	case c.cause == evidence.Lock:
		p.thread = together
	case c.cause == evidence.Waiting, brief, h.processes[l.Process].feeds:
		p.thread, p.kind = together, l.kind
	case l.main:
		p.thread = h.processes[l.Process].threads[0]
	}
	return p
}

// culprits returns the groups with the most time. One with under a fifth of the first's is left out, since
// fixing it would hardly show.
func (h *history) culprits(charges []charge) (culprits []evidence.Culprit) {
	byGroup, seconds := map[group][]charge{}, map[group]float64{}
	for _, c := range charges {
		p := h.groupOf(c)
		byGroup[p] = append(byGroup[p], c)
		seconds[p] += c.seconds
	}
	groups := slices.SortedFunc(maps.Keys(byGroup), func(a, b group) int {
		return cmp.Or(cmp.Compare(seconds[b], seconds[a]), byGroup[a][0].thread-byGroup[b][0].thread)
	})
	for _, p := range groups[:min(evidence.MostFrames, len(groups))] {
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
		if seconds[t] >= seconds[chief]/20 { // or else a stray snapshot caught it
			c.Threads++
			c.Work += h.threads[t].work
		}
	}
	from, to, episodes := h.episodes(charges)
	c.From, c.To, c.Episodes = h.time(from), h.time(to), episodes
	h.identify(&c, chief, from)
	return c
}

// episodes returns the snapshots within which nearly all of some charges fall, and how often they break off there.
func (h *history) episodes(charges []charge) (from, to, episodes int) {
	// A shorter gap is no break: it is a missed snapshot, or about one column of the timeline.
	gap := 2 + len(h.Snapshots)/50
	var runs [][]charge
	for start, i := 0, 1; i <= len(charges); i++ {
		if i == len(charges) || charges[i].at-charges[i-1].at > gap {
			runs, start = append(runs, charges[start:i]), i
		}
	}
	longest := slices.MaxFunc(runs, func(a, b []charge) int { return len(a) - len(b) })
	// Nearly every thread is alone for a moment as the command starts or ends. That is no episode.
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
