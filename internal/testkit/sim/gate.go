package sim

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Change is new code that is set against old under -fail-slower 5%. A run takes 0.1 s.
type Change struct {
	Settings int
	Noise    float64
	Slower   float64 // the new code's time over the old's, at the first setting. The others are unchanged
}

var gates = study.Gates{FailSlower: new(0.05)}

func (c Change) time(s study.Setting) (float64, error) {
	if s.Get(study.Revision) == study.New && s.Get("n") == "0" {
		return 0.1 * c.Slower, nil
	}
	return 0.1, nil
}

// PassesInterleaved measures both sides in shared rounds with the default effort, as bench -base does.
func (c Change) PassesInterleaved(seed uint64) (bool, error) {
	plan := Plan(c.Settings)
	plan = plan.WithAxes(plan.Axes[0], study.RevisionAxis())
	plan.Kind, plan.Gates, plan.Effort.Warmup = study.Versus, gates, 1
	t, rec := NewTarget(seed, c.Noise, c.time), study.NewRecord(plan)
	s := sweep.Sweep{Target: t, Now: t.Now, Seed: seed, Scope: judge.ScopeOf([]study.Plan{plan})}
	if err := s.Run(context.Background(), rec, rec.Effort); err != nil {
		return false, err
	}
	return conclude.All([]*study.Record{rec}, gates).Gates[0].Passes(), nil
}

// PassesFromFiles compares two files with ten samples of each setting, on a machine that does not drift.
func (c Change) PassesFromFiles(seed uint64) (bool, error) {
	const samples = 10
	rng := rand.New(rand.NewPCG(seed, 0x5eed))
	file := func(revision string) []*study.Record {
		rec := study.NewRecord(Plan(c.Settings))
		rec.Paired = false
		for i, p := range rec.Points {
			time, _ := c.time(p.Setting.With(study.Revision, revision))
			for range samples {
				rec.Points[i].Add(study.Timed(time * math.Exp(c.Noise*rng.NormFloat64())))
			}
		}
		return []*study.Record{rec}
	}
	r, err := conclude.Compare(file(study.Old), file(study.New), nil, gates)
	return err == nil && r.Gates[0].Passes(), err
}

// Passed returns the share of n seeded trials in which a gate passes.
func Passed(passes func(seed uint64) (bool, error), n int) (float64, error) {
	passed := 0
	for seed := range uint64(n) {
		ok, err := passes(seed)
		if err != nil {
			return 0, err
		}
		if ok {
			passed++
		}
	}
	return float64(passed) / float64(n), nil
}
