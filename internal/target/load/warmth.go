package load

import (
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// warmth remembers how long each setting of the server has taken to reach its speed.
type warmth map[string][]time.Duration

// firstWarmUp is for how long a server's first start is watched. One that is slow for longer needs -warm.
const firstWarmUp = 2750 * time.Millisecond

func serverKey(s study.Setting) string { return s.Without(study.Clients).Without(study.Rate).Key() }

func (w warmth) learn(s study.Setting, settled time.Duration) {
	w[serverKey(s)] = append(w[serverKey(s)], settled)
}

// needed goes by the upper median, which one start on a slow machine does not move.
func (w warmth) needed(s study.Setting) time.Duration {
	seen := slices.Sorted(slices.Values(w[serverKey(s)]))
	if len(seen) == 0 {
		return firstWarmUp
	}
	return seen[len(seen)/2]
}
