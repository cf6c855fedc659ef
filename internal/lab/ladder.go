package lab

import (
	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const halfTrip = "half a round trip of one byte, with both ends on one CPU"

var ladderRungs = []rung{
	{"switch/coroutine", "", ""},
	{"switch/goroutine", "108 ns", ""},
	{"switch/goroutine-multi", "152 ns", ""},
	{"switch/thread", "1–3 µs", halfTrip},
	{"switch/process", "5–10 µs", halfTrip},
	{"switch/container", "5–15 µs", halfTrip},
	{"switch/thread-cross", "", "the same between two CPUs"},
	{"switch/process-cross", "", "the same between two CPUs"},
	{"switch/container-cross", "", "the same between two CPUs"},
	{"switch/vm", "10–50 µs", "a whole round trip, out of the guest and back in"},
	{"switch/tcp", "100 µs and up", "half a round trip on loopback, which is the least that a service boundary costs"},
}

var ladder = &Experiment{
	Name: "ladder", Question: "what does a switch cost, from a coroutine to a VM?",
	designs: func(s *setup) []design {
		d := s.probes(10, ladderRungs)
		if s.Template.Machine.Virtual {
			d.notes = notef("This host is itself a guest, which makes switch/vm nested, " +
				"and waking another CPU costlier than on bare metal.")
		}
		return []design{d}
	},
	claims: func(int) []claim {
		costsMore := func(a, b string, c study.Criterion) study.Test {
			return study.Test{Slow: cost("switch/" + a), Fast: cost("switch/" + b), Criterion: c}
		}
		var most []study.Test
		for _, rival := range []string{"goroutine", "thread", "process", "container"} {
			most = append(most, costsMore("vm", rival, above(1.15)))
			most[len(most)-1].Label = rival + ":"
		}
		return []claim{
			{
				id: "thread", study: "ladder",
				text:  "A thread switch costs far more than a goroutine's",
				tests: []study.Test{costsMore("thread", "goroutine", above(9))},
			},
			{
				id: "process", study: "ladder",
				text:  "A process switch costs several times a thread's",
				tests: []study.Test{costsMore("process", "thread", above(2))},
			},
			{
				id: "container", study: "ladder",
				text:  "A container's switch costs more than a process's",
				tests: []study.Test{costsMore("container", "process", above(1.15))},
			},
			{
				id: "vm", study: "ladder",
				text:  "A VM's switch costs most",
				tests: most,
			},
		}
	},
	find: func(f *findings) {
		st := f.study("ladder")
		f.addRungs(st, ladderRungs)
		t := result.Finding{
			Title: "The kernel's own count of switches at one end, for each round trip", Label: "cost",
			Columns: []result.Column{{Name: "counted", Unit: probe.Switches}},
		}
		for i := range st.Points {
			p := &st.Points[i]
			counted := figure(p.Values(probe.Switches), st.Rule)
			t.Rows = append(t.Rows, result.Row{Label: p.Setting.Get("cost"), Figures: []*result.Figure{counted}})
		}
		f.table(t)
		handOff := "switch/goroutine-multi"
		if f.cpus < 2 {
			handOff = yardstick
		}
		f.advise(toll{"a channel hand-off", handOff, 1}, toll{"a call to another process", "switch/process", 2},
			toll{"a network hop and back", "switch/tcp", 2})
	},
}
