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

// sharing explains the same instructions taking longer with no waiting: a
// cache line that moves between cores, or memory that cannot keep up.
func sharing(s *signals) *result.Limit {
	dearer := s.growth >= costlier*s.slowCoreCost() && s.busy >= 0.7*s.available
	if s.before.CPU == nil || !dearer || !s.accountsForGrowth(ownWork...) {
		return nil
	}
	grown := s.grownLines()
	atomic := grown.Share(study.Atomic) >= 0.3
	// Saturated memory can stop throughput from growing, but hardly makes it fall.
	falls := s.speedup < 0.85 && grown.Share(study.Copy) < 0.5
	outgrowsCaches := s.to.PeakRSS > max(32<<20, s.rec.Machine.L3)
	doublesInCache := !outgrowsCaches && s.speedup < 1 && s.growth > 1.9
	switch {
	case atomic || falls || doublesInCache:
		return &result.Limit{Diagnosis: SharedLine{}, Where: hottest(grown.Sites)}
	case outgrowsCaches && s.growth >= 1.5:
		return &result.Limit{Diagnosis: MemoryBound{s.to.PeakRSS}, Where: hottest(grown.Sites)}
	}
	return nil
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
