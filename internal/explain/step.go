// package explain says what stops a workload from going faster. It is a pure
// function of a study's samples and evidence, and goes by signals, never by the
// names in the user's code. A wrong cause is worse than none, so a rule speaks
// only when its signal is strong.
package explain

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Step is where more concurrency stopped paying. From and To are positions among a study's points.
type Step struct {
	Axis     result.Axis
	From, To int
	line     []int // all the points along the axis
}

// FindStep returns the step to explain, on the most cores measured. There is
// none for a study from a file, or one with no axis of amounts.
func FindStep(st *study.Record, res *result.Study) (Step, bool) {
	if st.Source == study.File || res.Verdict == nil || res.Verdict.SweetSpot == nil {
		return Step{}, false
	}
	axis, ok := concurrencyAxis(res)
	if !ok {
		return Step{}, false
	}
	through := -1
	threads := func(i int) []float64 {
		cores, _ := quantity.Number(st.Points[i].Setting.Get(study.Cores))
		procs, _ := quantity.Number(st.Points[i].Setting.Get(study.Procs))
		return []float64{cores, procs}
	}
	for i := range st.Points {
		if res.Points[i].Speedup == 0 {
			continue
		}
		if through < 0 {
			through = i
		}
		if more := slices.Compare(threads(i), threads(through)); more > 0 || more == 0 && res.Points[i].Speedup > res.Points[through].Speedup {
			through = i
		}
	}
	line := slices.DeleteFunc(st.Line(axis.Name, through), func(i int) bool {
		return res.Points[i].Speedup == 0 || st.Points[i].Setting.Get(axis.Name) == study.Sequential
	})
	if len(line) < 2 {
		return Step{}, false
	}
	best := 0.0
	for _, i := range line {
		best = max(best, res.Points[i].Speedup)
	}
	knee := slices.IndexFunc(line, func(i int) bool { return res.Points[i].Speedup*(1+st.Rule.Tolerance) >= best })
	knee = min(knee, len(line)-2)
	// Once every core is busy, a further step shows nothing. If the step that
	// filled them made each operation dearer, the trouble lies there.
	for at := knee; at > 0 && busy(&res.Points[line[at]]) >= full*st.Machine.Usable(); at-- {
		if res.Points[line[at]].CPUPerOp > costlier*res.Points[line[at-1]].CPUPerOp {
			knee = at - 1
		}
	}
	return Step{axis, line[knee], line[knee+1], line}, true
}

// concurrencyAxis prefers the program's own count of workers, then threads, then any amount.
// An axis that is only a guess does not outrank threads.
func concurrencyAxis(res *result.Study) (result.Axis, bool) {
	axes, guessed := res.Axes, slices.ContainsFunc(res.Warnings, func(w study.Warning) bool { return w.Code == study.AxisGuessed })
	rank := func(a result.Axis) int {
		switch {
		case a.Name == study.Procs || a.Name == study.Cores:
			return 2
		case a.Counts && guessed:
			return 1
		case a.Counts:
			return 3
		case a.Kind() != study.Word && len(axes) == 1 && a.Name != "GOGC":
			return 1
		}
		return 0
	}
	if len(axes) == 0 {
		return result.Axis{}, false
	}
	best := slices.MaxFunc(axes, func(a, b result.Axis) int { return rank(a) - rank(b) })
	return best, rank(best) > 0
}

// busy returns a point's busy cores, or NaN, with which every comparison is false.
func busy(p *result.Point) float64 {
	if p.BusyCores == nil {
		return math.NaN()
	}
	return *p.BusyCores
}

// room returns how many cores a setting could keep busy, by the machine and its thread limits.
func room(st *study.Record, s study.Setting) float64 {
	cores := st.Machine.Usable()
	for _, axis := range []string{study.Cores, study.Procs} {
		if n, ok := quantity.Number(slices.Concat(s, st.By).Get(axis)); ok {
			cores = min(cores, n)
		}
	}
	return cores
}
