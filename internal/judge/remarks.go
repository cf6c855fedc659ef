package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// remarks returns what stands out along line, which runs through the sweet spot on axis a.
func (v *view) remarks(a *result.Axis, line []int, d Decision, res *result.Study) []result.Remark {
	var remarks []result.Remark
	if r := v.endOfCurve(a, line, d, res); r != nil {
		remarks = append(remarks, r)
	}
	if r := v.thrifty(a, line, d); r != nil {
		remarks = append(remarks, r)
	}
	return remarks
}

// endOfCurve says what happens at the largest value, or returns nil.
func (v *view) endOfCurve(a *result.Axis, line []int, d Decision, res *result.Study) result.Remark {
	last := line[len(line)-1]
	edge := study.Choice{Axis: a.Name, Value: v.Points[last].Setting.Get(a.Name)}
	size, before := v.amount(last, a.Name), v.amount(line[len(line)-2], a.Name)
	cpus := v.Machine.Usable()
	threads := study.LimitsThreads(a.Name)
	rising := a.Shape == result.Rising
	falling := a.Shape == result.Peak || a.Shape == result.Worse
	// Workers beyond the CPUs that still gain are waiting, and are not held back by those.
	levelledByCPUs := a.Shape == result.Plateau || rising && (threads || size <= cpus)
	switch {
	case a.Counts && levelledByCPUs && v.fillsCPUs(line, res):
		return result.CappedByCPUs{CPUs: cpus}
	case rising && threads && cpus > 0 && size >= cpus:
		return result.GainsAtLastCPU{CPUs: cpus}
	case rising && edge.Value == a.Values[len(a.Values)-1] && size > before && v.fits(last):
		return result.StillGaining{At: edge}
	case falling && len(v.tuned(res.Axes)) == 1 && v.ratio(last, d.Choice) > 1: // a limit on memory can leave a slower choice
		ci := v.interval(last, d.Choice, v.Rule.Confidence)
		sure := res.Points[last].Status == result.Retired || ci != nil && ci[0] > 1
		return result.MoreHarms{At: edge, Slower: v.ratio(last, d.Choice), Sure: sure}
	case a.Shape == result.Erratic:
		return result.UpAndDown{Axis: a.Name}
	}
	return nil
}

// fillsCPUs reports whether the end of a line keeps the machine busy, and to good purpose.
func (v *view) fillsCPUs(line []int, res *result.Study) bool {
	const (
		full   = 0.85 // of the CPUs; start-up and the tail keep even perfect scaling below 1
		useful = 0.7  // of the ideal speedup; below it, something other than the CPUs is the cap
	)
	first, last := line[0], line[len(line)-1]
	cpus, busy := v.Machine.Usable(), res.Points[last].BusyCores
	if cpus == 0 || busy == nil || *busy < full*cpus {
		return false
	}
	busyAtFirst := 1.0
	if b := res.Points[first].BusyCores; b != nil {
		busyAtFirst = max(1, *b)
	}
	return v.ratio(first, last) >= useful*cpus/busyAtFirst
}

// thrifty names the smallest setting that comes close with half the workers or fewer, or returns nil.
func (v *view) thrifty(a *result.Axis, line []int, d Decision) result.Remark {
	const closeEnough = 0.8 // of the best speed
	if !a.Counts {
		return nil
	}
	chosen := v.amount(d.Choice, a.Name)
	for _, i := range line {
		size := v.amount(i, a.Name)
		if i >= d.Choice || size <= 0 || 2*size > chosen || !v.eligible(i) {
			continue
		}
		if speed := v.ratio(d.Fastest, i); speed >= closeEnough {
			return result.Thrifty{Setting: v.name(i), Axis: a.Name, Speed: speed, Workers: size / chosen}
		}
	}
	return nil
}

// meanDiffers names the setting that the means would prefer to the choice, or returns nil.
// That matters to whoever runs it many times, since a total follows the mean.
func (v *view) meanDiffers(choice int) result.Remark {
	// Any machine gives the odd slow run, so it takes two, or one that is very slow.
	const slow, verySlow = 1.25, 3 // times the median
	costs := v.costs(choice)
	median := stats.Quantile(costs, 0.5)
	usual, _ := slices.BinarySearch(costs, slow*median)
	if slowRuns := len(costs) - usual; slowRuns < 2 && costs[len(costs)-1] < verySlow*median {
		return nil
	}
	better, most := -1, 1+v.Rule.Tolerance
	for _, i := range v.field() {
		ratio := stat.Mean(costs, nil) / stat.Mean(v.costs(i), nil)
		// The means of a few runs are rough, so the gain must be twice its standard error.
		if ratio > most && len(v.costs(i)) >= medianSamples && math.Log(ratio) > 2*relativeError(v.costs(i)) {
			better, most = i, ratio
		}
	}
	if better < 0 {
		return nil
	}
	return result.MeanDiffers{Better: v.name(better), Ratio: most, SlowRuns: len(costs) - usual, Runs: len(costs)}
}

// relativeError returns the standard error of the values' mean, as a fraction of it.
func relativeError(values []float64) float64 {
	mean, sd := stat.MeanStdDev(values, nil)
	return stat.StdErr(sd, float64(len(values))) / mean
}
