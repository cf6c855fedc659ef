package procfs

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

const (
	columns  = 60 // which fit a terminal
	mostRows = 20 // which fit a screen
)

// A row gathers the time of some threads in each column, in thread-seconds.
type row struct {
	name    string
	threads []int
	work    float64

	alive, running, queued [columns]float64
}

func (h *history) timeline() evidence.Timeline {
	rows := h.rows()
	rowOf := make([]*row, len(h.threads))
	for _, r := range rows {
		for _, t := range r.threads {
			rowOf[t] = r
		}
	}
	width := h.time(len(h.Snapshots)) / columns
	// spread adds so much time to the columns from one moment to another.
	spread := func(to *[columns]float64, seconds, from, until float64) {
		for i := max(0, int(from/width)); i < columns && float64(i)*width < until; i++ {
			to[i] += seconds * (min(until, float64(i+1)*width) - max(from, float64(i)*width)) / (until - from)
		}
	}
	for t, l := range h.threads {
		spread(&rowOf[t].alive, h.time(l.ended)-h.time(l.born), h.time(l.born), h.time(l.ended))
	}
	for at, snapshot := range h.Snapshots {
		for _, c := range snapshot.Changes {
			// The kernel counts a wait for a core only when it ends, so it can reach back over several snapshots.
			from := max(0, min(h.time(at), snapshot.At-float64(c.Ran+c.Queued)))
			spread(&rowOf[c.Thread].running, float64(c.Ran), from, snapshot.At)
			spread(&rowOf[c.Thread].queued, float64(c.Queued), from, snapshot.At)
		}
	}
	t := evidence.Timeline{Busy: h.busyCores(width, spread)}
	for _, r := range rows {
		t.Rows = append(t.Rows, r.lane(width))
	}
	return t
}

// busyCores goes by the threads that could run, and so includes those too brief to have been timed.
func (h *history) busyCores(width float64, spread func(*[columns]float64, float64, float64, float64)) []float64 {
	var busy [columns]float64
	each, _ := h.possible()
	for at, seconds := range each {
		spread(&busy, seconds/width, h.time(at), h.time(at+1))
	}
	for i := range busy {
		busy[i] = math.Round(10*busy[i]) / 10
	}
	return busy[:]
}

func (r *row) lane(width float64) evidence.Lane {
	running, queued := make([]byte, columns), make([]byte, columns)
	for i := range columns {
		running[i], queued[i] = ' ', ' '
		if r.alive[i]+r.running[i] > 0 {
			whole := max(width, r.alive[i], r.running[i]+r.queued[i])
			ninths := func(seconds float64) byte { return byte(math.Round(9 * seconds / whole)) }
			running[i] = '0' + ninths(r.running[i])
			queued[i] = '0' + ninths(r.running[i]+r.queued[i]) - ninths(r.running[i])
		}
	}
	return evidence.Lane{Name: r.name, Threads: len(r.threads), Running: evidence.Levels(running), Queued: evidence.Levels(queued)}
}

// rows gives each thread its own if there is room. Otherwise those of a kind share one, but for the busiest.
func (h *history) rows() []*row {
	byWork := make([]int, len(h.threads))
	for t := range byWork {
		byWork[t] = t
	}
	slices.SortStableFunc(byWork, func(a, b int) int { return cmp.Compare(h.threads[b].work, h.threads[a].work) })
	// A quarter of the rows can go to threads that did twice the work of an ordinary one.
	ordinary := h.threads[byWork[min(mostRows/2, len(byWork)-1)]].work
	var rows []*row
	shared := map[string]*row{}
	for rank, t := range byWork {
		l := &h.threads[t]
		program := h.Processes[l.Process].Name
		standsOut := rank < mostRows/4 && l.work > 2*ordinary
		name := program
		switch several := len(h.processes[l.Process].threads) > 1; {
		case several && l.background && !l.main:
			name += ", background"
		case len(byWork) <= mostRows || standsOut:
			if several {
				name += ", " + h.threadName(t)
			}
			rows = append(rows, &row{name: name, threads: []int{t}, work: l.work})
			continue
		case several && l.Name != program:
			name += ", " + l.kind
		}
		if shared[name] == nil {
			shared[name] = &row{name: name}
			rows = append(rows, shared[name])
		}
		shared[name].threads = append(shared[name].threads, t)
		shared[name].work += l.work
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(b.work, a.work) })
	others := &row{name: "others"}
	for _, r := range rows[min(len(rows), mostRows):] {
		others.threads = append(others.threads, r.threads...)
	}
	rows = rows[:min(len(rows), mostRows)]
	slices.SortStableFunc(rows, func(a, b *row) int { return slices.Min(a.threads) - slices.Min(b.threads) })
	if len(others.threads) > 0 {
		rows = append(rows, others)
	}
	return rows
}

// threadName tells a thread from the others of its process.
func (h *history) threadName(thread int) string {
	l := &h.threads[thread]
	p := h.Processes[l.Process]
	switch {
	case l.Name != p.Name && l.Name != "":
		return l.Name
	case l.main && p.Runtime != evidence.GoRuntime:
		return "main thread"
	}
	return fmt.Sprint("thread ", slices.Index(h.processes[l.Process].threads, thread)+1)
}
