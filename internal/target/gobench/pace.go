package gobench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Benchtime is how long the timed loop of a sample runs: a time, a count, or if both are zero the default.
type Benchtime struct {
	Duration   time.Duration
	Iterations int
}

// defaultBenchtime is short, because many short rounds resolve more than a few long ones.
const defaultBenchtime = 100 * time.Millisecond

// ParseBenchtime reads "250ms" or "100x", as go test does.
func ParseBenchtime(s string) (b Benchtime, err error) {
	if count, ok := strings.CutSuffix(s, "x"); ok {
		b.Iterations, err = strconv.Atoi(count)
	} else {
		b.Duration, err = time.ParseDuration(s)
	}
	if err != nil || b.Iterations <= 0 && b.Duration <= 0 {
		return b, fmt.Errorf("-benchtime %s: give a time such as 200ms, or a count such as 100x", s)
	}
	return b, nil
}

// A pace is how one setting is run, and how its timed loop is told from its set-up.
//
// Where it can, it fixes the iteration count, so that a run of two iterations
// has the same set-up and can be subtracted. (At one, a b.N benchmark would run
// its set-up once and not twice.) But RunParallel sizes its batches by the runs
// that ramp up to a time, and with a fixed count takes a shared counter on
// almost every iteration. So a fast benchmark that may use it is given a time.
type pace struct {
	iterations int           // zero if it ramps up
	duration   time.Duration // to which it does
	perOp      float64

	setup    study.Usage // of two iterations; zero if operations are too slow to spare a run
	firstTwo float64     // the timed part of that run, which is often slower than later operations
	step     study.Usage // the set-up that each step of a ramp repeats
}

const (
	// slowOp is the time from which one operation makes a sample, in seconds.
	slowOp = 0.25
	// fastOp is the time below which a shared counter, at up to 100 ns, could cost over 1%.
	fastOp = 10e-6
	// longestRamp is the most that a whole ramp takes, over its last step. An earlier one may have just fallen short.
	longestRamp = 2.5
	// mostIterations is the testing package's own limit.
	mostIterations = 1e9
)

func times(n int) string { return strconv.Itoa(n) + "x" }

func (p *pace) benchtime() string {
	if p.iterations == 0 {
		return p.duration.String()
	}
	return times(p.iterations)
}

// calibrate finds a setting's pace, and returns the sample that it took on the way.
func (t *Target) calibrate(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	want := cmp.Or(t.Benchtime.Duration, defaultBenchtime)
	in := invocation{benchtime: (want / 2).String(), timeout: timeout}
	if t.Benchtime.Iterations > 0 {
		in.benchtime = times(t.Benchtime.Iterations)
	}
	m, u, err := t.once(ctx, s, in)
	if err != nil {
		return study.Sample{}, err
	}
	p := &pace{iterations: t.Benchtime.Iterations}
	p.perOp, _ = m.reading(study.Time.Unit)
	if !(p.perOp > 0) {
		p.perOp = u.Elapsed / float64(max(1, m.iterations))
	}
	ramps := p.iterations == 0 && p.perOp < fastOp && t.mayRunParallel()
	if err := t.measureSetup(ctx, s, timeout, p, ramps); err != nil {
		return study.Sample{}, err
	}
	seconds := want.Seconds()
	if t.Benchtime.Duration == 0 {
		seconds = max(seconds, min(1, 2*p.setup.CPU())) // or the set-up's noise would swamp the loop
		// With only a few operations for each thread, cores would idle while the last ones end.
		seconds = max(seconds, min(1, 8*float64(t.Runner.procs(slices.Concat(t.By, s)))*p.perOp))
	}
	switch {
	case ramps:
		p.duration = time.Duration(seconds * float64(time.Second))
	case p.iterations == 0:
		least := 1
		if p.perOp < slowOp {
			least = 4 // so that some are left when two are subtracted
		}
		p.iterations = t.share(max(least, int(min(seconds/p.perOp, mostIterations))))
	}
	if t.paces == nil {
		t.paces = map[string]*pace{}
	}
	t.paces[s.Key()] = p
	return t.sample(m, withoutLoop(u))
}

// mayRunParallel is the same for both sides of a comparison, so that they are run alike.
func (t *Target) mayRunParallel() bool {
	return t.Package.runsParallel || t.Base != nil && t.Base.runsParallel
}

// measureSetup gives p the cost of a run that hardly loops, and if it ramps, of one more step.
func (t *Target) measureSetup(ctx context.Context, s study.Setting, timeout time.Duration, p *pace, ramps bool) error {
	if p.perOp >= slowOp {
		return nil
	}
	// Noise only adds, so the cheaper of two runs is nearer the truth.
	cheaper := func(iterations int) (best measured, least study.Usage, err error) {
		for try := range 2 {
			m, u, err := t.once(ctx, s, invocation{benchtime: times(iterations), timeout: timeout})
			if err != nil {
				return best, least, err
			}
			if try == 0 || u.CPU() < least.CPU() {
				best, least = m, u
			}
		}
		return best, least, nil
	}
	m, two, err := cheaper(2)
	perOp, _ := m.reading(study.Time.Unit)
	p.setup, p.firstTwo = two, 2*perOp
	if err != nil || !ramps {
		return err
	}
	_, one, err := cheaper(1)
	p.step = study.Usage{Elapsed: max(0, two.Elapsed-one.Elapsed), User: max(0, two.CPU()-one.CPU())}
	return err
}

// share returns a count already in use if one is near n. The time for an
// operation can depend on the count, so like settings should have the same.
func (t *Target) share(n int) int {
	for _, used := range t.counts {
		if used < 2*n && n < 2*used {
			return used
		}
	}
	t.counts = append(t.counts, n)
	return n
}

// setupOf returns what a run that ended at n iterations spent outside its loops.
func (p *pace) setupOf(n int) study.Usage {
	u := p.setup
	if p.iterations == 0 {
		// A ramp grows a hundredfold at most, and usually by just that. Its first step is in p.setup.
		steps := max(0, math.Ceil(math.Log10(float64(n))/2)-1)
		u.Elapsed += steps * p.step.Elapsed
		u.User += steps * p.step.User
	}
	return u
}

// withoutLoop returns a process's usage with no reading of its timed loop.
func withoutLoop(u study.Usage) study.Usage {
	u.Wall, u.User, u.System, u.Ops = 0, 0, 0, 0
	return u
}

// loop turns the usage of a process into that of its timed loop, where that can be told apart.
func (p *pace) loop(m measured, whole study.Usage) study.Usage {
	n := cmp.Or(p.iterations, m.iterations)
	setup, u := p.setupOf(n), whole
	u.User, u.System = whole.User-setup.User, whole.System-setup.System
	// The kernel divides CPU time between the two modes only roughly, but their sum is exact.
	cpu := max(0, u.CPU())
	u.System = min(max(0, u.System), cpu)
	u.User = cpu - u.System
	const startingNoise = 0.02 // seconds of CPU time, by which one start of a process can differ from the next
	if cpu > max(startingNoise, setup.CPU()) {
		u.TotalPerOp = cpu / float64(n)
	}

	span := whole.Elapsed - setup.Elapsed
	u.Wall, u.Ops = span, float64(n)
	perOp, timed := m.reading(study.Time.Unit)
	if timed {
		u.Wall = perOp * u.Ops
	}
	if p.iterations == 0 {
		u.TotalPerOp /= longestRamp
		return lastStep(u, span)
	}
	if timed {
		u.Wall -= p.firstTwo
	}
	if setup.Elapsed > 0 {
		u.Ops -= 2
	}
	untimed := span - u.Wall // spent with the timer stopped, or in set-up that grows with b.N
	if u.Ops <= 0 || u.Wall < setup.Elapsed/4 || untimed > 0.3*(u.Wall+setup.Elapsed) {
		return withoutLoop(u)
	}
	return u
}

// lastStep scales the CPU time of a whole ramp, which took span, down to that of its last step.
func lastStep(u study.Usage, span float64) study.Usage {
	const shortest = 0.8
	if span < shortest*u.Wall || span > longestRamp*u.Wall {
		return withoutLoop(u)
	}
	u.User *= u.Wall / span
	u.System *= u.Wall / span
	return u
}
