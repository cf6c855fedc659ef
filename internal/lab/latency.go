package lab

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

var (
	cycleRung = []rung{{"cycle", "0.3 ns", ""}}
	levels    = []rung{{"cache/l1", "1 ns", ""}, {"cache/l2", "4 ns", ""}, {"cache/l3", "20 ns", ""}, {"memory", "100 ns", ""}}
	callRungs = []rung{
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
				r.Probe.Duration /= 4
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

// addLevels adds the cost of each level of memory that the curve shows, and the curve itself.
func (f *findings) addLevels(st *study.Record) {
	points := slices.DeleteFunc(slices.Clone(st.Points), func(p study.Point) bool { return !p.OK() })
	if len(points) == 0 {
		return
	}
	size := func(i int) int { return whole(points[i].Setting, "working-set") }
	curve := result.Finding{Title: "A random pointer chase", Label: "working set", Columns: []result.Column{{Name: "one load", Unit: "sec"}}}
	var times []float64
	for i, p := range points {
		times = append(times, stats.Median(st.Values(&p)))
		curve.Rows = append(curve.Rows, result.Row{Label: quantity.Bytes(float64(size(i))), Figures: []*result.Figure{figure(st.Values(&p), st.Rule)}})
	}
	caches, memory := plateaus(times), len(points)-1
	// A curve that -p has cut short at either end cannot say which level is which.
	whole := size(0) <= 16<<10 && int64(size(memory)) >= max(64<<20, 2*st.Machine.L3)
	sizes := result.Finding{Title: "Cache sizes", Label: "level", Columns: []result.Column{
		{Name: "the curve is level up to", Unit: "bytes"}, {Name: "the CPU reports", Unit: "bytes"},
	}}
	for i, level := range levels {
		p := &study.Point{Failure: &study.Failure{Reason: "the curve shows no such level"}}
		row := result.Row{Label: level.name, Figures: make([]*result.Figure, 2)}
		switch {
		case !whole:
		case level.name == "memory":
			p = &points[memory]
		case i < len(caches):
			p, row.Figures[0] = &points[caches[i].typical()], &result.Figure{Value: float64(size(caches[i].last))}
		}
		if reported := []int64{st.Machine.L1, st.Machine.L2, st.Machine.L3, 0}[i]; reported > 0 {
			row.Figures[1] = &result.Figure{Value: float64(reported)}
		}
		f.addCost(level, st, p, st.Values(p))
		sizes.Rows = append(sizes.Rows, row)
	}
	f.table(curve)
	f.table(sizes)
}

// A plateau is a stretch of the curve over which a load takes about the same time.
type plateau struct{ first, last int }

func (p plateau) typical() int { return (p.first + p.last) / 2 }

// plateaus returns the caches in a curve of times, whose last point is main memory.
// One level is at least twice as slow as the one before; lesser steps are those of the TLB.
func plateaus(times []float64) []plateau {
	const level, step = 1.6, 2.0
	var found []plateau
	for first := 0; first < len(times); {
		p := plateau{first, first}
		for p.last+1 < len(times) && times[p.last+1] < level*times[first] {
			p.last++
		}
		first = p.last + 1
		switch n := len(found); {
		case p.first == p.last || step*times[p.typical()] > times[len(times)-1]: // a slope, or memory
		case n > 0 && times[p.typical()] < step*times[found[n-1].typical()]:
			found[n-1].last = p.last
		default:
			found = append(found, p)
		}
	}
	return found
}
