// Package explain says what stops a workload from going faster. It is a pure
// function of a record's samples and evidence, and goes by signals, never by the
// names in the user's code. A wrong cause is worse than none, so a rule speaks
// only when its signal is strong.
//
// Each cause is a type that holds its figures, beside the rule that finds it.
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
	NoEffect  result.Cause = "no-effect"
	Unknown   result.Cause = "unknown"
)

// A rule returns the limit that it sees, with its diagnosis and lines, or nil.
type rule func(*signals) *result.Limit

// The order matters: each rule may assume that those before it saw nothing.
var (
	systemRules  = []rule{quota, crowded, cores, noEffect, idle}
	profileRules = []rule{quota, crowded, cores, lock, waiting, collector, handoff, alone, sharing, noEffect}
)

// Limit explains the step at which a study stopped scaling, or returns nil if it has no such step.
func Limit(rec *study.Record, res *result.Study) *result.Limit {
	step, ok := FindStep(rec, res)
	if !ok {
		return nil
	}
	s := newSignals(rec, res, step)
	limit := firstMatch(s)
	if (limit == nil || limit.Diagnosis.Cause() == Unknown) && !step.Axis.Counts {
		return nil // a size is not expected to fill the cores, so there is nothing to explain
	}
	if limit == nil {
		limit = unknown(s)
	}
	limit.Step = result.Step{
		Axis: step.Axis.Name, From: s.from.Setting, To: s.to.Setting,
		Speedup: s.speedup, FromBusy: busy(s.from), ToBusy: s.busy, CPUGrowth: s.growth,
	}
	if rec.Evidence != nil {
		limit.Missing = rec.Evidence.Missing
	}
	return limit
}

func firstMatch(s *signals) *result.Limit {
	rules := systemRules
	if s.after.CPU != nil {
		rules = profileRules
	}
	for _, rule := range rules {
		if limit := rule(s); limit != nil {
			return limit
		}
	}
	return nil
}
