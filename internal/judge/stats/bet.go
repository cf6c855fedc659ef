package stats

import "math"

// stakes are the fractions of its wealth that each of a Bet's gamblers risks in a round.
var stakes = [3]float64{0.3, 0.6, 0.9}

// A Bet gathers evidence against the hypothesis that a game is at best fair.
// If it is, Ville's inequality says that the wealth ever reaches 1/α with a
// chance of at most α, so a Bet may be inspected after every round.
type Bet [len(stakes)]float64

// NewBet returns a bet with a wealth of 1.
func NewBet() Bet { return Bet{1, 1, 1} }

// Play settles one round. The outcome runs from -1, a loss, to 1, a win.
func (b *Bet) Play(outcome float64) {
	for i, x := range stakes {
		b[i] *= 1 + x*outcome
	}
}

// Wealth returns the evidence so far.
func (b *Bet) Wealth() float64 { return (b[0] + b[1] + b[2]) / 3 }

// winsNeeded returns how many of n rounds a Bet must win outright to reach the
// wealth 1/alpha, or n+1 if it cannot.
func winsNeeded(n int, alpha float64) int {
	return firstTrue(n+1, func(wins int) bool { return wealthAfter(wins, n-wins) >= 1/alpha })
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
	return min(1, 2/wealthAfter(max(below, above), min(below, above)))
}

// MoreOften reports whether wins are shown to be likelier than losses, with an error of at most alpha.
func MoreOften(wins, losses int, alpha float64) bool {
	return wins > losses && binomialCDF(losses, wins+losses) <= alpha
}

// RunningMoreOften is like MoreOften, but stays valid when sampling goes on until it reports true.
func RunningMoreOften(wins, losses int, alpha float64) bool {
	return wealthAfter(wins, losses) >= 1/alpha
}

// wealthAfter returns a Bet's wealth after so many outright wins and losses.
func wealthAfter(wins, losses int) float64 {
	var b Bet
	for i, x := range stakes {
		b[i] = math.Exp(float64(wins)*math.Log1p(x) + float64(losses)*math.Log1p(-x))
	}
	return b.Wealth()
}
