package stats

import "math"

// betFractions are those of the three test martingales that an EProcess averages.
var betFractions = [3]float64{0.3, 0.6, 0.9}

// An EProcess gathers evidence against the hypothesis that outcomes are at best zero on average.
// If they are, Ville's inequality says that its value ever reaches 1/α with a
// chance of at most α, so it may be inspected after every round.
type EProcess [len(betFractions)]float64

// NewEProcess returns one with a value of 1.
func NewEProcess() EProcess { return EProcess{1, 1, 1} }

// Observe adds one round. The outcome runs from -1, a loss, to 1, a win.
func (e *EProcess) Observe(outcome float64) {
	for i, fraction := range betFractions {
		e[i] *= 1 + fraction*outcome
	}
}

// Value returns the evidence so far: an e-value.
func (e *EProcess) Value() float64 { return (e[0] + e[1] + e[2]) / 3 }

// winsNeeded returns how many of n rounds an EProcess must win outright to reach the
// value 1/alpha, or n+1 if it cannot.
func winsNeeded(n int, alpha float64) int {
	return firstTrue(n+1, func(wins int) bool { return eValue(wins, n-wins) >= 1/alpha })
}

// UpperBound returns a value that the median exceeds with a chance of at most
// alpha, however often it is recomputed as values arrive. It is +Inf if there
// are too few values.
func UpperBound(values []float64, alpha float64) float64 {
	w := winsNeeded(len(values), alpha)
	if w > len(values) {
		return math.Inf(1)
	}
	return Sorted(values)[w-1]
}

// RunningInterval is like MedianInterval, but stays valid when sampling goes on
// until the interval says something. That makes it wider: 95% takes seven values.
func RunningInterval(values []float64, confidence float64) *Interval {
	n := len(values)
	w := winsNeeded(n, (1-confidence)/2)
	if w > n {
		return nil
	}
	sorted := Sorted(values)
	return &Interval{sorted[n-w], sorted[w-1]}
}

// RunningP returns a two-sided p-value for ratios whose median is 1, which stays
// valid although sampling stopped when it looked small. It agrees with RunningInterval.
func RunningP(ratios []float64) float64 {
	below, above := 0, 0
	for _, r := range ratios {
		if r < 1 {
			below++
		} else if r > 1 {
			above++
		}
	}
	return min(1, 2/eValue(max(below, above), min(below, above)))
}

// MoreOften reports whether wins are shown to be likelier than losses, with an error of at most alpha.
func MoreOften(wins, losses int, alpha float64) bool {
	return wins > losses && binomialCDF(losses, wins+losses) <= alpha
}

// RunningMoreOften is like MoreOften, but stays valid when sampling goes on until it reports true.
func RunningMoreOften(wins, losses int, alpha float64) bool {
	return eValue(wins, losses) >= 1/alpha
}

// eValue returns the value of an EProcess after so many outright wins and losses.
func eValue(wins, losses int) float64 {
	var e EProcess
	for i, fraction := range betFractions {
		e[i] = math.Exp(float64(wins)*math.Log1p(fraction) + float64(losses)*math.Log1p(-fraction))
	}
	return e.Value()
}
