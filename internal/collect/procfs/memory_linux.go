package procfs

import (
	"bytes"
	"os"
	"time"
)

// A memoryGauge finds the most that a tree of processes holds at once.
//
// Only smaps_rollup divides shared pages among their users, and that takes 10 ms
// for each GiB and stalls the process. So it is read now and then, and in between
// each process's anonymous memory, which is cheap to read, tells how it has grown.
// A peak that is briefer than the readings are apart can be missed.
type memoryGauge struct{ nextEstimate, nextReading time.Duration }

// A footprint is one process's part of the tree's memory, in bytes.
type footprint struct {
	share     int64 // at the last reading
	anonymous int64 // at that time
	counted   bool
	program   string // that it ran then
}

const (
	estimateEvery = 10 * time.Millisecond // in which a process can touch some tens of MiB
	estimateShare = 0.005                 // of a core, which the snapshots leave of the 5% allowed
	readingShare  = 0.03                  // of a core, which only a tree of several large processes takes
)

func (g *memoryGauge) update(w *watcher, now time.Duration) {
	if now < g.nextEstimate {
		return
	}
	before := ownCPU()
	sizes := w.sizes()
	estimated := ownCPU()
	g.nextEstimate = now + max(estimateEvery, time.Duration(float64(estimated-before)/estimateShare))

	var largest *process
	var all int64
	for p, size := range sizes {
		all += size.resident
		if size.resident > sizes[largest].resident {
			largest = p
		}
	}
	// Beside a shell or two, a process has next to nothing to share.
	const slight = 8 << 20
	alone := all-sizes[largest].resident < slight
	if !alone && now >= g.nextReading {
		for p, size := range sizes {
			p.footprint = footprint{w.proportionalSize(p, size), size.anonymous, true, p.program}
		}
		g.nextReading = now + time.Duration(float64(ownCPU()-estimated)/readingShare)
	}
	var total int64
	for p, size := range sizes {
		f := &p.footprint
		switch {
		case alone && p == largest:
			*f = footprint{size.resident, size.anonymous, true, p.program}
		case p.parent != nil && p.program == p.parent.program && !f.counted:
			// What a fork begins with is its parent's, and is counted there.
			inherited := min(size.anonymous, sizes[p.parent].anonymous)
			*f = footprint{0, inherited, true, p.program}
		case !f.counted || f.program != p.program:
			*f = footprint{size.anonymous, size.anonymous, true, p.program}
		}
		total += max(0, f.share+size.anonymous-f.anonymous)
	}
	w.PeakMemory = max(w.PeakMemory, total)
}

// A size is what a process has in memory, in bytes, with all that it shares.
type size struct{ resident, anonymous int64 }

// sizes leaves out a child of vfork, which is its parent's memory under another id.
func (w *watcher) sizes() map[*process]size {
	const residentField, fileField = 1, 2
	page := int64(os.Getpagesize())
	sizes := make(map[*process]size, len(w.processes))
	for _, p := range w.processes {
		line := w.readFile(p.dir + "/statm")
		resident, fromFiles := page*int64(number(line, residentField)), page*int64(number(line, fileField))
		// A true fork begins with none of its parent's file pages mapped.
		parent, hasParent := sizes[p.parent]
		if resident > 0 && !(hasParent && fromFiles == parent.resident-parent.anonymous) {
			sizes[p] = size{resident, resident - fromFiles}
		}
	}
	return sizes
}

// proportionalSize counts each shared page in part. For a process that does not allow that, it counts them whole.
func (w *watcher) proportionalSize(p *process, s size) int64 {
	_, after, found := bytes.Cut(w.readFile(p.dir+"/smaps_rollup"), []byte("\nPss:"))
	if !found && exists(p.pid) {
		return s.resident
	}
	return int64(number(after, 0)) << 10
}
