package stats

import (
	"math"
	"sync"

	moremath "github.com/aclements/go-moremath/stats"

	"gonum.org/v1/gonum/mathext"
)

// The functions here compare two unpaired samples of positive values by the
// Mann-Whitney statistic. They take sorted values, and assume that these are
// independent and that the two distributions differ only in scale.

// Below reports whether a is below factor×b at the one-sided level alpha. Ties count against.
func Below(a, b []float64, factor, alpha float64) bool {
	return pairsAbove(a, b, factor) <= criticalU(len(a), len(b), alpha)
}

// RatioBound returns the one-sided upper bound on a/b at level alpha, or +Inf
// if there are too few values.
func RatioBound(a, b []float64, alpha float64) float64 {
	u := criticalU(len(a), len(b), alpha)
	if u < 0 {
		return math.Inf(1)
	}
	lo, hi := a[0]/b[len(b)-1], a[len(a)-1]/b[0]
	for hi > lo*(1+1e-5) {
		mid := math.Sqrt(lo) * math.Sqrt(hi)
		if !(lo < mid && mid < hi) {
			break
		}
		if pairsAbove(a, b, mid) <= u {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}

// RatioInterval returns a confidence interval for a/b, or nil if there are too few values.
func RatioInterval(a, b []float64, confidence float64) *Interval {
	alpha := (1 - confidence) / 2
	hi := RatioBound(a, b, alpha)
	if math.IsInf(hi, 1) {
		return nil
	}
	return &Interval{1 / RatioBound(b, a, alpha), hi}
}

// pairsAbove counts the pairs in which a's value is at least factor times b's.
func pairsAbove(a, b []float64, factor float64) int {
	pairs, j := 0, 0
	for _, x := range a {
		for j < len(b) && factor*b[j] <= x {
			j++
		}
		pairs += j
	}
	return pairs
}

// criticalU returns the largest count of pairs that is significant at level
// alpha with samples of m and n values, or -1 if none is.
func criticalU(m, n int, alpha float64) int {
	m, n = min(m, n), max(m, n)
	if m*n > exactPairs || m > 25 {
		// The normal tail is heavier than the exact one, so this errs on the safe side.
		mean := float64(m) * float64(n) / 2
		sd := math.Sqrt(mean * float64(m+n+1) / 6)
		return max(-1, int(math.Floor(mean+sd*mathext.NormalQuantile(alpha)-0.5)))
	}
	key := uTest{m, n, alpha}
	if u, known := criticalUs.Load(key); known {
		return u.(int)
	}
	distribution := moremath.UDist{N1: m, N2: n}
	u := firstTrue(m*n+1, func(u int) bool { return distribution.CDF(float64(u)) > alpha }) - 1
	criticalUs.Store(key, u)
	return u
}

// exactPairs is the most pairs for which the statistic's distribution is computed exactly.
const exactPairs = 1000

type uTest struct {
	m, n  int
	alpha float64
}

// criticalUs remembers the exact values, since a large file asks for the same few by the thousand.
var criticalUs sync.Map
