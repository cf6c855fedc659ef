package pool

import "time"

// A gauge turns single events into laps for the controller. A lap gives each
// worker at least one turn, and never ends within a burst, so workers that finish
// in step with each other cause no error in the rate. Its methods need the engine's lock.
type gauge struct {
	controller

	epoch      time.Time
	began      time.Duration // of this lap, since epoch
	latest     time.Duration // the latest completion near the end of a lap
	turns      int           // of all the workers, in a lap
	ended      int           // tasks, in this lap
	blockedAt  time.Duration
	isBlocked  bool
	blockedFor time.Duration
	admissions int
	company    int // the sum over admissions of the tasks already running
}

// shortestLap keeps the clock and the controller off the path of tiny tasks.
const shortestLap = 2 * time.Millisecond

func (g *gauge) adaptive() bool { return g.least < g.most }

// restart begins a lap after a time in which nothing was measured.
func (g *gauge) restart() {
	g.epoch, g.blockedAt, g.turns = time.Now(), 0, max(g.turns, 1)
	g.begin(0)
}

func (g *gauge) begin(now time.Duration) {
	g.began, g.latest, g.ended, g.blockedFor, g.admissions, g.company = now, now, 0, 0, 0, 0
}

// block and unblock bracket the time in which some submitter is waiting.
func (g *gauge) block() {
	if g.adaptive() {
		g.blockedAt, g.isBlocked = time.Since(g.epoch), true
	}
}

func (g *gauge) unblock() {
	if g.isBlocked {
		g.blockedFor += time.Since(g.epoch) - max(g.blockedAt, g.began)
		g.isBlocked = false
	}
}

func (g *gauge) admit(running int) { g.admissions, g.company = g.admissions+1, g.company+running }

// complete counts a task that left the given number running.
func (g *gauge) complete(running int) {
	if !g.adaptive() {
		return
	}
	if running >= g.limit { // the pool is still shrinking to its limit
		g.begin(time.Since(g.epoch))
		return
	}
	full := g.turns * g.limit
	if g.ended++; g.ended < full-1 {
		return
	}
	now := time.Since(g.epoch)
	took, gap := now-g.began, now-g.latest
	g.latest = now
	if inBurst := gap < took/time.Duration(2*g.ended); g.ended < full || inBurst && g.ended < 2*full {
		return
	}
	if took < shortestLap/2 {
		g.turns *= 2
		return
	}
	if g.isBlocked {
		g.blockedFor += now - max(g.blockedAt, g.began)
	}
	g.observe(lap{
		tasks: float64(g.ended), seconds: took.Seconds(), blocked: g.blockedFor.Seconds(),
		busy: took.Seconds() * (1 + float64(g.company)/float64(max(g.admissions, 1))),
	})
	g.turns = max(1, int(time.Duration(g.turns)*shortestLap/took))
	g.begin(now)
}
