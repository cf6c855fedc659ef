package explain

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// SmallTasks says that handing tasks over costs more than doing them.
type SmallTasks struct {
	Share   float64 // of the CPU, in channel and scheduler code
	MeanRun float64 // seconds for which a goroutine runs at a stretch; NaN without a trace
}

func (SmallTasks) Cause() result.Cause { return Handoff }

// messaging is the work of passing things between goroutines.
var messaging = []study.Activity{study.Channel, study.Scheduler, study.Wake}

// handsOver reports whether passing things on is most of the work. An idle thread
// also spins in the scheduler, so the share must be real at the smaller setting too.
func (s *signals) handsOver() bool {
	const most, real = 0.45, 0.2 // of the CPU
	onlySpinning := s.before.CPU != nil && s.before.CPU.Share(messaging...) < real
	mostlyIdle := s.busy < 0.5 // and a program that only sleeps has nothing else in its profile
	return s.after.CPU.Share(messaging...) >= most && !onlySpinning && !mostlyIdle
}

func (s *signals) handoff(share float64) result.Loss {
	cpu := s.after.CPU
	d := SmallTasks{Share: cpu.Share(messaging...), MeanRun: math.NaN()}
	if t := s.after.Trace; t != nil && t.Wakes > 0 {
		d.MeanRun = t.Active / float64(t.Wakes)
	}
	return result.Loss{Diagnosis: d, Where: hottest(cpu.Of(messaging...)), Share: share}
}
