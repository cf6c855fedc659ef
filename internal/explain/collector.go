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
func WantsGCTrial(p *study.Profile) bool { return p != nil && p.CPU.Share(study.Collect) >= 0.1 }

// collecting returns the outcome of the run with a higher GOGC, or nil if there was none.
func (s *signals) collecting() *Collecting {
	e := s.rec.Evidence
	if e == nil || e.GC == nil || len(e.GC.Gains) == 0 {
		return nil
	}
	gain := stats.Median(e.GC.Gains)
	everyPairGained := slices.Min(e.GC.Gains) > 1.03
	return &Collecting{
		Share: s.after.CPU.Share(study.Collect), GOGC: e.GC.GOGC,
		Gain: gain, Confirmed: everyPairGained && gain >= 1.15,
	}
}

// collectorHurts reports whether the collector costs much and the step fell short of its ideal.
func (s *signals) collectorHurts() bool {
	ideal := s.available / max(1, min(busy(s.from), s.available))
	c := s.collecting()
	return WantsGCTrial(&s.after) && c != nil && c.Confirmed && s.speedup < 0.9*ideal
}

// collectorGrows reports whether the collector's own cost is most of what the step added.
// A larger heap can lose in cache misses what it saves in cycles, so a higher GOGC may hide that.
func (s *signals) collectorGrows() bool {
	large := s.after.CPU.Share(study.Collect) >= 0.4
	return s.before.CPU != nil && large && s.growth >= 1.5 && s.accountsForGrowth(study.Collect)
}

// accountsForGrowth reports whether the given activities took most of the CPU time that the step added.
func (s *signals) accountsForGrowth(activities ...study.Activity) bool {
	added := s.growth*s.after.CPU.Share(activities...) - s.before.CPU.Share(activities...)
	return added >= 0.6*(s.growth-1)
}

func collector(s *signals) *result.Limit {
	c := s.collecting()
	if c == nil || !c.Confirmed && !s.collectorGrows() {
		return nil
	}
	return &result.Limit{Diagnosis: *c, Where: hottest(s.after.CPU.Of(study.Allocate, study.Collect))}
}
