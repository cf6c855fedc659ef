package explain

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	// mostMiss is how far the prediction for the cores at hand may be from what they gave, beyond the noise.
	mostMiss = 1.15
	// The emulator's own error, down and up, as the benchmark command finds it.
	errsDown, errsUp = 0.9, 1.1
)

// Forecast returns the forecast, or nil if none was asked for, and the bottlenecks. Without
// one, those are what the measured step lost its time to, which res has in its limit.
func Forecast(rec *study.Record, res *result.Study) (*result.Forecast, []result.Bottleneck) {
	if rec.Evidence != nil && rec.Evidence.Wide != nil {
		return forecastCommand(rec, res)
	}
	if rec.Evidence == nil || rec.Evidence.Structure == nil {
		return nil, measuredBottlenecks(res.Limit)
	}
	s := rec.Evidence.Structure
	f := &result.Forecast{Estimate: result.Estimate{Cores: s.Cores}, Setting: s.Setting}
	b := measureBaseline(rec, res, s)
	if b != nil {
		f.Measured, f.Crowded = b.noise, b.disturbed
	}
	if s.Sequential {
		forecastSequential(f, b)
		return f, nil
	}
	m := newModel(s, s.Cores, false, b)
	if m == nil {
		f.Missing = cmp.Or(s.Missing, "its emulated runs are incomplete")
		return f, measuredBottlenecks(res.Limit)
	}
	best := m.speedup(s.Cores)
	f.Emulated = result.Interval{slices.Min(append(m.speedups(s.Cores), best)), best}
	f.WorkGrowth = m.realGrowth(s.Cores)

	drag, atHand := 1.0, 1
	if here := modelAtHand(s, b); here != nil {
		f.Check, drag = here.check(b)
		atHand = b.cores
		if b.misses(f.Check.Predicted) {
			return f, measuredBottlenecks(res.Limit)
		}
	}
	f.Basis = result.ByStructure
	if drag > mostMiss && b.dearer {
		f.Basis = result.ByContention
	}
	f.Dragged = drag > mostMiss
	for _, cores := range m.sizes() {
		e := m.byStructure(cores, drag)
		if f.Basis == result.ByContention {
			e = m.byContention(cores, drag, b)
		} else if f.Dragged { // it may be the host's doing, or the start of contention
			e.Range[0] = min(e.Range[0], b.ifCostGrows(cores))
		}
		if cores == s.Cores {
			f.Estimate = e
		}
		if cores > atHand && cores <= s.Cores {
			f.Curve = append(f.Curve, e)
		}
	}
	if f.Basis == result.ByContention {
		return f, m.behindContention(f, res.Limit)
	}
	return f, m.bottlenecks(rec.Evidence, res.Limit)
}

func modelAtHand(s *study.Structure, b *baseline) *model {
	if b == nil {
		return nil
	}
	return newModel(s, b.cores, true, b)
}

// forecastSequential says that more cores give what a second gave, which is at most help with the collector's work.
func forecastSequential(f *result.Forecast, b *baseline) {
	f.Basis, f.Speedup, f.Emulated = result.ByOneGoroutine, 1, result.Interval{1, 1}
	if b != nil && (b.noise[0] > mostMiss || b.noise[1] < 1/mostMiss) {
		f.Speedup, f.Emulated = b.speedup, b.noise
	}
	f.Range = &result.Interval{errsDown * f.Emulated[0], errsUp * f.Emulated[1]}
}

func (b *baseline) misses(predicted float64) bool {
	return predicted > mostMiss*b.noise[1] || predicted < b.noise[0]/mostMiss
}

// check predicts the cores at hand from the run whose idle cores wake at once or, if that misses, from the
// one in which they wake as a trace saw them do. It also returns the factor that dearer work took off that run.
func (m *model) check(b *baseline) (c *result.Check, drag float64) {
	for _, e := range m.runs(b.cores) {
		predicted := m.predict(e, b)
		if c == nil || b.misses(c.Predicted) && c.Predicted > b.speedup {
			c = &result.Check{
				Cores: b.cores, Predicted: predicted, Measured: b.speedup, CPUGrowth: b.growth, SlowWakes: e.SlowWakes,
			}
			drag = m.speedupOf(e) / predicted
		}
	}
	return c, drag
}

// predict returns the speedup that the cores at hand should give. The emulator cannot see cores
// slow each other down, so it is told how much CPU time the work took. It still has to find how many are busy.
func (m *model) predict(e study.Emulation, b *baseline) float64 {
	seen := m.realGrowth(b.cores)
	// Dearer work stretches the time that is spent on a core. Spinning only fills the cores that were idle.
	stretched := m.speedupOf(e) / (1 + min(1, e.Busy())*max(0, b.stretch/seen-1))
	filled := float64(b.cores) / min(1, m.one.Busy()) / b.growth
	return min(stretched, filled)
}

// byStructure trusts the emulator. The range allows for the drag that the cores at hand put on each other.
func (m *model) byStructure(cores int, drag float64) result.Estimate {
	speedup := m.speedup(cores)
	// What can go wrong grows with the cores, to all of it on the forecast's own.
	reach := min(1, float64(cores)/float64(m.Cores))
	low := speedup * min(errsDown/drag, 1-reach*(1-m.worstCase()))
	high := speedup * errsUp
	const nearIdeal = 0.8 // from which what is missing may all be the emulator's doing
	if ideal := float64(cores); nearIdeal*ideal <= speedup && speedup <= ideal {
		high = ideal
	}
	return result.Estimate{Cores: cores, Speedup: speedup, Range: &result.Interval{low, high}}
}

// ifCostGrows returns the speedup if each further core adds as much to the cost of an operation as those at hand did.
func (b *baseline) ifCostGrows(cores int) float64 {
	return float64(cores) / (1 + max(0, b.growth-1)*float64(cores-1)/float64(b.cores-1))
}

// byContention promises no gain over the cores at hand. At best, further cores add
// nothing to the cost of an operation, but pay what has been added in turn.
func (m *model) byContention(cores int, drag float64, b *baseline) result.Estimate {
	best := min(m.speedup(cores)/drag, float64(b.cores)/(b.growth-1))
	span := result.Interval{errsDown * min(b.ifCostGrows(cores), b.noise[0]), max(best, b.noise[1])}
	return result.Estimate{Cores: cores, Speedup: b.speedup, Range: &span}
}
