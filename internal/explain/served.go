package explain

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file has the causes that only a server can have. Each makes its threads look idle through no fault of its own.

// LightLoad says that the server was asked for no more than it gave.
type LightLoad struct{ At study.Choice }

func (LightLoad) Cause() result.Cause { return Load }

// SharedCores says that the server and its load together keep every core busy.
type SharedCores struct{ Cores, Server, Load float64 }

func (d SharedCores) Cause() result.Cause {
	if d.Load > d.Server {
		return Load
	}
	return Cores
}

// ofLoad returns the diagnosis of a step that the load explains, or nil.
func (s *signals) ofLoad() result.Diagnosis {
	load := s.to.Load
	if load == nil {
		return nil
	}
	cores := s.rec.Machine.Usable()
	if load.Local && load.Busy >= noticeable*cores && s.busy+load.Busy >= full*cores {
		return SharedCores{Cores: cores, Server: s.busy, Load: load.Busy}
	}
	if at, light := s.lightLoad(); light {
		return LightLoad{at}
	}
	return nil
}

// lightLoad reports whether the load that the user listed leaves a further worker with nothing to do.
func (s *signals) lightLoad() (study.Choice, bool) {
	axis := s.rec.LoadAxis
	at := study.Choice{Axis: axis, Value: s.rec.Points[s.step.To].Setting.Get(axis)}
	load, _ := quantity.Convert(at.Value, study.Throughput.Unit)
	if axis == "" || load == 0 || s.rec.Probes != nil || s.rec.IsLoad(s.step.Axis.Name) {
		return at, false
	}
	// If a heavier load served more, it is a requirement that holds the server back.
	loads := s.res.Line(axis, s.step.To)
	if heaviest := &s.res.Points[loads[len(loads)-1]]; heaviest.Median > s.to.Median*(1+s.rec.Rule.Tolerance) {
		return at, false
	}
	if axis == study.Rate {
		return at, math.Abs(s.to.Median/load-1) < s.rec.Rule.Tolerance
	}
	return at, s.step.Axis.Counts && load <= s.amount(s.from)
}
