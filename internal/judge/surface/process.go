package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/stat"
)

// A process is a Gaussian process over a space. It assumes that near settings
// have like values, and that the machine's speed wanders slowly from run to run.
type process struct {
	space *Space
	data  []datum

	// parts lists the features of each term of the covariance. Several terms make the value a sum of effects.
	parts [][]bool

	// Each is a logarithm. There is a weight for each feature, and then the three spreads.
	params, usual []float64

	// From the latest solve.
	mean    float64
	weights [][]float64 // of the features, in each part
	factor  blas64.Triangular
	alpha   []float64
}

// A datum is one value at a setting.
type datum struct {
	setting int
	when    float64 // the number of its run
	value   float64
	doubt   float64 // variance beyond the noise that all share
}

// The positions of the spreads, counted from the end of the parameters.
const signal, noise, drift = 3, 2, 1

// newProcess returns a process whose values are expected to have the given spreads.
func newProcess(s *Space, signal, noise, drift float64) *process {
	p := &process{space: s, parts: [][]bool{slices.Repeat([]bool{true}, len(s.features))}}
	for _, f := range s.features {
		length := 0.7 // of the axis, over which values stay alike
		if len(f.axes) > 1 {
			length = 2 // a product counts for little until the data ask for it
		}
		p.usual = append(p.usual, -2*math.Log(length))
	}
	p.usual = append(p.usual, math.Log(signal), math.Log(noise), math.Log(drift))
	p.params = slices.Clone(p.usual)
	return p
}

func (p *process) variance(spread int) float64 { return math.Exp(2 * p.params[len(p.params)-spread]) }

// likeness is the correlation of two settings, by Matérn's function of order 3/2, which allows for knees.
func (p *process) likeness(i, j int) float64 {
	sum := 0.0
	for _, weights := range p.weights {
		r := math.Sqrt(3 * p.space.distance(i, j, weights))
		sum += (1 + r) * math.Exp(-r)
	}
	return sum / float64(len(p.weights))
}

// solve conditions the process on its data, and returns their log likelihood.
func (p *process) solve() float64 {
	const driftRuns = 30 // over which the machine's speed stays alike
	p.weights = p.weights[:0]
	for _, part := range p.parts {
		weights := make([]float64, len(part))
		for f, used := range part {
			if used {
				weights[f] = math.Exp(p.params[f])
			}
		}
		p.weights = append(p.weights, weights)
	}
	n := len(p.data)
	p.alpha = make([]float64, n)
	covariance := make([]float64, n*n)
	signal, noise, drift := p.variance(signal), p.variance(noise), p.variance(drift)
	for i, a := range p.data {
		p.alpha[i] = a.value
		for j := i; j < n; j++ {
			apart := (a.when - p.data[j].when) / driftRuns
			covariance[i*n+j] = signal*p.likeness(a.setting, p.data[j].setting) + drift/(1+apart*apart)
		}
		covariance[i*n+i] += noise + a.doubt
	}
	p.mean = stat.Mean(p.alpha, nil)
	var ok bool
	p.factor, ok = lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: covariance})
	if !ok {
		return math.Inf(-1)
	}
	for i := range p.alpha {
		p.alpha[i] -= p.mean
	}
	alpha := blas64.Vector{N: n, Inc: 1, Data: p.alpha}
	blas64.Trsv(blas.Trans, p.factor, alpha)
	likelihood := -blas64.Dot(alpha, alpha) / 2
	blas64.Trsv(blas.NoTrans, p.factor, alpha)
	for i := range n {
		likelihood -= math.Log(p.factor.Data[i*n+i])
	}
	return likelihood
}

// plausibility is the log of the parameters' prior density, up to a constant. It keeps a few runs from being overfitted.
func (p *process) plausibility() (sum float64) {
	for i, v := range p.params {
		width := 0.7
		if i < len(p.space.features) {
			width = 2.5
		}
		z := (v - p.usual[i]) / width
		sum -= z * z / 2
	}
	return sum
}

// tune moves each parameter in turn by a step, where that fits better, for each of
// the steps. It leaves the process solved, and returns the log likelihood.
func (p *process) tune(steps ...float64) float64 {
	best := p.solve() + p.plausibility()
	for _, step := range steps {
		for i, start := range p.params {
			size := step
			if i >= len(p.space.features) {
				size /= 3 // a spread is not squared, and is better known
			}
			chosen := start
			for _, move := range []float64{size, -size} {
				p.params[i] = start + move
				if score := p.solve() + p.plausibility(); score > best {
					best, chosen = score, p.params[i]
					break
				}
			}
			p.params[i] = chosen
		}
	}
	return p.solve()
}

// doubtSlowRuns discounts each value that is far above what all the others predict.
// It may be a stray slow run, or the edge of a cliff: a second run there tells which.
func (p *process) doubtSlowRuns() {
	const surprising = 2.5 // standard deviations
	for i := range p.data {
		p.data[i].doubt = 0
	}
	p.solve()
	inverse, _ := lapack64.Potri(p.factor) // the noise keeps it regular
	for i := range p.data {
		precision := inverse.Data[i*inverse.Stride+i]
		excess := p.alpha[i] / precision
		if excess*math.Sqrt(precision) > surprising {
			p.data[i].doubt = excess * excess / 2
		}
	}
}

// An estimate is a value with its standard deviation.
type estimate struct{ mean, sd float64 }

// below returns the chance that the value is under a limit.
func (e estimate) below(limit float64) float64 {
	return math.Erfc((e.mean-limit)/(e.sd*math.Sqrt2)) / 2
}

// shortfall returns by how much the value is expected to be under a limit, counting nothing where it is over.
func (e estimate) shortfall(limit float64) float64 {
	z := (limit - e.mean) / e.sd
	return (limit-e.mean)*e.below(limit) + e.sd*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
}

// predict estimates the value at every setting, without the noise or the drift.
func (p *process) predict() []estimate {
	const leastVariance = 1e-8
	n, signal := len(p.data), p.variance(signal)
	estimates := make([]estimate, len(p.space.Settings))
	covariance := blas64.Vector{N: n, Inc: 1, Data: make([]float64, n)}
	for setting := range estimates {
		for i, d := range p.data {
			covariance.Data[i] = signal * p.likeness(setting, d.setting)
		}
		mean := p.mean + blas64.Dot(covariance, blas64.Vector{N: n, Inc: 1, Data: p.alpha})
		blas64.Trsv(blas.Trans, p.factor, covariance)
		estimates[setting] = estimate{mean, math.Sqrt(max(signal-blas64.Dot(covariance, covariance), leastVariance))}
	}
	return estimates
}
