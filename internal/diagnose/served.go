package diagnose

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file has the causes that only a server can have. Each makes its threads look idle through no fault of its own.

// ofLoad returns the diagnosis of a step that the load explains, or nil.
func (s *signals) ofLoad() result.Diagnosis {
	load := s.to.Load
	if load == nil {
		return nil
	}
	cores := s.rec.Machine.Usable()
	if load.Local && load.Busy >= evidence.Noticeable*cores && s.busy+load.Busy >= result.FullyBusy*cores {
		return result.CoresBusy{State: result.SharedWithLoad, Cores: cores, Server: s.busy, Load: load.Busy}
	}
	if at, light := s.lightLoad(); light {
		return result.LightLoad{At: at}
	}
	return nil
}

// lightLoad reports whether the load that the user listed leaves a further worker with nothing to do.
func (s *signals) lightLoad() (study.Choice, bool) {
	at := s.rec.LoadAt(s.rec.Points[s.step.To].Setting)
	load, _ := quantity.Convert(at.Value, study.Throughput.Unit)
	if load == 0 || s.rec.Probes != nil || s.step.Axis.Load {
		return at, false
	}
	// If a heavier load served more, it is a requirement that holds the server back.
	loads := s.res.Line(at.Axis, s.step.To)
	if heaviest := &s.res.Points[loads[len(loads)-1]]; heaviest.Median > s.to.Median*(1+s.rec.Rule.Tolerance) {
		return at, false
	}
	if at.Axis == study.Rate {
		return at, math.Abs(s.to.Median/load-1) < s.rec.Rule.Tolerance
	}
	return at, s.step.Axis.Counts && load <= s.amount(s.from)
}
