package lab

import (
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

var buffer = &Experiment{
	Name: "buffer", Question: "how large should a channel's buffer be?",
	designs: func(s *setup) []design {
		const workers = 10
		size := s.size("size", 50_000, 1_000_000)
		return []design{{
			axes:    []study.Axis{s.procs(), s.axis("buffer", 0, ascending(0, 1, workers, 25, 100, 1000), "")},
			seconds: 7, everywhere: []goprofile.Kind{goprofile.BlockProfile},
			notes: notef("One producer sends %s integers to %d workers, which add them to one total.",
				count(size), workers),
			request: func(at study.Setting) child.Request {
				r := s.run(workload.Params{Name: "buffer", Size: size, Workers: workers, Buffer: whole(at, "buffer")})
				r.Allocs = true
				return r
			},
		}}
	},
	claims: func(n int) []claim {
		step := func(from, to string, c study.Criterion) study.Test {
			before, after := on(n).With("buffer", from), on(n).With("buffer", to)
			return study.Test{Label: from + " → " + to + ":", Slow: before, Fast: after, Criterion: c}
		}
		return []claim{
			{
				id: "each-step-gains", study: "buffer",
				text: "No buffer, one slot, one for each worker, more: each is faster than the last",
				tests: []study.Test{
					step("0", "1", above(1.05)), step("1", "10", above(1.05)), step("10", "25", above(1.05)),
				},
				quoted: "1, 1.24, 1.95 and 2.95× in all",
			},
			{
				id: "levels-off", study: "buffer",
				text:   "The gain from a larger buffer levels off",
				tests:  []study.Test{step("100", "1000", below(1.3))},
				lesson: "A channel's buffer need not be huge. 1,000 slots ran %s as fast as 100.",
			},
		}
	},
	find: func(f *findings) {
		st := f.study("buffer")
		t := result.Finding{
			Title: "Time blocked for each run, summed over goroutines, by the block profile", Label: "setting",
			Columns: []result.Column{{Name: "in send", Unit: "sec"}, {Name: "in receive", Unit: "sec"}},
		}
		for _, p := range st.Points {
			if b := st.Evidence.At(p.Setting).Blocked; b != nil && b.Ops > 0 {
				t.Rows = append(t.Rows, result.Row{Label: p.Setting.String(), Figures: []*result.Figure{
					{Value: b.Seconds(evidence.Send) / b.Ops}, {Value: b.Seconds(evidence.Receive) / b.Ops},
				}})
			}
		}
		f.table(t)
	},
}
