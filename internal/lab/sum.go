package lab

import (
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

var sum = &Experiment{
	Name: "sum", Question: "does splitting up a plain loop pay?",
	designs: func(s *setup) []design {
		size := s.size("size", 2_000_000, 10_000_000)
		return []design{{
			axes: []study.Axis{s.procs(), s.workers(s.cpus, 8, 4*s.cpus)}, seconds: 7,
			notes: notef("Adds %s integers, split into equal parts, with the collector off.", count(size)),
			request: func(at study.Setting) child.Request {
				return s.run(workload.Params{Name: "sum", Size: size, Workers: whole(at, "workers")})
			},
		}}
	},
	claims: func(n int) []claim {
		return []claim{
			{
				id: "split-costs", study: "sum",
				text:   "On one thread, splitting a sum in 8 costs time",
				tests:  speedup(workersOn(0, 1), workersOn(8, 1), below(0.95)),
				quoted: "10–13% slower",
			},
			{
				id: "split-saves", study: "sum", many: true,
				text:   "On many threads, splitting it saves time",
				tests:  speedup(workersOn(0, n), workersOn(n, n), above(1.15)),
				quoted: "41–43% faster on 8",
			},
			{
				id: "sublinear", study: "sum", many: true,
				text:  "The saving is far less than the core count",
				tests: speedup(workersOn(0, n), workersOn(n, n), below(0.7*float64(n))),
			},
			{
				id: "one-per-thread", study: "sum",
				text:   "One goroutine per hardware thread is enough",
				tests:  speedup(workersOn(n, n), workersOn(4*n, n), below(1.15)),
				lesson: "For CPU work, start one worker per core. Four times as many ran %s as fast.",
			},
		}
	},
}
