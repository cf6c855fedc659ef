package race

import (
	"math"

	"github.com/sweetspot/sweetspot/internal/stats"
)

// Proving that of every slow setting would take most of a sweep's time.
// So one that trails by far in every run is retired: it counts as out, and runs
// only now and then. The best setting trails in at most half of its runs, even
// if it has two modes, so the chance that it does in n is at most 2⁻ⁿ. That is
// held to half the allowed error. The last looks come late, for a slow start.

// trailingRounds is the fewest rounds after which a setting rests.
const trailingRounds = 3

// Looks returns how many runs, timed or not, make a retirement final: six at 95%.
func Looks(confidence float64) int { return int(math.Ceil(math.Log2(2 / (1 - confidence)))) }

// trails reports whether setting i has been far behind the incumbent in every run.
func (r *Race) trails(i int) bool {
	always := math.Log1p(max(0.15, 3*r.tolerance))
	typically := math.Log1p(max(0.25, 5*r.tolerance))
	c := &r.settings[i]
	if len(c.gaps) < trailingRounds || c.gap <= typically {
		return false
	}
	// Its best run is set against the incumbent's usual one.
	best := c.sorted[0]
	for _, cost := range c.untimed {
		best = min(best, cost)
	}
	behind := best - stats.Quantile(r.settings[r.incumbent].sorted, 0.5)
	// It may have a faster mode, if its best run has made up half the way.
	// It may be warming up, if it has made up a quarter since its first two.
	twoModes := stats.Quantile(c.sorted, 0.5)-best > behind
	gaining := min(c.history[0], c.history[1])-c.history[len(c.history)-1] > behind/3
	if twoModes || gaining {
		return false
	}
	// One close round is forgiven if it was the incumbent that stumbled.
	return c.gaps[0] > always || c.gaps[1] > always && behind > always
}

// Retired reports whether setting i is treated as out because it trails by so much.
func (r *Race) Retired(i int) bool { return r.settings[i].retired }

// Provisional reports whether setting i is retired on too few runs for the race's confidence.
func (r *Race) Provisional(i int) bool {
	c := &r.settings[i]
	return c.retired && len(c.sorted)+len(c.untimed) < r.looks
}

// Due reports whether retired setting i is due another look in the next round.
// It gets one each time that the race has doubled in length.
func (r *Race) Due(i int) bool {
	c := &r.settings[i]
	return c.retired && r.rounds+1 >= 2*c.latest
}
