package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	fewestFitPoints = 6    // twice the law's three coefficients
	goodFit         = 0.9  // the R² that a fit to medians needs
	worstMiss       = 0.08 // of the highest rate, at any point
	scatteredFit    = 0.5  // the R² that a fit to single observations needs
)

// fitLine fits the medians along an axis. The law bends smoothly, and would put
// the peak of a sharp plateau far beyond its knee, so a fit that misses any
// point by much is not shown.
func (v *view) fitLine(a *result.Axis, line []int) *result.Fit {
	if !a.Counts || a.Shape == result.Flat || a.Shape == result.Worse {
		return nil
	}
	var c curve
	for _, i := range line {
		c.add(v.Points[i].Setting.Get(a.Name), 1/v.Objective.Cost(v.median(i)))
	}
	fit := c.fit(a.Name, v.Rule.Confidence)
	if fit == nil || fit.USL.RSquared < goodFit {
		return nil
	}
	for i, n := range c.load {
		if math.Abs(fit.USL.At(n)-c.rate[i]) > worstMiss*slices.Max(c.rate) {
			return nil
		}
	}
	return fit
}

// fitObservations fits every sample. These scatter, so the model need only explain most of the variance.
func (v *view) fitObservations() *result.Fit {
	axis := v.Axes[slices.IndexFunc(v.Axes, func(a study.Axis) bool { return len(a.Values) > 1 })].Name
	var c curve
	for _, p := range v.Points {
		for _, value := range v.Values(&p) {
			c.add(p.Setting.Get(axis), 1/v.Objective.Cost(value))
		}
	}
	if fit := c.fit(axis, v.Rule.Confidence); fit != nil && fit.USL.RSquared >= scatteredFit {
		return fit
	}
	return nil
}

// A curve is throughput against a positive load.
type curve struct{ load, rate []float64 }

func (c *curve) add(load string, rate float64) {
	if n, ok := quantity.Number(load); ok && n > 0 {
		c.load, c.rate = append(c.load, n), append(c.rate, rate)
	}
}

// fit returns the least-squares fits, or nil with too few points.
// The intervals are Wald's, which assume independent errors of one size.
func (c *curve) fit(axis string, confidence float64) *result.Fit {
	if len(c.load) < fewestFitPoints {
		return nil
	}
	amdahl := c.bestContention(0)
	coherency := minimize(func(coherency float64) float64 { return c.residual(c.bestContention(coherency)) })
	usl := c.bestContention(coherency)
	total := stat.Variance(c.rate, nil) * float64(len(c.rate)-1)
	usl.RSquared = 1 - c.residual(usl)/total
	if math.IsNaN(usl.RSquared) || math.IsInf(usl.RSquared, 0) {
		return nil
	}
	if usl.Coherency > 0 && usl.Contention < 1 {
		usl.Peak = new(math.Sqrt((1 - usl.Contention) / usl.Coherency))
	}
	if ci := c.intervals(usl, 3, confidence); ci != nil {
		usl.ThroughputAt1CI, usl.ContentionCI, usl.CoherencyCI = &ci[0], &ci[1], &ci[2]
	}
	fit := &result.Fit{Axis: axis, Largest: slices.Max(c.load), USL: usl, Amdahl: &result.Amdahl{
		SerialFraction: amdahl.Contention, RSquared: 1 - c.residual(amdahl)/total,
	}}
	if ci := c.intervals(amdahl, 2, confidence); ci != nil {
		fit.Amdahl.SerialFractionCI = &ci[1]
	}
	return fit
}

// bestContention returns the best model with the given coherency.
func (c *curve) bestContention(coherency float64) result.USL {
	// The model is linear in the throughput at 1, so that has a closed form.
	model := func(contention float64) result.USL {
		m := result.USL{Contention: contention, Coherency: coherency, ThroughputAt1: 1}
		var cross, square float64
		for i, n := range c.load {
			x := m.At(n)
			cross, square = cross+x*c.rate[i], square+x*x
		}
		m.ThroughputAt1 = cross / square
		return m
	}
	return model(minimize(func(contention float64) float64 { return c.residual(model(contention)) }))
}

func (c *curve) residual(m result.USL) float64 {
	sum := 0.0
	for i, n := range c.load {
		miss := m.At(n) - c.rate[i]
		sum += miss * miss
	}
	return sum
}

// minimize returns the x in [0, 1] with the least f(x). Coefficients span many
// decades and often lie on a bound, where gradient methods stall, so it scans
// the decades and then narrows in by golden sections.
func minimize(f func(float64) float64) float64 {
	const ratio = 4
	best, least := 0.0, f(0)
	for x := 1.0; x > 1e-10; x /= ratio {
		if y := f(x); y < least {
			best, least = x, y
		}
	}
	if best == 0 {
		return 0
	}
	lo, hi := best/ratio, min(1, best*ratio)
	a, b := hi-(hi-lo)/math.Phi, lo+(hi-lo)/math.Phi
	for fa, fb := f(a), f(b); hi-lo > 1e-7*hi; {
		if fa < fb {
			hi, b, fb = b, a, fa
			a = hi - (hi-lo)/math.Phi
			fa = f(a)
		} else {
			lo, a, fa = a, b, fb
			b = lo + (hi-lo)/math.Phi
			fb = f(b)
		}
	}
	return (lo + hi) / 2
}

// intervals bounds the first k of throughput at 1, contention and coherency, or returns nil.
func (c *curve) intervals(m result.USL, k int, confidence float64) []result.Interval {
	// Rates are taken relative to the throughput at 1, to keep the matrix well conditioned.
	slopes := mat.NewDense(len(c.load), k, nil)
	for i, n := range c.load {
		x := m.At(n) / m.ThroughputAt1
		slopes.SetRow(i, []float64{x, -x * x * (n - 1) / n, -x * x * (n - 1)}[:k])
	}
	var normal, inverse mat.Dense
	normal.Mul(slopes.T(), slopes)
	if inverse.Inverse(&normal) != nil {
		return nil
	}
	freedom := float64(len(c.load) - k)
	t := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1 + confidence) / 2)
	scale := t * math.Sqrt(c.residual(m)/freedom) / m.ThroughputAt1
	intervals := make([]result.Interval, k)
	for i, value := range []float64{1, m.Contention, m.Coherency}[:k] {
		half := scale * math.Sqrt(max(0, inverse.At(i, i)))
		intervals[i] = result.Interval{max(0, value-half), min(1, value+half)}
		if i == 0 {
			intervals[i] = result.Interval{intervals[i][0] * m.ThroughputAt1, (1 + half) * m.ThroughputAt1}
		}
	}
	return intervals
}
