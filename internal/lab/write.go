package lab

import (
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

var write = &Experiment{
	Name: "write", Question: "how much does buffering small writes save?",
	designs: func(s *setup) []design {
		size := s.size("size", 20_000, 500_000)
		return []design{{
			axes: []study.Axis{s.axis("buffer", 0, []string{"0", "256", "4K", "64K", "256K"}, "")}, seconds: 3,
			notes: notef("Writes %s records of %d bytes to a file, without waiting for the disk. "+
				"The time is for one record.", count(size), len(workload.Record)),
			request: func(at study.Setting) child.Request {
				return s.run(workload.Params{Name: "write", Size: size, Buffer: whole(at, "buffer"), Path: s.temp})
			},
		}}
	},
	claims: func(int) []claim {
		return []claim{{
			id: "buffering-wins", study: "write",
			text:   "Buffering small writes wins by far",
			tests:  speedup(choose("buffer", "0"), choose("buffer", "64K"), above(10)),
			lesson: "Put a bufio.Writer in front of small writes. It was %s as fast.",
		}}
	},
}
