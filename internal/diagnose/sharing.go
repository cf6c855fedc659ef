package diagnose

import (
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
)

// ownWork is what a program does by itself, with no help from the runtime or the kernel.
var ownWork = []evidence.Activity{evidence.Compute, evidence.Atomic, evidence.Copy}

// sharing explains the same instructions taking longer with no waiting: a cache line that moves
// between cores, or memory that cannot keep up. It names neither unless the signs are clear.
func (s *signals) sharing(share float64) result.Bottleneck {
	const (
		manyAtomics = 0.2      // of the growth
		falls       = 0.85     // a speedup. Saturated memory can stop it from growing, but hardly makes it fall
		doubles     = 1.9      // a growth that data which fit the caches cannot owe to memory
		streams     = 1.5      // a growth that larger data can
		leastCache  = 32 << 20 // bytes, since a guest may be told of less than it has
	)
	if share == 0 || s.growth < result.ClearInflation*s.slowCoreCost() && !s.oneLineStalls() {
		return result.Bottleneck{}
	}
	grown := s.grownLines()
	loss := result.Bottleneck{Where: evidence.Hottest(grown.Sites), Lost: share}
	outgrowsCaches := s.to.PeakRSS > max(leastCache, s.rec.Machine.L3)
	switch {
	case grown.Share(evidence.Atomic) >= manyAtomics,
		!outgrowsCaches && s.oneLineStalls(),
		s.speedup < falls && grown.Share(evidence.Copy) < 0.5,
		!outgrowsCaches && s.speedup < 1 && s.growth > doubles:
		loss.Diagnosis = result.SharedLine{}
	case outgrowsCaches && s.growth >= streams:
		loss.Diagnosis = result.MemoryBound{PeakRSS: s.to.PeakRSS}
	}
	return loss
}

// oneLineStalls reports whether some line took a much larger share of the second profile than
// of the first. Cores that merely share their units, or lower their clock, slow every line alike.
func (s *signals) oneLineStalls() bool {
	const muchLarger = 0.2 // five times the error of two profiles
	if s.before.CPU.Seconds() == 0 || s.after.CPU.Seconds() == 0 {
		return false
	}
	gained := map[evidence.Frame]float64{}
	for _, site := range s.after.CPU.Of(ownWork...) {
		gained[site.Frame] += site.Seconds / s.after.CPU.Seconds()
	}
	for _, site := range s.before.CPU.Of(ownWork...) {
		gained[site.Frame] -= site.Seconds / s.before.CPU.Seconds()
	}
	for at, share := range gained {
		if at.File != "" && share >= muchLarger {
			return true
		}
	}
	return false
}

// grownLines charges the timed runs' growth in CPU time to lines, by their shares of each profile.
func (s *signals) grownLines() *evidence.TimeProfile {
	before, after := s.before.CPU, s.after.CPU
	grown := &evidence.TimeProfile{}
	for _, site := range after.Of(ownWork...) {
		site.Seconds *= s.growth / after.Seconds()
		for _, old := range before.Of(site.Activity) {
			if old.Frame == site.Frame {
				site.Seconds -= old.Seconds / before.Seconds()
			}
		}
		if site.Seconds > 0 {
			grown.Sites = append(grown.Sites, site)
		}
	}
	return grown
}
