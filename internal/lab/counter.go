package lab

import (
	"strconv"

	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

// counters lists the ways to count. The last is the one that is claimed to beat the others.
var counters = []string{workload.Mutex, workload.Atomic, workload.Adjacent, workload.Padded, workload.Batched}

var counter = &Experiment{
	Name: "counter", Question: "how should workers share a count?",
	designs: func(s *setup) []design {
		size := s.size("size", max(500_000, 20_000*s.cpus), 10_000_000)
		ways := study.Axis{Name: "counter", Values: counters}
		return []design{{
			axes: []study.Axis{s.axis("workers", 1, ascending(1, s.cpus), ""), ways}, seconds: 5,
			notes: notef("Workers count %s events: under a mutex, in one atomic, in adjacent or padded atomic "+
				"slots, or in local batches. The time is for one event.", count(size)),
			request: func(at study.Setting) child.Request {
				return s.run(workload.Params{
					Name: "counter", Variant: at.Get("counter"), Size: size, Workers: whole(at, "workers"),
				})
			},
		}}
	},
	claims: func(n int) []claim {
		by := func(way string) study.Setting { return choose("workers", strconv.Itoa(n)).With("counter", way) }
		var batching []study.Test
		for _, rival := range counters[:len(counters)-1] {
			batching = append(batching, study.Test{
				Label: "against " + rival + ":", Slow: by(rival), Fast: by(workload.Batched), Criterion: above(1.15),
			})
		}
		return []claim{
			{
				id: "atomic-beats-mutex", study: "counter", many: true,
				text:  "An atomic counter beats a mutex",
				tests: speedup(by(workload.Mutex), by(workload.Atomic), above(1.15)),
			},
			{
				id: "padding-pays", study: "counter", many: true,
				text:  "Padded slots beat adjacent ones",
				tests: speedup(by(workload.Adjacent), by(workload.Padded), above(1.5)),
			},
			{
				id: "batching-wins", study: "counter", many: true,
				text:   "Local batches beat every shared counter",
				tests:  batching,
				lesson: "Count locally, and add up at the end. That was at least %s as fast as any shared counter.",
			},
		}
	},
}
