package judge

import (
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// parallelism returns how many things a setting lets work at once, or zero if that is unknown.
func parallelism(axes []result.Axis, s study.Setting) float64 {
	least := math.Inf(1)
	for _, a := range axes {
		n, _ := quantity.Number(s.Get(a.Name))
		if s.Get(a.Name) == study.Sequential {
			n = 1
		}
		if a.Counts {
			least = min(least, n)
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return max(least, 0)
}

// describeAxes fills in each axis's shape and effect, and returns the axis that matters most.
func (v *view) describeAxes(axes []result.Axis, choice int) *result.Axis {
	var main *result.Axis
	for i := range axes {
		a := &axes[i]
		line := v.Line(a.Name, choice)
		if len(line) < 2 {
			continue
		}
		gains := make([]float64, len(line)) // log speedup over the sweet spot
		values := make([]string, len(line))
		for j, p := range line {
			gains[j], values[j] = math.Log(v.ratio(choice, p)), v.Points[p].Setting.Get(a.Name)
		}
		a.Effect = math.Exp(slices.Max(gains) - slices.Min(gains))
		threshold := max(math.Log1p(v.Rule.Tolerance), v.noise(line))
		if s := shape(gains, values, threshold); s == result.Flat || a.Kind() != study.Word {
			a.Shape = s
		}
		if len(axes) > 1 {
			a.Summary = v.contribution(a, gains, values, slices.Index(line, choice), choice)
		}
		if main == nil || a.Effect > main.Effect {
			main = a
		}
	}
	return main
}

// noise returns the log difference between two of these medians that chance alone would seldom exceed.
func (v *view) noise(line []int) float64 {
	var errs []float64
	for _, i := range line {
		if c := v.costs(i); len(c) >= 3 {
			sd := math.Log(stats.Quantile(c, 0.75)/stats.Quantile(c, 0.25)) / 1.349
			errs = append(errs, 1.253*sd/math.Sqrt(float64(len(c))))
		}
	}
	if len(errs) == 0 {
		return 0
	}
	return 3 * math.Sqrt2 * stats.Median(errs)
}

// shape classifies a curve of log gains by its rises and falls of more than threshold.
func shape(gains []float64, values []string, threshold float64) result.Shape {
	legs := zigzag(gains, threshold)
	if len(legs) > 2 { // a small dip does not make a large climb erratic
		legs = zigzag(gains, max(threshold, (slices.Max(gains)-slices.Min(gains))/5))
	}
	switch legs {
	case "":
		return result.Flat
	case `\`:
		return result.Worse
	case `/\`:
		return result.Peak
	case `\/`:
		return result.Valley
	case `/`:
		if stillRising(gains, values, threshold) {
			return result.Rising
		}
		return result.Plateau
	}
	return result.Erratic
}

// zigzag draws a curve as its rises, '/', and falls, '\'.
func zigzag(gains []float64, threshold float64) string {
	var legs []byte
	low, high := gains[0], gains[0]
	for _, g := range gains {
		low, high = min(low, g), max(high, g)
		last := byte(0)
		if len(legs) > 0 {
			last = legs[len(legs)-1]
		}
		if last != '/' && g-low > threshold {
			legs, high = append(legs, '/'), g
		} else if last != '\\' && high-g > threshold {
			legs, low = append(legs, '\\'), g
		}
	}
	return string(legs)
}

// stillRising compares the last value with the one before it or, where the
// values lie close together, with one at least a tenth smaller.
func stillRising(gains []float64, values []string, threshold float64) bool {
	last := len(gains) - 1
	before := last - 1
	if sizes, ok := quantity.Scale(values); ok {
		for before > 0 && sizes[before] > 0.9*sizes[last] {
			before--
		}
	}
	return gains[last]-slices.Max(gains[:before+1]) > threshold && gains[last] > slices.Max(gains)-threshold/2
}

// contribution says what one of several axes does, with the others at the sweet spot.
func (v *view) contribution(a *result.Axis, gains []float64, values []string, at, choice int) string {
	others := v.name(choice).Without(a.Name)
	worst := slices.Index(gains, slices.Min(gains))
	switch {
	case a.Shape == result.Flat:
		return fmt.Sprintf("%s makes no clear difference at %s.", a.Name, others)
	case at > 0:
		return fmt.Sprintf("%s gives %s from %s to %s, at %s.", a.Name, quantity.Times(math.Exp(-gains[0])), values[0], values[at], others)
	case worst == at:
		return fmt.Sprintf("%s gives at most %s, at %s.", a.Name, quantity.Times(a.Effect), others)
	}
	return fmt.Sprintf("%s only costs: %s is %s slower than %s, at %s.",
		a.Name, values[worst], quantity.Times(math.Exp(-gains[worst])), values[0], others)
}
