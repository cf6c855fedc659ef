package lab

import (
	"math"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	selfSized = "auto"
	capacity  = 24 // of the service
)

var pool = &Experiment{
	Name: "pool", Question: "can a pool find its own size?",
	designs: func(s *setup) []design {
		learning := s.seconds("time", "1s", "5s")
		steady := learning / 8 // a fixed pool has nothing to learn, so a shorter run reads the same
		sizes := append(ascending(s.cpus, capacity/4, capacity/2, capacity, 3*capacity/2, 2*capacity), selfSized)
		return []design{{
			axes: []study.Axis{s.axis("workers", 1, sizes, selfSized)}, seconds: 13,
			notes: notef("Tasks call a service that takes %s for up to %d at once, and slows with the square of any "+
				"more. With %s the pool sizes itself, in a run of %s that includes its learning. "+
				"The time is the whole over the number of tasks.",
				quantity.Duration(workload.CallTime.Seconds()), capacity, selfSized, quantity.Duration(learning)),
			request: func(at study.Setting) child.Request {
				p := workload.Params{Name: "pool", Buffer: capacity, Workers: whole(at, "workers")}
				p.Size = int(math.Ceil(1000 * steady)) // in milliseconds
				if p.Workers == 0 {
					p.Size = int(1000 * learning)
				}
				return child.Request{Workload: p}
			},
		}}
	},
	claims: func(n int) []claim {
		fixed, auto := func(n int) study.Setting { return choose("workers", strconv.Itoa(n)) }, choose("workers", selfSized)
		return []claim{
			{
				id: "near-best", study: "pool",
				text:  "A self-sized pool comes close to one fixed at the service's capacity",
				tests: speedup(fixed(capacity), auto, above(0.8)),
			},
			{
				id: "thread-count-is-enough", study: "pool",
				text:  "One worker per hardware thread is a good default",
				tests: speedup(fixed(n), auto, below(1.15)),
			},
		}
	},
}
