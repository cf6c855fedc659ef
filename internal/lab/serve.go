package lab

import (
	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

var serve = &Experiment{
	Name: "serve", Question: "how many threads does an HTTP server need?",
	designs: func(s *setup) []design {
		size, connections := s.size("size", 1500, 30_000), min(max(16, 2*s.cpus), 256)
		var designs []design
		for _, d := range []struct {
			handler  string
			requests int
		}{{workload.Light, size}, {workload.Heavy, max(size/10, 4*connections)}} {
			designs = append(designs, design{
				name: d.handler, axes: []study.Axis{s.procs()}, seconds: 3.5,
				notes: notef("Another process sends %s requests over %d connections on loopback; the time is the whole "+
					"over their number. That load competes for the same %s, so the server gains less from threads "+
					"than with remote clients.", count(d.requests), connections, english.Plural(s.cpus, "CPU")),
				request: func(study.Setting) child.Request {
					return s.run(workload.Params{Name: "serve", Variant: d.handler, Size: d.requests, Workers: connections})
				},
			})
		}
		return designs
	},
	claims: func(n int) []claim {
		return []claim{
			{
				id: "light-handlers", study: "serve/light", many: true,
				text:  "Light handlers do as well on one thread",
				tests: speedup(on(1), on(n), below(1.15)),
			},
			{
				id: "heavy-handlers", study: "serve/heavy", many: true,
				text:  "Heavy handlers need more threads",
				tests: speedup(on(1), on(n), above(1.3)),
			},
		}
	},
}
