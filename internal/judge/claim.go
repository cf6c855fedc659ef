package judge

import (
	"cmp"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Claim asks whether a claim holds.
type Claim study.Claim

// Needs marks the settings of the tests that keep a claim open.
func (c Claim) Needs(rec *study.Record, needs []bool) {
	answer := c.Answer(rec)
	if answer.Outcome != result.Undecided {
		return
	}
	for _, t := range answer.Tests {
		if meets(t.Criterion, t.CI) == result.Holds {
			continue
		}
		for _, s := range t.Settings() {
			needs[rec.Index(s)] = true
		}
	}
}

// Answer tests the claim on a record, which is nil if its study never started.
// The caller fills in the claim's names and words.
func (c Claim) Answer(rec *study.Record) result.Claim {
	res := result.Claim{Outcome: result.Holds, Obstacle: c.obstacle(rec)}
	for _, t := range c.Tests {
		res.Tests = append(res.Tests, result.Tested{Test: t})
	}
	switch {
	case rec == nil:
		res.Outcome = result.Undecided
		return res
	case res.Obstacle != nil:
		res.Outcome = result.Unmeasurable
		return res
	}
	// The intervals stay valid although sampling goes on until they decide, and hold together.
	confidence := corrected(rec.Rule.Confidence, len(c.Tests))
	for i := range res.Tests {
		t := &res.Tests[i]
		values := testedValues(t.Test, rec)
		t.Rounds = len(values)
		t.Figure = result.Figure{Value: stats.Median(values), CI: stats.RunningInterval(values, confidence)}
		if outcome := meets(t.Criterion, t.CI); outcome != result.Holds && res.Outcome != result.Fails {
			res.Outcome = outcome
		}
	}
	return res
}

// obstacle says why a record cannot test the claim, or returns nil.
func (c Claim) obstacle(rec *study.Record) *result.Obstacle {
	if rec == nil {
		return &result.Obstacle{Kind: result.NotReached}
	}
	if c.ManyCPUs && rec.Machine.Parallelism() < 2 {
		return &result.Obstacle{Kind: result.OneCPU}
	}
	for _, t := range c.Tests {
		for _, s := range t.Settings() {
			switch p := rec.Find(s); {
			case p == nil:
				return &result.Obstacle{Kind: result.LeftOut, Setting: s}
			case p.Failure != nil:
				return &result.Obstacle{Kind: result.SettingFailed, Setting: s, Reason: p.Failure.Reason}
			case p.OK() && t.Metric != "" && p.Column(t.Metric) == nil:
				return &result.Obstacle{Kind: result.NoReading, Setting: s}
			}
		}
	}
	return nil
}

// testedValues returns a test's quantity in each round, given that the record has its settings.
func testedValues(t study.Test, rec *study.Record) []float64 {
	p := rec.Find(t.Slow)
	if t.Fast != nil {
		return rec.Ratios(p, rec.Find(t.Fast))
	}
	return p.Values(cmp.Or(t.Metric, rec.Objective.Unit))
}

// meets judges a criterion by whether the interval lies inside it, or outside.
func meets(c study.Criterion, ci *stats.Interval) result.Outcome {
	switch {
	case ci == nil:
		return result.Undecided
	case ci[0] > c.Low && ci[1] < c.High:
		return result.Holds
	case ci[1] <= c.Low || ci[0] >= c.High:
		return result.Fails
	}
	return result.Undecided
}
