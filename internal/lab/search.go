package lab

import (
	"fmt"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

var search = &Experiment{
	Name: "search", Question: "how many workers does work that waits want?",
	designs: func(s *setup) []design {
		size := s.size("size", min(max(128, 8*s.cpus), 1000), 1000)
		return []design{{
			axes:    []study.Axis{s.procs(), s.workers(s.cpus, 4*s.cpus, 8, 32, 64, 128, 256)},
			seconds: 11 * max(1, float64(s.cpus)/64),
			notes: notef("Counts a topic in %s XML feeds, each a simulated read of 1 ms and a real parse, "+
				"with the collector off.", count(size)),
			request: func(at study.Setting) child.Request {
				return s.run(workload.Params{Name: "search", Size: size, Workers: whole(at, "workers")})
			},
		}}
	},
	claims: func(n int) []claim {
		return []claim{
			{
				id: "workers-overlap", study: "search",
				text:   "8 workers save most of the time, even on one thread",
				tests:  speedup(workersOn(0, 1), workersOn(8, 1), above(5)),
				quoted: "87–88% less time",
			},
			{
				id: "threads-add-nothing", study: "search", many: true,
				text:  "At 8 waiting workers, more threads add nothing",
				tests: speedup(workersOn(8, 1), workersOn(8, n), same),
			},
			{
				id: "more-than-threads", study: "search",
				text:   "Waiting work wants more goroutines than threads",
				tests:  speedup(workersOn(n, n), workersOn(4*n, n), above(1.5)),
				lesson: "For work that waits, start more workers than cores. Four times as many ran %s as fast.",
			},
		}
	},
	find: func(f *findings) {
		st := f.study("search")
		var best []string
		sure := true
		for _, procs := range ascending(1, f.cpus) {
			part := st.Slice(study.Procs, procs)
			if part.Baseline() < 0 {
				continue
			}
			v := judge.Study(part).Verdict
			if workers := whole(v.SweetSpot, "workers"); workers > 0 {
				threads, _ := strconv.Atoi(procs)
				best = append(best, fmt.Sprintf("%d on %s (%s for each)",
					workers, english.Plural(threads, "thread"), quantity.Count(float64(workers)/float64(threads))))
				sure = sure && v.Confident
			}
		}
		verb := "seems to be"
		if sure {
			verb = "is"
		}
		if best != nil {
			const advice = "For tasks that wait 1 ms, the best number of workers %s %s."
			f.Advice = append(f.Advice, fmt.Sprintf(advice, verb, english.List(best)))
		}
	},
}
