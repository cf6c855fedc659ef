package explain

import (
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The rules here need only what the operating system shows.

func quota(s *scene) *result.Limit {
	q, u := s.study.Machine.Quota, s.total(s.step.To)
	if q == 0 || !(u.Throttled > 0.05*u.Elapsed && s.busy >= 0.8*q) {
		return nil
	}
	return &result.Limit{
		Cause:    result.Quota,
		Summary:  fmt.Sprintf("It stops scaling because the cgroup's quota of %.3g CPUs throttles it.", q),
		Evidence: []string{fmt.Sprintf("The kernel held the cgroup back for %s in %s of running.", quantity.Duration(u.Throttled), quantity.Duration(u.Elapsed))},
		Advice:   "Raise the container's CPU limit, or keep the concurrency at the quota to avoid the stalls.",
	}
}

func cores(s *scene) *result.Limit {
	if !(s.busy >= full*s.room) {
		return nil
	}
	m := s.study.Machine
	// Two threads of one core share its units, so each takes longer for the same work.
	allowed, siblings := 1.25, m.Cores > 0 && s.busy > 1.1*float64(m.Cores)
	if siblings {
		allowed = max(allowed, 1.1*s.busy/max(busy(s.from), float64(m.Cores)))
	}
	growth := s.growth
	if math.IsNaN(growth) {
		growth = s.busy / busy(s.from) / s.speedup
	}
	// A guest cannot see when its CPUs share a core with others. That only adds time, so the best runs show the truth.
	if m.Virtual && s.growth <= 1.7 && s.speedup >= 1.15 && s.after.CPU.Share(study.Atomic) < 0.1 {
		growth = min(growth, s.leastCPU(s.step.To)/s.leastCPU(s.step.From))
	}
	// Cores that are busy spinning or passing messages are not what limits it,
	// and nor are they if the first setting already filled them to no purpose.
	overhead := s.after.CPU.Share(study.Lock) >= 0.15 || s.after.CPU.Share(messaging...) >= 0.5
	if !(growth <= allowed) || overhead || s.room <= 1 && m.Usable() > 1 || s.collectorHurts() {
		return nil
	}
	l := &result.Limit{
		Cause:   result.Cores,
		Summary: fmt.Sprintf("It stops scaling because all %g cores are busy.", s.room),
		Advice:  "Nothing is wrong with the concurrency. To go faster, use more cores or do less work.",
	}
	switch {
	case s.room < m.Usable() && s.speedup > 1+s.study.Rule.Tolerance:
		l.Summary = fmt.Sprintf("Nothing stops it yet: it keeps all %g of the cores that it was given busy.", s.room)
		l.Advice = "Extend the range to find the limit."
	case s.growth < 0.8 && s.speedup > 1.25 && busy(s.from) >= full*s.room:
		l.Summary = "Nothing stops it yet: the cores are all busy, and it gains by doing less work."
		l.Advice = "Extend the range to find the limit."
	case s.room <= 1:
		l.Summary = "It stops scaling because the only core is busy."
	case siblings:
		l.Evidence = []string{fmt.Sprintf("The %d CPUs are threads of %d physical cores, so beyond %d each adds little.", m.CPUs, m.Cores, m.Cores)}
	}
	if gain := s.gcGain(); gain >= 1.15 {
		l.Evidence = append(l.Evidence, fmt.Sprintf("The collector scales too, but takes %s of the CPU: with GOGC=%s it runs %s faster.",
			quantity.Percent(s.after.CPU.Share(study.Collect)), s.study.Evidence.GC.GOGC, quantity.Times(gain)))
	}
	return l
}

func noEffect(s *scene) *result.Limit {
	first := &s.res.Points[s.step.line[0]]
	differs := func(i int) bool {
		p := &s.res.Points[i]
		return !(math.Abs(math.Log(p.Speedup/first.Speedup)) < 0.1 && math.Abs(busy(p)-busy(first)) < 0.1*max(1, busy(first)))
	}
	if slices.ContainsFunc(s.step.line, differs) || s.step.Axis.Shape != result.Flat {
		return nil
	}
	return &result.Limit{
		Cause:    result.NoEffect,
		Summary:  fmt.Sprintf("%s changes nothing: the time and the busy cores are the same throughout.", s.step.Axis.Name),
		Evidence: []string{fmt.Sprintf("It keeps %.2f cores busy at every value.", s.busy)},
		Advice:   "Check that the setting reaches the program, that the program works in parallel, and that the input is large enough to be divided.",
	}
}

// idle is the waiting rule without a trace. It cannot say what is waited for.
func idle(s *scene) *result.Limit {
	u := s.total(s.step.To)
	if !(s.busy < 0.5) || u.Outside > 0.3*u.Elapsed*s.study.Machine.Usable() {
		return nil
	}
	l := s.waitingLimit()
	l.Evidence = append(l.Evidence, s.systemEvidence()...)
	return l
}

func (s *scene) waitingLimit() *result.Limit {
	l := &result.Limit{
		Cause:   result.Waiting,
		Summary: "It stops scaling because it waits for something other than the CPU.",
		Advice:  "More cores will not help. Raise the capacity of what it waits for, or wait less often by batching or caching.",
	}
	name := s.step.Axis.Name
	first := &s.res.Points[s.step.line[0]]
	start, _ := quantity.Number(first.Setting.Get(name))
	reached, _ := quantity.Number(s.to.Setting.Get(name))
	capacity := start * max(s.from.Speedup, s.to.Speedup) / first.Speedup
	switch {
	case !s.step.Axis.Counts || name == study.Procs || name == study.Cores || start <= 0:
		if t := s.after.Trace; t != nil && t.Waits.Seconds(study.Sleep, study.Network, study.Syscall) > 0 {
			l.Evidence = append(l.Evidence, fmt.Sprintf("That implies a capacity of about %.0f at a time.",
				max(1, t.Waits.Seconds(study.Sleep, study.Network, study.Syscall)/t.Wall)))
		}
	case capacity > 0.7*reached:
		l.Summary = "Nothing stops it yet: it mostly waits, and the waits overlap."
		l.Advice = "Extend the range: the cores have room for more."
	default:
		l.Evidence = append(l.Evidence, fmt.Sprintf("The plateau implies a capacity of about %.0f at a time.", capacity))
	}
	return l
}

func unknown(s *scene) *result.Limit {
	l := &result.Limit{
		Cause:    result.Unknown,
		Summary:  "The evidence does not show why it stops scaling.",
		Evidence: s.systemEvidence(),
		Advice:   "Profile it at both settings and compare. For Go code, sweetspot bench does that.",
	}
	switch {
	case s.growth > costlier:
		l.Evidence = append(l.Evidence, "More CPU time for the same work fits spinning on a lock, shared cache lines or memory bandwidth.")
	case s.busy < full*s.room:
		l.Evidence = append(l.Evidence, fmt.Sprintf("%.1f of the %g cores stay idle, which fits serial work, uneven shares or waiting.", s.room-s.busy, s.room))
	}
	if cpu := s.after.CPU; cpu != nil {
		l.Where = hottest(cpu.Sites)
		l.Evidence = append(l.Evidence, fmt.Sprintf("The CPU goes %s to locks, %s to channels and scheduling, %s to the collector and %s "+
			"to system calls. The lines shown are merely the busiest.", quantity.Percent(cpu.Share(study.Lock)),
			quantity.Percent(cpu.Share(messaging...)), quantity.Percent(cpu.Share(study.Collect)), quantity.Percent(cpu.Share(study.Syscall))))
		if gc := s.study.Evidence.GC; gc != nil && len(gc.Gains) > 0 {
			l.Evidence = append(l.Evidence, noGain(gc))
		}
		l.Advice = "Keep the profiles with -profiles DIR, and compare them with go tool pprof -diff_base."
	} else if s.study.Source != study.Command {
		l.Advice = "Run it again with profiles, which -explain=false or an interruption leaves out."
	}
	return l
}

// systemEvidence returns the readings of the operating system that stand out.
func (s *scene) systemEvidence() []string {
	a, b := s.total(s.step.From), s.total(s.step.To)
	if a.Elapsed == 0 || b.Elapsed == 0 {
		return nil
	}
	var lines []string
	if b.System > 0.3*b.CPU() && a.CPU() > 0 && s.busy >= 0.5 {
		lines = append(lines, fmt.Sprintf("The kernel's share of the CPU time goes from %s to %s.",
			quantity.Percent(a.System/a.CPU()), quantity.Percent(b.System/b.CPU())))
	}
	if rate := float64(b.Voluntary) / b.Elapsed; rate > 1000 {
		lines = append(lines, fmt.Sprintf("Threads stop to wait %s times a second, against %s before.",
			quantity.Count(math.Round(rate)), quantity.Count(math.Round(float64(a.Voluntary)/a.Elapsed))))
	}
	if rate := float64(b.Involuntary) / b.Elapsed; rate > 1000 {
		lines = append(lines, fmt.Sprintf("Threads are pushed off a core %s times a second.", quantity.Count(math.Round(rate))))
	}
	if rate := float64(b.DiskBytes) / b.Elapsed; rate > 1<<20 {
		lines = append(lines, fmt.Sprintf("It moves %s a second to or from disk.", quantity.Bytes(rate)))
	}
	if outside := b.Outside / b.Elapsed; outside > 0.3 {
		lines = append(lines, fmt.Sprintf("Other processes keep %.1f cores busy meanwhile.", outside))
	}
	return lines
}
