package lab

import (
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

var (
	cycleRung  = []rung{{"cycle", "0.3 ns", ""}}
	cacheRungs = []rung{{"cache/l1", "1 ns", ""}, {"cache/l2", "4 ns", ""}, {"cache/l3", "20 ns", ""}}
	memoryRung = rung{"memory", "100 ns", ""}
	callRungs  = []rung{
		{"atomic", "", ""},
		{"mutex", "25–50 ns", "a lock and an unlock, uncontended"},
		{"syscall", "100 ns", ""},
		{"file-write", "1–5 µs", "into the page cache, without waiting for the disk"},
	}
)

var latency = &Experiment{
	Name: "latency", Question: "what do a cycle, a load and a system call cost?",
	designs: func(s *setup) []design {
		// The largest working set must be well beyond the last cache.
		top := min(enough(max(128<<20, 4*int(s.Template.Machine.L3))), 512<<20)
		var sizes []string
		for size := 4 << 10; size <= top; size *= 2 {
			sizes = append(sizes, shortSize(size))
			if s.Full && size < top {
				sizes = append(sizes, shortSize(size*3/2))
			}
		}
		return []design{s.probes(3, slices.Concat(cycleRung, callRungs)), {
			name: "curve", kind: study.Costs, axes: []study.Axis{s.axis("working-set", 128, sizes, "")}, seconds: 7,
			request: func(at study.Setting) child.Request {
				r := s.probe("chase", whole(at, "working-set"))
				r.Probe.Duration /= 2
				return r
			},
		}}
	},
	find: func(f *findings) {
		f.addRungs(f.study("latency"), cycleRung)
		f.addLevels(f.study("latency/curve"))
		f.addRungs(f.study("latency"), callRungs)
	},
}

func shortSize(n int) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%dM", n>>20)
	}
	return fmt.Sprintf("%dK", n>>10)
}

// addLevels adds the cost of a load from each level of memory, and the whole curve.
// A curve's own steps mislead, since the TLB and a guest's neighbours make steps too.
// So the levels' sizes come from the CPU, and each is measured well inside its own.
func (f *findings) addLevels(st *study.Record) {
	points := slices.DeleteFunc(slices.Clone(st.Points), func(p study.Point) bool { return !p.OK() })
	if len(points) == 0 {
		return
	}
	curve := result.Finding{
		Title: "A random pointer chase", Label: "working set", Columns: []result.Column{{Name: "one load", Unit: "sec"}},
	}
	var sets []int64
	for _, p := range points {
		set := whole(p.Setting, "working-set")
		sets = append(sets, int64(set))
		load := figure(st.Values(&p), st.Rule)
		curve.Rows = append(curve.Rows, result.Row{Label: quantity.Bytes(float64(set)), Figures: []*result.Figure{load}})
	}
	sizes := result.Finding{Title: "Cache sizes", Label: "level", Columns: []result.Column{
		{Name: "the CPU reports", Unit: "bytes"}, {Name: "measured in", Unit: "bytes"},
	}}
	add := func(level rung, at int, otherwise string) {
		p := &study.Point{Failure: &study.Failure{Reason: otherwise}}
		if at >= 0 {
			p = &points[at]
		}
		f.addCost(level, st, p, st.Values(p))
	}
	var below int64 // the size of the level before
	for i, size := range []int64{st.Machine.L1, st.Machine.L2, st.Machine.L3} {
		if size == 0 {
			add(cacheRungs[i], -1, "the CPU reports no such cache")
			continue
		}
		at := inside(sets, below, size, i == 2 && below > 0)
		add(cacheRungs[i], at, "no working set that was measured lies inside it")
		row := result.Row{Label: cacheRungs[i].name, Figures: []*result.Figure{{Value: float64(size)}, nil}}
		if at >= 0 {
			row.Figures[1] = &result.Figure{Value: float64(sets[at])}
		}
		sizes.Rows = append(sizes.Rows, row)
		below = size
	}
	largest := slices.Index(sets, slices.Max(sets))
	if sets[largest] < max(64<<20, 2*below) {
		largest = -1
	}
	add(memoryRung, largest, "no working set that was measured is well beyond the caches")
	f.table(curve)
	f.table(sizes)
}

// inside returns the position of the working set that best stands for a cache, or -1.
// It is near a quarter of the cache, and at least twice the level below. The last
// cache is shared, and a guest may get little of it, so there it is just twice.
func inside(sets []int64, below, size int64, shared bool) int {
	ideal := float64(max(size/4, 2*below))
	if shared {
		ideal = float64(2 * below)
	}
	distance := func(i int) float64 { return math.Abs(math.Log(float64(sets[i]) / ideal)) }
	best := -1
	for i, set := range sets {
		if set > below && set <= size*3/4 && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
}
