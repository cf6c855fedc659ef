package diagnose

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// An Inflation says how much more CPU time the same work takes at one setting than at another.
type Inflation struct {
	Growth  float64 // the ratio; 1 if it is unknown
	Working float64 // the same, without threads that only spin
	Clear   bool    // it is more than the hardware explains
	Crowded bool    // outside load disturbed the runs
}

// InflationBetween compares two of a study's points. No round gave the second more than bestSpeedup.
func InflationBetween(rec *study.Record, res *result.Study, from, to int, bestSpeedup float64) Inflation {
	s := newSignals(rec, res, result.Knee{From: from, To: to})
	if math.IsNaN(s.growth) {
		return Inflation{Growth: 1, Working: 1, Crowded: s.crowded()}
	}
	i := Inflation{Growth: s.growth, Working: s.growth, Crowded: s.crowded()}
	large := s.growth >= result.ClearInflation
	// A virtual machine's best runs can excuse the growth, but not if it is so large that no round gains much.
	evenCores := !s.onSiblings() && s.slowCores() == 0
	inEveryRound := large && evenCores && bestSpeedup < result.FullyBusy*s.available
	i.Clear = inEveryRound || !s.workCostsTheSame() && (large || s.after.CPU.Spins() || s.oneLineStalls())

	spinning := []evidence.Activity{evidence.Mutex, evidence.Scheduler, evidence.Wake}
	if before, after := s.before.CPU, s.after.CPU; before != nil && after != nil && before.Share(spinning...) < 1 {
		i.Working *= (1 - after.Share(spinning...)) / (1 - before.Share(spinning...))
	}
	return i
}
