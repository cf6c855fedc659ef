package diagnose

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// HardwareInflation is the growth in CPU time that shared caches and a lower clock explain, on any machine.
const HardwareInflation = 1.25

// An Inflation says how much more CPU time the same work takes at one setting than at another.
type Inflation struct {
	Growth  float64 // the ratio; 1 if it is unknown
	Working float64 // the same, without threads that only spin
	Beyond  float64 // Growth over the most that this machine's hardware explains; 0 if it is unknown
	Crowded bool    // outside load disturbed the runs
}

// InflationBetween compares two of a study's points.
func InflationBetween(rec *study.Record, res *result.Study, from, to int) Inflation {
	s := newSignals(rec, res, result.Knee{From: from, To: to})
	if math.IsNaN(s.growth) {
		return Inflation{Growth: 1, Working: 1, Crowded: s.crowded()}
	}
	i := Inflation{Growth: s.growth, Working: s.growth, Beyond: s.beyondHardware(), Crowded: s.crowded()}

	spinning := []evidence.Activity{evidence.Mutex, evidence.Scheduler, evidence.Wake}
	if before, after := s.before.CPU, s.after.CPU; before != nil && after != nil && before.Share(spinning...) < 1 {
		i.Working *= (1 - after.Share(spinning...)) / (1 - before.Share(spinning...))
	}
	return i
}
