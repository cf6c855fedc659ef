package diagnose

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// matters is the least share of the cores whose loss keeps them from counting as all busy.
const matters = 1 - result.FullyBusy

// signals is everything known about a step. A figure that is unknown is NaN, and
// every comparison with that is false, so the rules write !(a < b) for "not known to be less".
type signals struct {
	rec  *study.Record
	res  *result.Study
	step result.Knee

	from, to      *result.Point
	before, after *evidence.Profile // at from and at to

	speedup   float64 // of to over from
	busy      float64 // cores, at to
	growth    float64 // in CPU per operation
	available float64 // cores that to could keep busy
}

func newSignals(rec *study.Record, res *result.Study, step result.Knee) *signals {
	s := &signals{rec: rec, res: res, step: step, from: &res.Points[step.From], to: &res.Points[step.To]}
	s.speedup = s.to.Speedup / s.from.Speedup
	s.busy = s.to.Busy()
	s.growth = math.NaN()
	if s.from.CPUPerOp > 0 && s.to.CPUPerOp > 0 {
		s.growth = s.to.CPUPerOp / s.from.CPUPerOp
	}
	s.available = rec.CoresAt(rec.Points[step.To].Setting)
	if workers := s.amount(s.to); step.Axis.Counts && workers > 0 {
		s.available = min(s.available, workers)
	}
	s.before = rec.Evidence.At(rec.Points[step.From].Setting)
	s.after = rec.Evidence.At(rec.Points[step.To].Setting)
	// A set-up that grows with the count hides the loop's CPU time from the timed runs, but not from the profiles.
	if before, after := s.before.CPU, s.after.CPU; math.IsNaN(s.growth) && before.Seconds() > 0 && after.Seconds() > 0 {
		s.busy = min(after.Seconds()/after.Wall, s.available)
		s.growth = s.busy / (before.Seconds() / before.Wall) / s.speedup
	}
	return s
}

// amount returns a point's value on the step's axis, or zero if that is a word.
func (s *signals) amount(p *result.Point) float64 {
	n, _ := quantity.Number(p.Setting.Get(s.step.Axis.Name))
	return n
}

// total sums what the operating system saw at a point.
func (s *signals) total(point int) (sum study.Usage) {
	for _, u := range s.rec.Points[point].Watched() {
		sum.Elapsed += u.Elapsed
		sum.User += u.User
		sum.System += u.System
		sum.Voluntary += u.Voluntary
		sum.Involuntary += u.Involuntary
		sum.DiskBytes += u.DiskBytes
		sum.Throttled += u.Throttled
		sum.Outside += u.Outside
		sum.Stolen += u.Stolen
	}
	return sum
}

// leastCPU returns the least CPU time that an operation took in any run at a point, or +Inf if none tells.
func (s *signals) leastCPU(point int) float64 {
	least := math.Inf(1)
	for _, u := range s.rec.Points[point].Watched() {
		if u.Ops > 0 && u.CPU() > 0 {
			least = min(least, u.CPU()/u.Ops)
		}
	}
	return least
}

// above returns a figure that is worth showing, and otherwise zero.
func above(least, figure float64) float64 {
	if figure >= least {
		return figure
	}
	return 0
}
