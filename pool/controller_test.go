package pool

import (
	"math"
	"math/rand/v2"
	"testing"
)

// steer feeds a controller 10 s of laps from a curve of throughput, and returns
// its mean limit and its share of the best throughput over the second half.
func steer(start int, noise float64, seed uint64, rate func(limit, seconds float64) float64) (limit, share float64) {
	c, rng := newController(1, 1024, start), rand.New(rand.NewPCG(seed, 1))
	var done, span float64
	for now := 0.0; now < 10; {
		n := float64(c.limit)
		l := lap{tasks: max(n, math.Ceil(0.002*rate(n, now)))}
		l.seconds = l.tasks / rate(n, now) * max(0.05, 1+noise*rng.NormFloat64()/math.Sqrt(l.tasks))
		l.blocked, l.busy = l.seconds, n*l.seconds
		if c.observe(l); now >= 5 {
			limit, done, span = limit+n*l.seconds, done+l.tasks, span+l.seconds
		}
		now += l.seconds
	}
	best := 0.0
	for n := range 1024 {
		best = max(best, rate(float64(n+1), 10))
	}
	return limit / span, done / span / best
}

func TestController(t *testing.T) {
	for _, c := range []struct {
		name             string
		start            int
		rate             func(n, seconds float64) float64
		low, high, share float64
	}{
		{"128 busy cores", 4, func(n, _ float64) float64 { return 200 * min(n, 128) }, 110, 200, 0.93},
		{"a small service", 4, func(n, _ float64) float64 { return 200 * min(n, 4) }, 3.5, 8, 0.9},
		{"a large service, from 2 cores", 2, func(n, _ float64) float64 { return 200 * min(n, 600) }, 500, 900, 0.9},
		{"an overloaded service, from far above", 128, func(n, _ float64) float64 { return 200 * min(n, 20*20*20/n/n) }, 14, 26, 0.82},
		{"no gain from any worker", 16, func(_, _ float64) float64 { return 500 }, 1, 4, 0.95},
		{"a dip before the climb", 4, func(n, _ float64) float64 { return 200 * max(min(n, 4)-min(n, 8)/10, min(n, 64)/2.5) }, 50, 110, 0.9},
		{"a service that grows later", 2, func(n, s float64) float64 { return 200 * min(n, 10+30*math.Floor(min(s/3, 1))) }, 34, 62, 0.9},
	} {
		for seed := range uint64(10) {
			if limit, share := steer(c.start, 0.4, seed, c.rate); limit < c.low || limit > c.high || share < c.share {
				t.Errorf("%s, seed %d: a mean limit of %.1f, and %.2f of the best", c.name, seed, limit, share)
			}
		}
	}
}

func TestOneLuckyLapDoesNotCollapseTheLimit(t *testing.T) {
	lucky := true
	limit, share := steer(2, 0.1, 1, func(n, seconds float64) float64 {
		if lucky && seconds > 5 {
			lucky = false
			return 1e6
		}
		return 200 * min(n, 32)
	})
	if limit < 28 || share < 0.9 {
		t.Errorf("a mean limit of %.1f, and %.2f of the best", limit, share)
	}
}

func TestOpening(t *testing.T) {
	for _, c := range []struct {
		name                 string
		threads, start, want int
		working              func(limit int) int
	}{
		{"computing on 96 cores", 96, 4, 96, func(limit int) int { return limit }},
		{"waiting on 128 cores", 128, 4, 4, func(int) int { return 0 }},
		{"waiting, in a process with other work", 128, 4, 16, func(int) int { return 10 }},
		{"computing on 2 cores", 2, 2, 2, func(limit int) int { return limit }},
		{"waiting on 1 core", 1, 1, 4, func(int) int { return 0 }},
	} {
		limit := c.start
		for range 10 {
			limit = opening(limit, c.threads, c.working(limit))
		}
		if limit != c.want {
			t.Errorf("%s: got %d, want %d", c.name, limit, c.want)
		}
	}
}
