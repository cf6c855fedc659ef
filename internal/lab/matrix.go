package lab

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The values of the mode axis.
const (
	inTurn = "sequential"
	atOnce = "concurrent"
)

func cell(mode string, procs int) study.Setting { return on(procs).With("mode", mode) }

var matrix = &Experiment{
	Name: "matrix", Question: "when do goroutines help, and when do threads?",
	designs: func(s *setup) []design {
		sleep := s.seconds("sleep", "15ms", "500ms")
		sizes := map[string]int{workload.CPU: s.size("steps", 6_000_000, 6_000_000), workload.Sleep: int(sleep * 1e6)}
		mode := study.Axis{Name: "mode", Values: []string{inTurn, atOnce}}
		request := func(work string, at study.Setting) child.Request {
			concurrent := slices.Index(mode.Values, at.Get("mode"))
			return s.run(workload.Params{Name: "matrix", Variant: work, Size: sizes[work], Workers: concurrent})
		}
		var designs []design
		for _, d := range []struct{ work, note string }{
			{workload.CPU, fmt.Sprintf("Four tasks, each %s steps of arithmetic.", count(sizes[workload.CPU]))},
			{workload.Sleep, fmt.Sprintf("Four tasks, each a sleep of %s.", quantity.Duration(sleep))},
		} {
			designs = append(designs, design{
				name: d.work, axes: []study.Axis{s.procs(), mode}, seconds: 2 + 10*sleep, notes: []string{d.note},
				request: func(at study.Setting) child.Request { return request(d.work, at) },
			})
		}
		if _, err := machine.PickCPUs(2); err == nil {
			designs = append(designs, design{
				name: "one-core", kind: study.Costs, by: on(s.cpus).With(study.Cores, "1"), seconds: 1.2 + 6*sleep,
				axes:    []study.Axis{{Name: "work", Values: []string{workload.CPU, workload.Sleep}}, mode},
				request: func(at study.Setting) child.Request { return request(at.Get("work"), at) },
			})
		}
		return designs
	},
	claims: func(n int) []claim {
		const cpu, sleep = "matrix/cpu", "matrix/sleep"
		return []claim{
			{
				id: "cpu-one-thread", study: cpu,
				text:   "CPU work gains nothing from goroutines on one thread",
				tests:  speedup(cell(inTurn, 1), cell(atOnce, 1), below(1.15)),
				quoted: "1.0×",
			},
			{
				id: "cpu-many-threads", study: cpu, many: true,
				text:   "CPU work gains from goroutines on many threads",
				tests:  speedup(cell(inTurn, n), cell(atOnce, n), above(1.3)),
				quoted: "2.4× on 8",
				lesson: "Goroutines speed up CPU work only as far as there are cores: four tasks ran %s as fast.",
			},
			{
				id: "waits-overlap", study: sleep,
				text:   "Waits overlap even on one thread",
				tests:  speedup(cell(inTurn, 1), cell(atOnce, 1), above(3)),
				quoted: "4.0×",
			},
			{
				id: "waits-ignore-threads", study: sleep, many: true,
				text:   "More threads don't help waits",
				tests:  speedup(cell(atOnce, 1), cell(atOnce, n), same),
				quoted: "1.0×",
			},
			{
				id: "sequential-ignores-threads", study: cpu, many: true,
				text:   "Sequential code ignores extra threads",
				tests:  speedup(cell(inTurn, 1), cell(inTurn, n), same),
				quoted: "1.0×",
			},
		}
	},
	find: func(f *findings) {
		n, t := f.cpus, result.Finding{
			Title: "Three comparisons, as speedups", Label: "from → to",
			Columns: []result.Column{{Name: "CPU work", Unit: result.Ratio}, {Name: "waits", Unit: result.Ratio}},
		}
		compare := func(label string, from, to study.Setting) {
			t.Rows = append(t.Rows, result.Row{Label: label, Figures: []*result.Figure{
				gain(f.study("matrix/cpu"), from, to), gain(f.study("matrix/sleep"), from, to),
			}})
		}
		compare("sequential → concurrent, on 1 thread", cell(inTurn, 1), cell(atOnce, 1))
		if n > 1 {
			compare(fmt.Sprintf("the same on %d threads", n), cell(inTurn, n), cell(atOnce, n))
		}
		pinned := result.Row{Label: fmt.Sprintf("the same on %d threads held to one core", n)}
		for _, work := range []string{workload.CPU, workload.Sleep} {
			at := choose("work", work)
			speedup := gain(f.study("matrix/one-core"), at.With("mode", inTurn), at.With("mode", atOnce))
			pinned.Figures = append(pinned.Figures, speedup)
		}
		t.Rows = append(t.Rows, pinned)
		compare(fmt.Sprintf("concurrent, 1 → %d threads", n), cell(atOnce, 1), cell(atOnce, n))
		compare(fmt.Sprintf("sequential, 1 → %d threads", n), cell(inTurn, 1), cell(inTurn, n))
		f.table(t)
	},
}
