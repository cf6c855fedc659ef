package explain

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The causes here need only what the operating system shows.

// Throttled says that the cgroup's quota holds the workload back.
type Throttled struct {
	Quota             float64 // in CPUs
	HeldBack, Elapsed float64 // seconds, over all runs
}

func (Throttled) Cause() result.Cause { return Quota }

func quota(s *signals) *result.Limit {
	q, u := s.rec.Machine.Quota, s.total(s.step.To)
	throttled := u.Throttled > 0.05*u.Elapsed
	nearQuota := s.busy >= 0.8*q // or it is another process in the cgroup that is throttled
	if q == 0 || !throttled || !nearQuota {
		return nil
	}
	return &result.Limit{Diagnosis: Throttled{Quota: q, HeldBack: u.Throttled, Elapsed: u.Elapsed}}
}

// CoresBusy says that every core at hand does useful work.
type CoresBusy struct {
	Cores float64
	State CoresState

	// Threads and Physical count the CPUs and their cores, if the workload runs on sibling threads.
	Threads, Physical int
	// Fast and Slow count the cores of each kind, if the workload reaches the slow ones.
	Fast, Slow int
	// Collector is set if the collector scales, but costs much.
	Collector *Collecting
}

// A CoresState says whether busy cores are yet a limit.
type CoresState int

const (
	AllBusy    CoresState = iota
	MoreToGive            // the setting uses fewer than the machine has, and still gains
	LessWork              // it gains because each operation takes less CPU time
	OnlyCore
	WaitingForSlow // equal shares of the work end later on the slow cores
)

func (CoresBusy) Cause() result.Cause { return Cores }

func cores(s *signals) *result.Limit {
	m := s.rec.Machine
	// Cores that are busy spinning or passing messages are not what limits it,
	// and nor is one core where the machine has more.
	overhead := s.after.CPU.Share(study.Lock) >= 0.15 || s.after.CPU.Share(messaging...) >= 0.5
	confined := s.available <= 1 && m.Usable() > 1
	if !(s.busy >= full*s.available) || !s.workCostsTheSame() || overhead || confined || s.collectorHurts() {
		return nil
	}
	d := s.coresBusy(AllBusy)
	switch {
	case s.available < m.Usable() && s.speedup > 1+s.rec.Rule.Tolerance:
		d.State = MoreToGive
	case s.growth < 0.8 && s.speedup > 1.25 && busy(s.from) >= full*s.available:
		d.State = LessWork
	case s.available <= 1:
		d.State = OnlyCore
	case s.onSiblings():
		d.Threads, d.Physical = m.CPUs, m.Cores
	}
	if c := s.collecting(); c != nil && c.Confirmed {
		d.Collector = c
	}
	return &result.Limit{Diagnosis: d}
}

func (s *signals) coresBusy(state CoresState) CoresBusy {
	d := CoresBusy{Cores: s.available, State: state}
	if m := s.rec.Machine; s.slowCores() > 0 {
		d.Fast, d.Slow = m.Cores-m.SlowCores, m.SlowCores
	}
	return d
}

// slowCores returns how many slow cores the larger setting can reach, given that the fast ones fill first.
func (s *signals) slowCores() float64 {
	m := s.rec.Machine
	return max(0, min(s.available, float64(m.Cores))-float64(m.Cores-m.SlowCores))
}

// slowCoreCost returns how much more CPU time the same work can take because some of it runs on slow cores.
func (s *signals) slowCoreCost() float64 {
	const slowest = 0.3 // of a fast core's speed, as for Apple's and Arm's smallest
	slow := s.slowCores()
	if slow == 0 {
		return 1
	}
	fast := float64(s.rec.Machine.Cores - s.rec.Machine.SlowCores)
	return (fast + slow) / (fast + slowest*slow)
}

// onSiblings reports whether more CPUs are busy than there are physical cores.
func (s *signals) onSiblings() bool {
	physical := float64(s.rec.Machine.Cores)
	return physical > 0 && s.busy > 1.1*physical
}

// workCostsTheSame reports whether an operation's CPU time grew by no more than the hardware explains.
func (s *signals) workCostsTheSame() bool {
	allowed := 1.25 // shared caches and a lower clock
	if s.onSiblings() {
		// Two threads of one core share its units, so each takes longer for the same work.
		allowed = max(allowed, 1.1*s.busy/max(busy(s.from), float64(s.rec.Machine.Cores)))
	}
	growth := s.growth
	if math.IsNaN(growth) {
		growth = s.busy / busy(s.from) / s.speedup
	}
	// A guest cannot see when its CPUs share a core with others. That only adds time, so the best runs show the truth.
	mayShareCores := s.growth <= 1.7 && s.speedup >= 1.15 && s.after.CPU.Share(study.Atomic) < 0.1
	if s.rec.Machine.Virtual && mayShareCores {
		growth = min(growth, s.leastCPU(s.step.To)/s.leastCPU(s.step.From))
	}
	return growth <= allowed*s.slowCoreCost()
}

// Unchanged says that the axis changes neither the time nor the busy cores.
type Unchanged struct{}

func (Unchanged) Cause() result.Cause { return NoEffect }

func noEffect(s *signals) *result.Limit {
	const alike = 0.1 // as a fraction of the first setting's figure
	first := &s.res.Points[s.step.line[0]]
	differs := func(i int) bool {
		p := &s.res.Points[i]
		sameSpeed := math.Abs(math.Log(p.Speedup/first.Speedup)) < alike
		sameCores := math.Abs(busy(p)-busy(first)) < alike*max(1, busy(first))
		return !sameSpeed || !sameCores
	}
	if s.step.Axis.Shape != result.Flat || slices.ContainsFunc(s.step.line, differs) {
		return nil
	}
	return &result.Limit{Diagnosis: Unchanged{}}
}
