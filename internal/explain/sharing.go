package explain

import (
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// SharedLine says that the cores fight over a cache line.
type SharedLine struct{}

func (SharedLine) Cause() result.Cause { return CacheLine }

// MemoryBound says that memory cannot feed the cores.
type MemoryBound struct{ PeakRSS int64 }

func (MemoryBound) Cause() result.Cause { return Memory }

// ownWork is what a program does by itself, with no help from the runtime or the kernel.
var ownWork = []study.Activity{study.Compute, study.Atomic, study.Copy}

// sharing explains the same instructions taking longer with no waiting: a cache line that moves
// between cores, or memory that cannot keep up. It names neither unless the signs are clear.
func (s *signals) sharing(share float64) result.Loss {
	const (
		manyAtomics = 0.2      // of the growth
		falls       = 0.85     // a speedup. Saturated memory can stop it from growing, but hardly makes it fall
		doubles     = 1.9      // a growth that data which fit the caches cannot owe to memory
		streams     = 1.5      // a growth that larger data can
		leastCache  = 32 << 20 // bytes, since a guest may be told of less than it has
	)
	if s.growth < costlier*s.slowCoreCost() && !s.oneLineStalls() {
		return result.Loss{}
	}
	grown := s.grownLines()
	loss := result.Loss{Where: hottest(grown.Sites), Share: share}
	outgrowsCaches := s.to.PeakRSS > max(leastCache, s.rec.Machine.L3)
	switch {
	case grown.Share(study.Atomic) >= manyAtomics,
		!outgrowsCaches && s.oneLineStalls(),
		s.speedup < falls && grown.Share(study.Copy) < 0.5,
		!outgrowsCaches && s.speedup < 1 && s.growth > doubles:
		loss.Diagnosis = SharedLine{}
	case outgrowsCaches && s.growth >= streams:
		loss.Diagnosis = MemoryBound{s.to.PeakRSS}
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
	gained := map[study.Location]float64{}
	for _, site := range s.after.CPU.Of(ownWork...) {
		gained[site.Location] += site.Seconds / s.after.CPU.Seconds()
	}
	for _, site := range s.before.CPU.Of(ownWork...) {
		gained[site.Location] -= site.Seconds / s.before.CPU.Seconds()
	}
	for at, share := range gained {
		if at.File != "" && share >= muchLarger {
			return true
		}
	}
	return false
}

// grownLines charges the timed runs' growth in CPU time to lines, by their shares of each profile.
func (s *signals) grownLines() *study.Spent {
	before, after := s.before.CPU, s.after.CPU
	grown := &study.Spent{}
	for _, site := range after.Of(ownWork...) {
		site.Seconds *= s.growth / after.Seconds()
		for _, old := range before.Of(site.Activity) {
			if old.Location == site.Location {
				site.Seconds -= old.Seconds / before.Seconds()
			}
		}
		if site.Seconds > 0 {
			grown.Sites = append(grown.Sites, site)
		}
	}
	return grown
}
