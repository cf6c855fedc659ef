package judge

import (
	"math"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// describeAxes fills in each axis's shape and effect, and returns the axis that matters most.
func (v *view) describeAxes(res *result.Study, choice int) *result.Axis {
	axes := v.tuned(res.Axes)
	var main *result.Axis
	for i := range axes {
		a := &axes[i]
		line := res.Line(a.Name, choice)
		// A search's finalists are all good, so they give no shape unless they reach down to the axis's start.
		if len(line) < 2 || v.Explores && !v.spans(a, line) {
			continue
		}
		p := v.profile(a.Name, line, choice)
		a.Effect = math.Exp(p.span())
		// Words have no order, so their curve has no shape unless it is flat.
		if shape := p.shape(); shape == result.Flat || a.Kind() != study.Word {
			a.Shape = shape
		}
		if len(axes) > 1 && !v.Explores {
			a.Contribution = p.contribution(slices.Index(line, choice), v.WithoutLoad(v.name(choice)).Without(a.Name))
		}
		if main == nil || a.Effect > main.Effect {
			main = a
		}
	}
	return main
}

// spans reports whether a line starts at its axis's first value, and is long enough to be a curve.
func (v *view) spans(a *result.Axis, line []int) bool {
	return len(line) >= min(3, len(a.Values)) && v.Points[line[0]].Setting.Get(a.Name) == a.Values[0]
}

// tuned returns the axes without those of the load, which come last, unless there are no others.
func (v *view) tuned(axes []result.Axis) []result.Axis {
	if first := slices.IndexFunc(axes, func(a result.Axis) bool { return a.Load }); first > 0 {
		return axes[:first]
	}
	return axes
}

// A profile is the curve along one axis.
type profile struct {
	values    []string
	gains     []float64 // log speedup over the sweet spot, at each value
	threshold float64   // the least difference of gains that counts
}

func (v *view) profile(axis string, line []int, choice int) profile {
	p := profile{threshold: max(math.Log1p(v.Rule.Tolerance), v.noise(line))}
	for _, i := range line {
		p.values = append(p.values, v.Points[i].Setting.Get(axis))
		p.gains = append(p.gains, math.Log(v.ratio(choice, i)))
	}
	return p
}

// noise returns the log difference between two of these medians that chance
// alone would seldom exceed: three standard errors, assuming log-normal noise.
func (v *view) noise(line []int) float64 {
	const medianPenalty = 1.253 // a median's standard error over a mean's
	var errs []float64
	for _, i := range line {
		if c := v.costs(i); len(c) >= medianSamples {
			sd := math.Log(stats.Quantile(c, 0.75)/stats.Quantile(c, 0.25)) / stats.NormalIQR
			errs = append(errs, medianPenalty*sd/math.Sqrt(float64(len(c))))
		}
	}
	if len(errs) == 0 {
		return 0
	}
	return 3 * math.Sqrt2 * stats.Median(errs)
}

// span returns the log of the best speed over the worst.
func (p profile) span() float64 { return slices.Max(p.gains) - slices.Min(p.gains) }

// shape classifies the curve by its rises and falls.
func (p profile) shape() result.Shape {
	legs := zigzag(p.gains, p.threshold)
	if len(legs) > 2 { // a dip of under a fifth does not make a large climb erratic
		legs = zigzag(p.gains, max(p.threshold, p.span()/5))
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
		if p.stillRising() {
			return result.Rising
		}
		return result.Plateau
	}
	return result.Erratic
}

// zigzag draws a curve as its rises, '/', and falls, '\', of more than threshold.
func zigzag(gains []float64, threshold float64) string {
	legs := ""
	low, high := gains[0], gains[0] // since the latest turn
	for _, g := range gains {
		low, high = min(low, g), max(high, g)
		switch {
		case g-low > threshold && !strings.HasSuffix(legs, `/`):
			legs += `/`
			high = g
		case high-g > threshold && !strings.HasSuffix(legs, `\`):
			legs += `\`
			low = g
		}
	}
	return legs
}

// stillRising compares the last value with the one before it or, where the
// values lie close together, with one at least a tenth smaller.
func (p profile) stillRising() bool {
	last := len(p.gains) - 1
	before := last - 1
	if sizes, ok := quantity.Scale(p.values); ok {
		for before > 0 && sizes[before] > 0.9*sizes[last] {
			before--
		}
	}
	gains := p.gains[last]-slices.Max(p.gains[:before+1]) > p.threshold
	atTheTop := p.gains[last] > slices.Max(p.gains)-p.threshold/2
	return gains && atTheTop
}

// contribution sets the chosen value, at the given position, against the first and the worst.
func (p profile) contribution(chosen int, others study.Setting) *result.Contribution {
	worst := slices.Index(p.gains, slices.Min(p.gains))
	return &result.Contribution{
		Others: others,
		First:  p.values[0], Chosen: p.values[chosen], Worst: p.values[worst],
		Gain: math.Exp(-p.gains[0]), Loss: math.Exp(-p.gains[worst]),
	}
}
