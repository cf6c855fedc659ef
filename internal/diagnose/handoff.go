package diagnose

import (
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
)

// messaging is the work of passing things between workers.
var messaging = []evidence.Activity{evidence.Channel, evidence.Scheduler, evidence.Wake}

// handsOver reports whether passing things on is most of the work. An idle thread
// also spins in the scheduler, so the share must be real at the smaller setting too.
func (s *signals) handsOver() bool {
	const most, real = 0.45, 0.2 // of the CPU
	onlySpinning := s.before.CPU != nil && s.before.CPU.Share(messaging...) < real
	sleeps := s.busy < mostlyIdle // and a program that only sleeps has nothing else in its profile
	return s.after.CPU.Share(messaging...) >= most && !onlySpinning && !sleeps
}

func (s *signals) handoff(share float64) result.Bottleneck {
	cpu := s.after.CPU
	d := result.SmallTasks{Share: cpu.Share(messaging...), MeanRun: s.after.MeanRun}
	return result.Bottleneck{Diagnosis: d, Where: evidence.Hottest(cpu.Of(messaging...)), Lost: share}
}
