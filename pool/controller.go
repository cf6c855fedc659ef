package pool

import "math"

// A controller chooses the limit from laps. It is a pure state machine: it reads no clock.
//
// It rests at a home limit, and now and then tries another. A trial is worth its
// log gain in throughput less a price for its log growth in workers, so home
// climbs while workers pay and falls where they do not. The evidence of trials
// adds up in each direction, so noise slows the search but does not steer it,
// and no single lap moves it. Each trial is set against the rate just before,
// so there is no baseline to go stale.
type controller struct {
	least, most int
	limit, home int

	settling bool   // the next lap still holds tasks from another limit
	window   window // at the limit
	atHome   lap
	rest     float64 // seconds to stay at home before the next trial
	noise    noise
	planner
}

const (
	shortestWindow = 0.01 // seconds
	longestTrial   = 0.12
	conviction     = 2.5 // the log-likelihood ratio at which to move
)

func newController(least, most, start int) controller {
	start = min(max(start, least), most)
	return controller{
		least: least, most: most, limit: start, home: start, settling: true,
		noise: newNoise(), planner: newPlanner(),
	}
}

func (c *controller) set(limit int) {
	c.window.reset()
	limit = min(max(limit, c.least), c.most)
	c.limit, c.settling = limit, limit != c.limit
}

// moveTo makes limit the home, with nothing known about it.
func (c *controller) moveTo(limit int) {
	c.set(limit)
	c.home, c.atHome, c.rest = c.limit, lap{}, 0
}

// jump moves to a higher limit, for a reason that laps do not show.
func (c *controller) jump(limit int) {
	c.moveTo(limit)
	c.search(up)
}

func (c *controller) observe(l lap) {
	c.age += l.seconds
	if c.limit != c.home || c.settling {
		c.spend(l, c.atHome)
	}
	// A collapse is plain from one lap, and each further lap of it is dear.
	collapse := c.limit > c.home && math.Log(l.rate()/c.atHome.rate()) < -max(0.5, 4*math.Sqrt(c.noise.variance(l, c.atHome)))
	if collapse {
		c.reject(0)
		return
	}
	if c.settling {
		c.settling = false
		return
	}
	if c.window.add(l); c.window.seconds < shortestWindow || len(c.window.laps) < 2 {
		return
	}
	if c.limit == c.home {
		c.stay()
	} else {
		c.judge()
	}
}

// stay measures home, and starts a trial when the rest is over.
func (c *controller) stay() {
	now := c.window.lap
	change := math.Log(now.rate() / c.atHome.rate())
	changed := c.atHome.tasks > 0 && math.Abs(change) > max(0.3, 4*math.Sqrt(c.noise.variance(now, c.atHome)))
	if changed {
		c.moveTo(c.home)
		c.search(direction(math.Copysign(1, change)))
		return
	}
	precise := math.Sqrt(c.noise.variance(now, now)) < c.step/4 || c.age < 0.1
	if now.seconds < c.rest+c.debt() || !precise && (now.seconds < longestTrial || now.tasks < 16) {
		return
	}
	c.noise.learn(&c.window)
	c.atHome = now
	if !c.follow() {
		c.try(c.next(c.home, c.finest()))
	}
}

// follow handles a producer that cannot fill the pool. The rate is then the
// producer's and says nothing of the limit, which need only leave it room.
func (c *controller) follow() bool {
	w := c.window
	busy, blocked := w.busy/w.seconds, w.blocked/w.seconds
	roomy := int(1.6*busy + 2)
	switch {
	case blocked < 0.3 && busy < 0.85*float64(c.limit):
		c.moveTo(min(max(roomy, c.limit*3/4), 2*c.limit))
	case blocked < 0.01:
		c.moveTo(c.limit)
	default:
		return false
	}
	c.rest = longestTrial / 3
	c.search(up)
	return true
}

func (c *controller) try(limit int) {
	if c.set(limit); c.limit == c.home { // it is at a bound
		c.rejected()
	}
	c.rest = 0
}

// uncertainty is the error of a trial of full length.
func (c *controller) uncertainty() float64 {
	full := lap{tasks: max(16, c.atHome.rate()*longestTrial)}
	return math.Sqrt(c.noise.variance(full, full))
}

// finest is the smallest step, as a log ratio, that a few trials can resolve.
func (c *controller) finest() float64 { return min(max(2.5*c.uncertainty(), 0.08), 0.35) }

// judge ends a trial once its evidence is clear, or its time is up.
func (c *controller) judge() {
	trial := c.window.lap
	growth := math.Log(float64(c.limit) / float64(c.home))
	gain := math.Log(trial.rate() / c.atHome.rate())
	// In noise a faint gain cannot be told from none, so workers must pay more.
	price := min(0.08+4*c.uncertainty(), 0.42)
	variance := c.noise.variance(trial, c.atHome)
	evidence := 2 * (gain - price*growth) * math.Abs(growth) * max(price, 0.25) / variance
	total := c.evidence(growth) + evidence
	needed := conviction
	if !c.searching && (c.scouting || growth < 0) {
		needed *= 1.5 // these are tried again and again, and a mistake is slow to mend
	}
	if total < needed && evidence > -conviction && (trial.seconds < longestTrial || trial.tasks < 16) {
		return
	}
	c.noise.learn(&c.window)
	switch {
	case growth > 0 && trial.blocked < 0.01*trial.seconds && gain > -2*math.Sqrt(variance): // the producer has all the room it needs
		c.moveTo(c.limit)
	case total >= needed:
		c.home, c.atHome = c.limit, trial
		c.accepted(growth, gain)
		c.try(c.next(c.home, c.finest()))
	case c.scouting && gain > math.Log(0.6) && evidence < 0 && c.limit < min(4*c.home, c.most):
		c.set(2 * c.limit) // look beyond a dip
	case c.searching && growth > 0 && c.atHome.tasks < 48 && !c.retried:
		// So few tasks may have made home look better than it is.
		c.rest, c.retried = 2*c.atHome.seconds, true
		c.set(c.home)
	default:
		c.remember(growth, total)
		c.reject(trial.seconds)
	}
}

// reject goes home after a trial of the given length.
func (c *controller) reject(seconds float64) {
	c.rejected()
	if c.set(c.home); !c.searching {
		c.rest = seconds
	}
}
