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

func handoff(s *signals) *result.Limit {
	cpu := s.after.CPU
	d := SmallTasks{Share: cpu.Share(messaging...), MeanRun: math.NaN()}
	// An idle thread also spins in the scheduler, so the share must be real at the smaller setting too.
	onlySpinning := s.before.CPU != nil && s.before.CPU.Share(messaging...) < 0.2
	if d.Share < 0.45 || onlySpinning {
		return nil
	}
	if t := s.after.Trace; t != nil && t.Wakes > 0 {
		d.MeanRun = t.Active / float64(t.Wakes)
	}
	return &result.Limit{Diagnosis: d, Where: hottest(cpu.Of(messaging...))}
}
