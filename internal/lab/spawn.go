package lab

import (
	"path"
	"slices"

	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/study"
)

const floor = "a floor, with no image, runtime or guest kernel loaded"

var (
	startRungs = []rung{
		{"start/goroutine", "", ""},
		{"start/thread", "", ""},
		{"start/process", "", floor},
		{"start/container", "100–500 ms, full", floor},
		{"start/vm", "1–5 s, full", floor},
	}
	residentRungs = []rung{{"resident/goroutine", "", ""}, {"resident/thread", "1 MB", ""}}
)

var spawn = &Experiment{
	Name: "spawn", Question: "what does it cost to start one, and to keep it?",
	designs: func(s *setup) []design {
		counts := []int{s.size("goroutines", probe.Crowd, 1_000_000), s.size("threads", 1000, 1000)}
		names := []string{residentRungs[0].name, residentRungs[1].name}
		return []design{s.probes(4, startRungs), {
			name: "resident", kind: study.Costs, unit: probe.Resident, seconds: 6,
			axes: []study.Axis{{Name: "cost", Values: names}},
			notes: notef("Bytes are for each of %s goroutines and %s threads, parked. Reserved bytes are address space.",
				count(counts[0]), count(counts[1])),
			request: func(at study.Setting) child.Request {
				return s.probe(at.Get("cost"), counts[slices.Index(names, at.Get("cost"))])
			},
		}}
	},
	claims: func(int) []claim {
		at := cost("resident/goroutine")
		return []claim{{
			id: "goroutines-are-cheap", study: "spawn/resident",
			text: "100,000 goroutines are cheap",
			tests: []study.Test{
				{Slow: at, Metric: probe.CrowdTime, Unit: "sec", Criterion: below(1)},
				{Slow: at, Metric: probe.CrowdSize, Unit: "bytes", Criterion: below(1 << 30)},
			},
		}}
	},
	find: func(f *findings) {
		f.addRungs(f.study("spawn"), startRungs)
		st := f.study("spawn/resident")
		f.addRungs(st, residentRungs)
		for i := range st.Points {
			p := st.Points[i]
			values := p.Values(probe.Reserved)
			if p.OK() && values == nil {
				p.Failure = &study.Failure{Reason: st.Machine.OS + " showed no growth in address space"}
			}
			f.addCost(rung{name: "reserved/" + path.Base(p.Setting.Get("cost"))}, st, &p, values)
		}
		f.advise(
			toll{"a new goroutine", "start/goroutine", 1},
			toll{"a new thread", "start/thread", 1},
			toll{"a new process", "start/process", 1},
		)
	},
}
