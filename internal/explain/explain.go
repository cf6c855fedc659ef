// Package explain says what stops a workload from going faster: at the step that
// was measured, and on a larger machine. It is a pure function of a record's
// samples and evidence, and goes by signals, never by the names in the user's code.
//
// At the measured step, the cores' time is useful, idle or wasted. A trace, or
// for a command a watcher, says why cores were idle, and two profiles where the
// wasted time went. A wrong cause is worse than none,
// so time that neither accounts for stays unexplained.
//
// Each cause is a type that holds its figures, beside the code that finds it.
// The thresholds were set on the planted benchmarks of the benchmark command.
package explain

import (
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The causes, as the JSON report names them.
const (
	Cores     result.Cause = "cores"
	Lock      result.Cause = "lock"
	CacheLine result.Cause = "cache-line"
	Serial    result.Cause = "serial"
	Imbalance result.Cause = "imbalance"
	Producer  result.Cause = "producer"
	Handoff   result.Cause = "handoff"
	GC        result.Cause = "gc"
	Waiting   result.Cause = "waiting"
	Memory    result.Cause = "memory"
	Quota     result.Cause = "quota"
	Load      result.Cause = "load"
	NoEffect  result.Cause = "no-effect"
	Unknown   result.Cause = "unknown"
)

// Limit explains the step at which a study stopped scaling, or returns nil if it has no such step.
func Limit(rec *study.Record, res *result.Study) *result.Limit {
	step, ok := FindStep(rec, res)
	if !ok {
		return nil
	}
	s := newSignals(rec, res, step)
	if s.to.Breaks != nil && s.speedup > 1+rec.Rule.Tolerance {
		return nil // it still scales, and what stops it is a requirement
	}
	if s.to.Load != nil && s.to.BusyCores == nil {
		return nil // nothing was seen of the server but its answers
	}
	l := s.diagnose()
	if l.Diagnosis.Cause() == Unknown && !step.Axis.Counts {
		return nil // a size is not expected to fill the cores, so there is nothing to explain
	}
	l.Step = result.Step{
		Axis: step.Axis.Name, From: s.from.Setting, To: s.to.Setting, Cores: s.available,
		Speedup: s.speedup, FromBusy: busy(s.from), ToBusy: s.busy, CPUGrowth: s.growth,
	}
	if rec.Evidence != nil {
		l.Missing = rec.Evidence.Missing
	}
	if o := s.after.Threads; o != nil {
		l.Gaps = o.Gaps
	}
	return l
}

func (s *signals) diagnose() *result.Limit {
	// In these cases the lost time says nothing of the code.
	if d, throttled := s.throttled(); throttled {
		return &result.Limit{Diagnosis: d}
	}
	if d := s.ofLoad(); d != nil {
		return &result.Limit{Diagnosis: d}
	}
	if s.sequential() {
		return &result.Limit{Diagnosis: Unchanged{OneGoroutine: true}}
	}
	losses, unexplained := s.attribute()
	if s.crowded() && !survivesCrowding(losses) {
		return &result.Limit{Diagnosis: Crowded{}}
	}
	if same, counted := s.sameThreads(); counted && same && s.mayBeUnchanged() {
		return &result.Limit{Diagnosis: Unchanged{Threads: s.after.Census.Most}}
	}

	switch {
	case len(losses) > 0 && losses[0].Share >= unexplained/2:
		return &result.Limit{Diagnosis: losses[0].Diagnosis, Where: losses[0].Where, Losses: losses}
	case s.fillsCores():
		return &result.Limit{Diagnosis: s.coresBusy()}
	case s.unchanged() && s.after.Census == nil:
		return &result.Limit{Diagnosis: Unchanged{}}
	case s.mostlyWaits():
		return &result.Limit{Diagnosis: s.untracedWaits()}
	}
	return &result.Limit{Diagnosis: s.unexplained(), Where: hottest(s.after.CPU.Of()), Losses: losses}
}
