package lab

import (
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

var sort = &Experiment{
	Name: "sort", Question: "does it matter how the parts are joined?",
	designs: func(s *setup) []design {
		size := s.size("size", 4000, 20_000)
		var designs []design
		for _, d := range []struct{ join, then string }{
			{workload.Resort, "bubble-sorts the whole again"},
			{workload.Merge, "merges them. Smaller parts are less work in all, even on one thread"},
		} {
			designs = append(designs, design{
				name: d.join, axes: []study.Axis{s.procs(), s.workers(s.cpus, 8)}, seconds: 3.5,
				notes: notef("Bubble-sorts the parts of %s integers at once, then %s.", count(size), d.then),
				request: func(at study.Setting) child.Request {
					return s.run(workload.Params{Name: "sort", Variant: d.join, Size: size, Workers: whole(at, "workers")})
				},
			})
		}
		return designs
	},
	claims: func(n int) []claim {
		return []claim{
			{
				id: "costly-join", study: "sort/resort",
				text:  "Where joining the parts redoes the work, concurrency gains nothing",
				tests: speedup(workersOn(0, n), workersOn(8, n), below(1.15)),
			},
			{
				id: "cheap-join", study: "sort/merge", many: true,
				text:  "With a cheap join, threads pay",
				tests: speedup(workersOn(8, 1), workersOn(8, n), above(1.3)),
			},
		}
	},
}
