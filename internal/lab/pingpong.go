package lab

import (
	"time"

	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

var pingpong = &Experiment{
	Name: "pingpong", Question: "what does a switch between goroutines cost?",
	designs: func(s *setup) []design {
		size := s.size("size", 25_000, 1_000_000)
		return []design{{
			axes: []study.Axis{s.procs()}, seconds: 3, profile: time.Second, everywhere: []goprofile.Kind{goprofile.CPUProfile},
			notes: notef("Two goroutines pass a token over unbuffered channels, %s round trips. "+
				"The time is for one switch.", count(size)),
			request: func(study.Setting) child.Request { return s.run(workload.Params{Name: "pingpong", Size: size}) },
		}}
	},
	claims: func(n int) []claim {
		return []claim{
			{
				id: "switch-cost", study: "pingpong",
				text:   "A goroutine switch costs on the order of 100 ns",
				tests:  []study.Test{{Slow: on(1), Unit: "sec", Criterion: study.Criterion{Low: 30e-9, High: 300e-9}}},
				quoted: "108 and 152 ns",
			},
			{
				id: "one-thread-wins", study: "pingpong", many: true,
				text:   "Passing a token is faster on one thread than on many",
				tests:  speedup(on(n), on(1), above(1.05)),
				quoted: "1.4×",
			},
		}
	},
	find: func(f *findings) {
		st := f.study("pingpong")
		t := result.Finding{
			Title: "Where the CPU time of a switch goes, by the CPU profile", Label: "code",
			Rows: []result.Row{
				{Label: "channels"}, {Label: "scheduler"}, {Label: "waking other threads"}, {Label: "the rest"},
			},
		}
		for _, p := range st.Points {
			profile := st.Evidence.At(p.Setting)
			if profile.CPU.Seconds() == 0 {
				continue
			}
			t.Columns = append(t.Columns, result.Column{Name: p.Setting.String(), Unit: result.Share})
			cpu := profile.CPU
			channels, scheduler, waking := cpu.Share(evidence.Channel), cpu.Share(evidence.Scheduler), cpu.Share(evidence.Wake)
			rest := max(0, 1-cpu.Share(evidence.Channel, evidence.Scheduler, evidence.Wake))
			for i, share := range []float64{channels, scheduler, waking, rest} {
				t.Rows[i].Figures = append(t.Rows[i].Figures, &result.Figure{Value: share})
			}
		}
		f.table(t)
	},
}
