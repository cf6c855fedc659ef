// Package sim simulates targets whose right answer is known, on a fake clock,
// so that the stopping rule can be checked against the truth.
package sim

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// BestTime is the true time of a curve's best setting, in seconds.
const BestTime = 0.025

// A Curve gives the relative time at each position x, from 0 for the smallest setting to 1 for the largest.
type Curve struct {
	Name    string
	NearTie bool
	at      func(x float64) float64
}

// Curves returns the shapes that real sweeps take, and near-ties around the tolerance.
func Curves() []Curve {
	// Steps are a sixth apart, so that seven settings double the workers each time.
	step := func(x float64) float64 { return math.Floor(6*x + 1e-9) }
	scaling := func(x, knee float64) float64 { return math.Pow(1.8, max(0, knee-step(x))) }
	curves := []Curve{
		{Name: "flat", at: func(x float64) float64 { return 1 }},
		{Name: "worse", at: func(x float64) float64 { return math.Pow(1.15, 6*x) }},
		{Name: "plateau", at: func(x float64) float64 { return scaling(x, 3) }},
		{Name: "peak", at: func(x float64) float64 { return math.Pow(1.3, math.Abs(6*x-3)) }},
		{Name: "cliff", at: func(x float64) float64 {
			if step(x) > 3 {
				return 3
			}
			return math.Pow(1.5, 3-6*x)
		}},
		{Name: "valley", at: func(x float64) float64 { return math.Pow(1.25, min(6*x, 4-6*x)) }},
		{Name: "rising", at: func(x float64) float64 { return math.Pow(1.3, -6*x) }},
	}
	for _, gap := range []float64{2, 4, 6, 8} {
		curves = append(curves, Curve{fmt.Sprintf("tie-%g%%", gap), true, func(x float64) float64 {
			if step(x) == 2 {
				return 1 + gap/100
			}
			return scaling(x, 2)
		}})
	}
	return curves
}

// Times returns the true time of each of k settings, in seconds.
func (c Curve) Times(k int) []float64 {
	times := make([]float64, k)
	for i := range times {
		times[i] = c.at(float64(i) / float64(k-1))
	}
	best := slices.Min(times)
	for i := range times {
		times[i] *= BestTime / best
	}
	return times
}

// Right reports whether choice is within the tolerance of the best, with no
// smaller setting within half of it.
func Right(times []float64, choice int, tolerance float64) bool {
	best := slices.Min(times)
	return choice >= 0 && times[choice] <= best*(1+tolerance) &&
		!slices.ContainsFunc(times[:choice], func(t float64) bool { return t <= best*(1+tolerance/2) })
}

// Drift returns the factor by which a machine is slowed at the given time: up
// to 10% either way, over a period of 20 s.
func Drift(seconds, phase float64) float64 {
	return 1 + 0.1*math.Sin(2*math.Pi*(seconds/20+phase))
}

// A Target takes its true time, with log-normal noise, drift, and one run in
// 25 slowed by up to three times. It is also the clock: only its runs take time.
type Target struct {
	target.Stateless
	time    func(study.Setting) (float64, error)
	noise   float64
	rng     *rand.Rand
	phase   float64
	Elapsed time.Duration
}

// NewTarget returns a target with the given true times and relative noise.
// With no noise it has no drift or outliers either.
func NewTarget(seed uint64, noise float64, time func(study.Setting) (float64, error)) *Target {
	rng := rand.New(rand.NewPCG(seed, 0x5eed))
	return &Target{time: time, noise: noise, rng: rng, phase: rng.Float64()}
}

func (t *Target) Now() time.Time { return time.Unix(1, 0).Add(t.Elapsed) }

func (t *Target) Run(_ context.Context, s study.Setting, _ time.Duration) (study.Sample, error) {
	v, err := t.time(s)
	if err != nil {
		return study.Sample{}, err
	}
	if t.noise > 0 {
		v *= math.Exp(t.noise*t.rng.NormFloat64()) * Drift(t.Elapsed.Seconds(), t.phase)
		if t.rng.IntN(25) == 0 {
			v *= 1.2 + 1.8*t.rng.Float64()
		}
	}
	t.Elapsed += time.Duration(v * float64(time.Second))
	return study.Timed(v), nil
}

// Plan returns a plan for the settings n=0 to n=k-1.
func Plan(k int) study.Plan {
	axis := study.Axis{Name: "n"}
	for i := range k {
		axis.Values = append(axis.Values, strconv.Itoa(i))
	}
	return study.Plan{Name: "simulated", Objective: study.Time, Rule: study.DefaultRule}.WithAxes(axis)
}

// Lookup returns the true times of a Plan's settings as a function.
func Lookup(times []float64) func(study.Setting) (float64, error) {
	return func(s study.Setting) (float64, error) {
		i, err := strconv.Atoi(s[0].Value)
		return times[i], err
	}
}

// A Tally counts how sweeps ended.
type Tally struct {
	Sweeps, Right, Confident, ConfidentWrong int
	Elapsed                                  time.Duration // on the fake clock, in all
}

// Sweeps runs n seeded sweeps of the given true times, with the default effort.
// It asks the questions that a live command asks, and scores the answer that its report would give.
func Sweeps(times []float64, noise float64, n int) (Tally, error) {
	tally := Tally{Sweeps: n}
	plan := Plan(len(times))
	plan.Effort.Warmup = 1
	for seed := range uint64(n) {
		rec, t := study.NewRecord(plan), NewTarget(seed, noise, Lookup(times))
		s := sweep.Sweep{Target: t, Now: t.Now, Seed: seed, Questions: judge.Questions(plan, judge.Scope{})}
		if err := s.Run(context.Background(), rec); err != nil {
			return tally, err
		}
		d := new(judge.SweetSpot).Answer(rec)
		right := Right(times, d.Choice, plan.Rule.Tolerance)
		if right {
			tally.Right++
		}
		if d.Confident {
			tally.Confident++
		}
		if d.Confident && !right {
			tally.ConfidentWrong++
		}
		tally.Elapsed += t.Elapsed
	}
	return tally, nil
}
