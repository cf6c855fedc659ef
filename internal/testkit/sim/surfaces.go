package sim

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/search"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Terrain is a kind of surface.
type Terrain string

const (
	Smooth  Terrain = "smooth"
	Ridged  Terrain = "ridged"  // it is best along a line on which workers and batch trade off
	Cliffs  Terrain = "cliffs"  // it gains up to an edge, and is far slower beyond
	Failing Terrain = "failing" // it gains up to an edge, and fails beyond
	Noise   Terrain = "noise"   // no setting says anything about another
)

// Terrains lists them all.
var Terrains = []Terrain{Smooth, Ridged, Cliffs, Failing, Noise}

// The grids of 100 and of 400 settings.
var (
	Grid100 = axes("1 2 4 8 16", "1 4 16 64 256", "a b c d")
	Grid400 = axes("1 2 3 4 6 8 12 16 24 32", "1 2 4 8 16 32 64 128", "a b c d e")
)

func axes(workers, batch, mode string) []study.Axis {
	return []study.Axis{
		{Name: "workers", Values: strings.Fields(workers)},
		{Name: "batch", Values: strings.Fields(batch)},
		{Name: "mode", Values: strings.Fields(mode)},
	}
}

// A Surface is the true time of each setting of a grid. That of one which fails is +Inf.
type Surface struct {
	Axes  []study.Axis
	times map[string]float64
	best  float64
}

// NewSurface draws a job of some terrain. Each mode has its own speed, cost of a batch, and footprint.
func NewSurface(terrain Terrain, axes []study.Axis, seed uint64) Surface {
	rng := rand.New(rand.NewPCG(seed, 0x5face))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	contention, coherency := between(0.01, 0.15), between(0.001, 0.03)
	bestBatch, power := between(4, 64), between(0.5, 1.5)
	edge := between(2, 8) * math.Pow(between(6, 50), power)
	speeds, overheads, sizes := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, mode := range axes[2].Values {
		speeds[mode], overheads[mode], sizes[mode] = between(1, 1.6), between(0.5, 2), between(0.8, 1.25)
	}
	s := Surface{Axes: axes, times: map[string]float64{}, best: math.Inf(1)}
	for _, setting := range study.Grid(axes) {
		workers, _ := quantity.Number(setting.Get("workers"))
		batch, _ := quantity.Number(setting.Get("batch"))
		mode := setting.Get("mode")
		scaling := (1 + contention*(workers-1) + coherency*workers*(workers-1)) / workers
		t := speeds[mode] * scaling * (1 + 0.2*(overheads[mode]*bestBatch/batch+batch/bestBatch))
		footprint := sizes[mode] * workers * math.Pow(batch, power) / edge
		switch beyond := footprint > 1; {
		case terrain == Ridged:
			t = speeds[mode] * math.Pow(scaling, 0.3) * (1 + 0.5*math.Abs(math.Log(footprint)))
		case terrain == Cliffs && beyond:
			t *= 3
		case terrain == Failing && beyond:
			t = math.Inf(1)
		case terrain == Noise:
			t = between(0.5, 1.5)
		}
		s.times[setting.Key()], s.best = t, min(s.best, t)
	}
	return s
}

// Time is for NewTarget.
func (s Surface) Time(setting study.Setting) (float64, error) {
	if t := s.times[setting.Key()]; !math.IsInf(t, 1) {
		return t, nil
	}
	return 0, &study.Failure{Reason: "out of memory"}
}

// Near reports whether a setting is within 5% of the best.
func (s Surface) Near(setting study.Setting) bool {
	t, known := s.times[setting.Key()]
	return known && t <= 1.05*s.best
}

// Plan returns a plan for the surface within so many runs, or with no limit if that is zero.
func (s Surface) Plan(runs int) study.Plan {
	plan := study.Plan{Name: "simulated", Source: study.Command, Objective: study.Time, Rule: study.DefaultRule}
	plan.Effort = study.Effort{Warmup: 1, MaxRuns: runs}
	return plan.WithAxes(s.Axes...)
}

// Search chooses among a plan's settings and races the finalists, as a live command does.
func Search(s *sweep.Sweep, plan study.Plan) (*study.Record, error) {
	s.Limits = sweep.NewLimits(plan.Effort, s.Now)
	found, err := search.Choose(context.Background(), search.Task{Plan: plan, Runner: s})
	rec := found.Record
	if err != nil || len(rec.Points) == 0 {
		return rec, err
	}
	return rec, s.Run(context.Background(), rec, rec.Effort)
}

// Searches runs n seeded searches of a terrain. A confident answer is wrong if another finalist beats it by the tolerance.
func Searches(terrain Terrain, axes []study.Axis, noise float64, runs, n int) (Tally, error) {
	var tally Tally
	for seed := range uint64(n) {
		surface := NewSurface(terrain, axes, seed)
		t := NewTarget(seed, noise, surface.Time)
		rec, err := Search(&sweep.Sweep{Target: t, Now: t.Now, Seed: seed}, surface.Plan(runs))
		if err != nil {
			return tally, err
		}
		v := judge.Study(rec).Verdict
		beats := func(p study.Point) bool {
			return surface.times[p.Setting.Key()]*(1+v.Tolerance) < surface.times[v.SweetSpot.Key()]
		}
		tally.count(surface.Near(v.SweetSpot), v.Confident, slices.ContainsFunc(rec.Points, beats))
	}
	return tally, nil
}
