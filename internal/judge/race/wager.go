package race

import "github.com/sweetspot/sweetspot/internal/judge/stats"

// A wager gathers evidence as a stats.Bet does, but gives most of its wealth to a
// gambler whose stake follows the rounds so far. Since that stake is set before
// each round, the game stays fair. Eight clear wins settle seven settings.
type wager struct {
	fixed        stats.Bet
	adaptive     float64 // that gambler's wealth
	sum, squares float64 // of the outcomes
}

// adaptiveShare is that gambler's part of the wealth. The fixed stakes do better in a long near-tie.
const adaptiveShare = 0.75

func newWager() wager { return wager{fixed: stats.NewBet(), adaptive: 1} }

// play settles one round. The outcome runs from -1, a loss, to 1, a win.
func (w *wager) play(outcome float64) {
	// The mean outcome over its mean square is about Kelly's stake. It starts as if after
	// six and a half wins in seven, and keeps enough back to survive one wild run.
	const sum, squares, least, most = 6, 7, 0.1, 0.92
	stake := min(max((w.sum+sum)/(w.squares+squares), least), most)
	w.adaptive *= 1 + stake*outcome
	w.sum, w.squares = w.sum+outcome, w.squares+outcome*outcome
	w.fixed.Play(outcome)
}

// wealth returns the evidence so far, had the adaptive gambler been given that share.
func (w *wager) wealth(share float64) float64 { return share*w.adaptive + (1-share)*w.fixed.Wealth() }
