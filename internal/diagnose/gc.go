package diagnose

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
)

// collecting returns the outcome of collecting less often, or nil if that was not tried.
func (s *signals) collecting() *result.Collecting {
	e := s.after.LessGC
	if e == nil || len(e.Gains) == 0 {
		return nil
	}
	const aboveNoise = 1.03 // the gain in every pair
	gain := stats.Median(e.Gains)
	return &result.Collecting{
		Share: s.after.CPU.Share(evidence.Collect), Change: e.Change,
		Gain: gain, Confirmed: slices.Min(e.Gains) > aboveNoise && gain >= evidence.WorthFixing,
	}
}

// collector returns the loss to the collector, given the share of the cores that its growth and its pauses take.
//
// Where collecting less often is sure to help and the step fell short, the loss is at least what that wins back. It
// need not help: a larger heap can lose in cache misses what it saves in cycles.
func (s *signals) collector(share float64) result.Bottleneck {
	c := s.collecting()
	if c == nil {
		return result.Bottleneck{}
	}
	ideal := s.available / max(1, min(s.from.Busy(), s.available))
	shortfall := 1 - s.speedup/ideal
	if c.Confirmed && shortfall > evidence.Noticeable {
		share = max(share, matters, min(shortfall, (c.Gain-1)*(1-shortfall)))
	}
	allocations := evidence.Hottest(s.after.CPU.Of(evidence.Allocate, evidence.Collect))
	return result.Bottleneck{Diagnosis: *c, Where: allocations, Lost: share}
}
