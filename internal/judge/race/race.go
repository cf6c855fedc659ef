// Package race is the stopping rule. From samples taken in rounds it says
// which settings must run again, and when the sweet spot is known. It is a
// pure function of the samples: it runs nothing and reads no clock.
//
// A setting is good once there is evidence, against every rival, that it is
// within the tolerance t. It is out once there is evidence that some rival
// beats it by more than t/2. The race is decided when a setting is good and
// all smaller ones are out. Each of the k settings can mislead in one way
// only, so each test is held to 1/k of the allowed error.
//
// The guarantee assumes that the log ratio of two settings within a round is
// spread symmetrically about its true value. A setting that trails by far
// is retired without that evidence; retire.go says what that adds to the error.
package race

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// softness scales the band around a threshold within which a round counts as
// part of a win, in units of the pair's own noise. Half settles near-ties sooner
// than signs alone do, while a wild round still counts as no more than one loss.
const softness = 0.5

// A Race is the evidence about a study's settings after some number of rounds.
type Race struct {
	tolerance float64
	alpha     float64 // the error allowed to each setting's test
	looks     int     // the runs that make a retirement final
	settings  []candidate
	excluded  []bool // for each, whether it failed, was given up, or breaks a requirement
	rounds    int
	ranked    int // rounds that the settings' gaps cover

	incumbent int // the setting with the best median, or -1
}

// A candidate is one setting in the race.
type candidate struct {
	costs   []float64 // log cost in each round; NaN if it did not run
	history []float64 // those of its own runs, in the order taken
	sorted  []float64
	against []comparison // against each rival
	out     bool
	retired bool
	latest  int       // the latest round that it ran in
	untimed []float64 // log costs in the runs that only warmed it up
	gaps    []float64 // log ratios to the incumbent, sorted
	gap     float64   // their median; NaN with no shared round
}

// A comparison is the evidence about one setting against one rival.
type comparison struct {
	within, behind eProcess
	cleared        bool // it is shown to be within the tolerance
}

func newComparison() comparison { return comparison{within: newEProcess(), behind: newEProcess()} }

// Update returns the race that a study's samples amount to, among the settings that
// are admitted and have not failed. It plays only the rounds that r has not, and r may be nil.
// If the field has changed, what the settings proved about each other is void, and all is replayed.
func (r *Race) Update(st *study.Record, admitted func(point int) bool) *Race {
	excluded := make([]bool, len(st.Points))
	for i := range excluded {
		excluded[i] = st.Points[i].Failure != nil || st.Points[i].Abandoned() || !admitted(i)
	}
	if r == nil || !slices.Equal(r.excluded, excluded) {
		r = newRace(&st.Plan, excluded)
	}
	r.advance(st)
	return r
}

func newRace(plan *study.Plan, excluded []bool) *Race {
	rule, k := plan.Rule, len(excluded)
	r := &Race{
		tolerance: rule.Tolerance,
		alpha:     (1 - rule.Confidence) / float64(max(k, 1)),
		looks:     Looks(rule.Confidence),
		settings:  make([]candidate, k),
		excluded:  excluded,
	}
	for i := range r.settings {
		r.settings[i].against = slices.Repeat([]comparison{newComparison()}, k)
	}
	return r
}

func (r *Race) advance(st *study.Record) {
	for last := st.LastRound(); r.rounds < last; {
		r.rounds++
		var ran []int
		for i := range r.settings {
			c, p := &r.settings[i], &st.Points[i]
			cost := math.NaN()
			if n := len(c.sorted); !r.excluded[i] && n < len(p.Rounds) && p.Rounds[n] == r.rounds {
				cost = math.Log(st.Objective.Cost(p.Column(st.Objective.Unit)[n]))
				ran = append(ran, i)
				c.latest = r.rounds
			}
			c.costs = append(c.costs, cost)
		}
		r.play(ran)
		for _, i := range ran {
			if r.settings[i].warmingUp() {
				r.forget(i)
			}
		}
	}
	for i := range r.settings {
		c := &r.settings[i]
		for _, value := range st.Points[i].Untimed[len(c.untimed):] {
			c.untimed = append(c.untimed, math.Log(st.Objective.Cost(value)))
		}
	}
	r.rank()
}

// play adds the latest round to the evidence, among the settings that ran in it.
func (r *Race) play(ran []int) {
	// The noise comes from earlier rounds only, as the guarantee needs.
	variance := make([]float64, len(ran))
	for a, i := range ran {
		variance[a] = r.settings[i].variance()
	}
	full, half := math.Log1p(r.tolerance), math.Log1p(r.tolerance/2)
	for a, i := range ran {
		c := &r.settings[i]
		cost := c.costs[r.rounds-1]
		for b, j := range ran {
			d := &c.against[j]
			if i == j || d.cleared && c.out {
				continue
			}
			ratio := cost - r.settings[j].costs[r.rounds-1]
			// The steadier of the two bounds the band. A wide one would discount the wins of a setting
			// with two modes, and count its losses in full.
			band := softness * math.Sqrt(min(variance[a]+variance[b], 4*min(variance[a], variance[b])))
			if !d.cleared {
				d.within.observe(outcome(full-ratio, band))
				d.cleared = d.within.value() >= 1/r.alpha
			}
			if !c.out {
				d.behind.observe(outcome(ratio-half, band))
			}
		}
		c.out = c.out || r.meanBehind(i) >= 1/r.alpha
		c.history, c.sorted = append(c.history, cost), insert(c.sorted, cost)
	}
}

// warmingUp reports whether a setting has been getting faster since its first
// run, and still is: its latest runs beat those just before, and its first by far.
func (c *candidate) warmingUp() bool {
	const (
		window  = 3  // runs, whose median ignores one wild one
		settled = 30 // runs, after which a start is taken to be over
		gain    = 0.05
	)
	if n := len(c.sorted); n < 2*window || n > settled {
		return false
	}
	costs := c.history
	earlier, latest := costs[len(costs)-2*window:len(costs)-window], costs[len(costs)-window:]
	before, now := stats.Median(earlier), stats.Median(latest)
	return now < slices.Min(earlier) && before-now > gain && costs[0]-now > 4*gain
}

// forget drops the evidence about setting i, which was of a speed that it has left behind.
func (r *Race) forget(i int) {
	r.settings[i].out = false
	for j := range r.settings {
		r.settings[i].against[j], r.settings[j].against[i] = newComparison(), newComparison()
	}
}

// outcome scores a round that cleared its threshold by lead.
func outcome(lead, band float64) float64 {
	switch {
	case lead > band:
		return 1
	case lead <= -band:
		return -1
	}
	return lead / band
}

// variance estimates the noise of a setting's log cost from its quartiles.
func (c *candidate) variance() float64 {
	if len(c.sorted) < 4 {
		return 0
	}
	sd := (stats.Quantile(c.sorted, 0.75) - stats.Quantile(c.sorted, 0.25)) / stats.NormalIQR
	return sd * sd
}

func (r *Race) meanBehind(i int) float64 {
	sum, rivals := 0.0, 0
	for j := range r.settings {
		if j != i && !r.excluded[j] {
			sum += r.settings[i].against[j].behind.value()
			rivals++
		}
	}
	return sum / float64(max(rivals, 1))
}

// rank finds the incumbent, each setting's gap to it, and which settings are retired.
func (r *Race) rank() {
	incumbent, best := -1, math.Inf(1)
	for i := range r.settings {
		if m := stats.Quantile(r.settings[i].sorted, 0.5); m < best {
			incumbent, best = i, m
		}
	}
	if incumbent != r.incumbent {
		r.incumbent, r.ranked = incumbent, 0
	}
	for i := range r.settings {
		c := &r.settings[i]
		switch {
		case incumbent < 0:
		case r.ranked == 0:
			c.gaps = r.gaps(i, incumbent, 0)
			slices.Sort(c.gaps)
		default:
			for _, gap := range r.gaps(i, incumbent, r.ranked) {
				c.gaps = insert(c.gaps, gap)
			}
		}
		c.gap = stats.Quantile(c.gaps, 0.5)
		c.retired = r.trails(i)
	}
	r.ranked = r.rounds
}

// gaps returns the log ratio of i to j in each round that they shared, after the given one.
func (r *Race) gaps(i, j, after int) []float64 {
	var gaps []float64
	for round := after; round < r.rounds; round++ {
		if gap := r.settings[i].costs[round] - r.settings[j].costs[round]; !math.IsNaN(gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func insert(sorted []float64, v float64) []float64 {
	at, _ := slices.BinarySearch(sorted, v)
	return slices.Insert(sorted, at, v)
}
