package stats

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func noisy(rng *rand.Rand, n int, scale float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = scale * math.Exp(0.2*rng.NormFloat64())
	}
	return values
}

func TestMedianIntervalMatchesTheBinomialTable(t *testing.T) {
	for n, want := range map[int]*Interval{5: nil, 6: {1, 6}, 10: {2, 9}, 20: {6, 15}, 100: {40, 61}} {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(n - i)
		}
		if got := MedianInterval(values, 0.95); !reflect.DeepEqual(got, want) {
			t.Errorf("%d values: got %v, want %v", n, got, want)
		}
		if values[0] != float64(n) {
			t.Error("the argument was sorted in place")
		}
	}
}

// An ordinary interval, looked at after every value, misses far more often than it says.
func TestRunningIntervalSurvivesPeeking(t *testing.T) {
	const trials = 400
	missed := func(interval func([]float64, float64) *Interval) (n int) {
		rng := rand.New(rand.NewPCG(1, 1))
		for range trials {
			values := noisy(rng, 100, 1)
			for i := range values {
				if ci := interval(values[:i+1], 0.95); ci != nil && (ci[0] > 1 || ci[1] < 1) {
					n++
					break
				}
			}
		}
		return n
	}
	if running, plain := missed(RunningInterval), missed(MedianInterval); running > trials/20 || plain <= trials/10 {
		t.Errorf("of %d, the running interval missed %d and the plain one %d", trials, running, plain)
	}
}

func TestRatioIntervalCovers(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{5, 10, 60} { // exact, and by the normal approximation
		covered := 0
		for range 1000 {
			if ci := RatioInterval(Sorted(noisy(rng, n, 3)), Sorted(noisy(rng, n, 2)), 0.95); ci[0] <= 1.5 && 1.5 <= ci[1] {
				covered++
			}
		}
		if covered < 935 || covered > 985 {
			t.Errorf("%d values a side: covered %d of 1000", n, covered)
		}
	}
	if ci := RatioInterval([]float64{1, 2}, []float64{3, 4}, 0.95); ci != nil {
		t.Errorf("two values a side gave %v", ci)
	}
}

func TestThePValueAllowsForStoppingWhenItIsSmall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alarms := 0
	for range 1000 {
		var ratios []float64
		for len(ratios) < 200 && RunningP(ratios) > 0.05 {
			ratios = append(ratios, math.Exp(rng.NormFloat64()))
		}
		if RunningP(ratios) <= 0.05 {
			alarms++
		}
	}
	if seven := RunningP(slices.Repeat([]float64{2}, 7)); alarms > 50 || seven > 0.05 {
		t.Errorf("%d false alarms in 1000, and p = %v for seven wins", alarms, seven)
	}
}
