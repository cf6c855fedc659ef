package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	full       = 0.85 // the share of the cores at which they count as all busy
	matters    = 1 - full
	noticeable = 0.1  // a share that a profile of some hundred samples can tell from none
	costlier   = 1.35 // the growth in CPU per operation that calls for an explanation
)

// signals is everything known about a step. A figure that is unknown is NaN, and
// every comparison with that is false, so the rules write !(a < b) for "not known to be less".
type signals struct {
	rec  *study.Record
	res  *result.Study
	step Step

	from, to      *result.Point
	before, after study.Profile // the evidence at from and to; its parts may be nil

	speedup   float64 // of to over from
	busy      float64 // cores, at to
	growth    float64 // in CPU per operation
	available float64 // cores that to could keep busy
}

func newSignals(rec *study.Record, res *result.Study, step Step) *signals {
	s := &signals{rec: rec, res: res, step: step, from: &res.Points[step.From], to: &res.Points[step.To]}
	s.speedup = s.to.Speedup / s.from.Speedup
	s.busy = busy(s.to)
	s.growth = math.NaN()
	if s.from.CPUPerOp > 0 && s.to.CPUPerOp > 0 {
		s.growth = s.to.CPUPerOp / s.from.CPUPerOp
	}
	s.available = rec.CoresAt(rec.Points[step.To].Setting)
	if workers := s.amount(s.to); step.Axis.Counts && workers > 0 {
		s.available = min(s.available, workers)
	}
	if p := rec.Evidence.At(rec.Points[step.From].Setting); p != nil {
		s.before = *p
	}
	if p := rec.Evidence.At(rec.Points[step.To].Setting); p != nil {
		s.after = *p
	}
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

// busy returns a point's busy cores, or NaN.
func busy(p *result.Point) float64 {
	if p.BusyCores == nil {
		return math.NaN()
	}
	return *p.BusyCores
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

// mostLines is how many lines a limit shows.
const mostLines = 3

// hottest returns the user's lines with the most of the sites' time. One with under a fifth of the first's is left out.
func hottest(sites []study.Site) []study.Location {
	var lines []study.Site
	for _, site := range sites {
		i := slices.IndexFunc(lines, func(l study.Site) bool { return l.Location == site.Location })
		if i >= 0 {
			lines[i].Seconds += site.Seconds
		} else if site.File != "" {
			lines = append(lines, site)
		}
	}
	slices.SortStableFunc(lines, func(a, b study.Site) int { return cmp.Compare(b.Seconds, a.Seconds) })
	var where []study.Location
	for _, l := range lines[:min(mostLines, len(lines))] {
		if l.Seconds > 0 && l.Seconds >= lines[0].Seconds/5 {
			where = append(where, l.Location)
		}
	}
	return where
}

// above returns a figure that is worth showing, and otherwise zero.
func above(least, figure float64) float64 {
	if figure >= least {
		return figure
	}
	return 0
}
