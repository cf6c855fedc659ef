package sim

import (
	"fmt"
	"math"
	"slices"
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
