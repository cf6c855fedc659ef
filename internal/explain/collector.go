package explain

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Collecting says that the garbage collector is the limit.
type Collecting struct {
	Share     float64 // of the CPU
	GOGC      string  // that was tried
	Gain      float64 // the median speedup from that
	Confirmed bool    // the gain is sure, and large enough to matter
}

func (Collecting) Cause() result.Cause { return GC }

// WantsGCTrial reports whether the collector takes enough of a profile to be worth a run with a higher GOGC.
func WantsGCTrial(p *study.Profile) bool { return p != nil && p.CPU.Share(study.Collect) >= noticeable }

// collecting returns the outcome of the run with a higher GOGC, or nil if there was none.
func (s *signals) collecting() *Collecting {
	e := s.rec.Evidence
	if e == nil || e.GC == nil || len(e.GC.Gains) == 0 {
		return nil
	}
	const aboveNoise, worthwhile = 1.03, 1.15 // the gain in every pair, and in the median one
	gain := stats.Median(e.GC.Gains)
	return &Collecting{
		Share: s.after.CPU.Share(study.Collect), GOGC: e.GC.GOGC,
		Gain: gain, Confirmed: slices.Min(e.GC.Gains) > aboveNoise && gain >= worthwhile,
	}
}

// collector returns the loss to the collector, given the share of the cores that its growth and its pauses take.
//
// Where a higher GOGC is sure to help and the step fell short, the loss is at least what that wins back. It
// need not help: a larger heap can lose in cache misses what it saves in cycles.
func (s *signals) collector(share float64) result.Loss {
	c := s.collecting()
	if c == nil {
		return result.Loss{}
	}
	ideal := s.available / max(1, min(busy(s.from), s.available))
	shortfall := 1 - s.speedup/ideal
	if c.Confirmed && shortfall > noticeable {
		share = max(share, matters, min(shortfall, (c.Gain-1)*(1-shortfall)))
	}
	return result.Loss{Diagnosis: *c, Where: hottest(s.after.CPU.Of(study.Allocate, study.Collect)), Share: share}
}
