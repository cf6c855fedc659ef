package explain

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Unexplained holds what can be shown when no cause accounts for the lost time.
type Unexplained struct {
	System SystemSigns

	// At most one of these narrows it down.
	Dearer    bool    // the same work takes much more CPU time
	IdleCores float64 // of Cores
	Cores     float64

	CPU        *CPUShares  // nil without a profile
	Collector  *Collecting // nil unless a higher GOGC was tried
	CanProfile bool        // the target could have given a profile
}

// CPUShares divides a CPU profile.
type CPUShares struct{ Locks, Messaging, Collector, Syscalls float64 }

func (Unexplained) Cause() result.Cause { return Unknown }

func (s *signals) unexplained() Unexplained {
	d := Unexplained{System: s.systemSigns(), Cores: s.available, CanProfile: s.rec.Source != study.Command}
	switch {
	case s.growth > costlier:
		d.Dearer = true
	case s.busy < full*s.available:
		d.IdleCores = s.available - s.busy
	}
	cpu := s.after.CPU
	if cpu != nil {
		d.Collector = s.collecting()
		d.CPU = &CPUShares{
			Locks: cpu.Share(study.Lock), Messaging: cpu.Share(messaging...),
			Collector: cpu.Share(study.Collect), Syscalls: cpu.Share(study.Syscall),
		}
	}
	return d
}

// SystemSigns are the operating system's readings that stand out after a step. The others are zero.
type SystemSigns struct {
	KernelBefore, Kernel float64 // shares of the CPU time
	WaitsBefore, Waits   float64 // voluntary switches a second
	Preemptions          float64 // a second
	DiskBytes            float64 // a second
	Outside              float64 // cores that other processes keep busy
}

func (s *signals) systemSigns() SystemSigns {
	const (
		manySwitches = 1000    // a second: more than the scheduler's own ticks cause
		muchDisk     = 1 << 20 // bytes a second
		muchOutside  = 0.3     // cores
	)
	before, after := s.total(s.step.From), s.total(s.step.To)
	var signs SystemSigns
	if before.Elapsed == 0 || after.Elapsed == 0 {
		return signs
	}
	if after.System > 0.3*after.CPU() && before.CPU() > 0 && s.busy >= 0.5 {
		signs.KernelBefore, signs.Kernel = before.System/before.CPU(), after.System/after.CPU()
	}
	signs.WaitsBefore = float64(before.Voluntary) / before.Elapsed
	signs.Waits = above(manySwitches, float64(after.Voluntary)/after.Elapsed)
	signs.Preemptions = above(manySwitches, float64(after.Involuntary)/after.Elapsed)
	signs.DiskBytes = above(muchDisk, float64(after.DiskBytes)/after.Elapsed)
	if after.Elapsed > 1 { // the kernel's ticks of 10 ms average out only over time
		signs.Outside = above(muchOutside, (after.Outside-after.Stolen)/after.Elapsed)
	}
	return signs
}

// Crowded says that outside load spoilt the evidence. A worker that loses its
// core to a neighbour looks just like one with too much to do, so no cause is named.
type Crowded struct{}

func (Crowded) Cause() result.Cause { return Unknown }

func (s *signals) crowded() bool {
	mostly := func(point int) bool {
		runs := s.rec.Points[point].Usage
		calm := slices.DeleteFunc(slices.Clone(runs), func(u study.Usage) bool { return u.Crowded })
		return 2*len(calm) < len(runs)
	}
	e := s.rec.Evidence
	return e != nil && e.Crowded || mostly(s.step.From) || mostly(s.step.To)
}
