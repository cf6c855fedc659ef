package goruntime

import (
	"cmp"
	"slices"
)

// A model turns the emulated runs of one machine into speedups over one core.
type model struct {
	*Structure
	asHost bool // the machine is this one, and not the forecast's
	one    Emulation
	pauses float64 // seconds an operation for which the collector was seen to stop every core

	// These multiply the costs of the collector's cycle and of a cache line's move. They are 1 but in an experiment.
	cycles, moves float64
}

// newModel returns nil if the structure lacks a run on one core or on so many.
// In the real runs, the collector stopped the world for the given share of one core's time.
func newModel(s *Structure, cores int, asHost bool, pauses float64) *model {
	m := &model{Structure: s, asHost: asHost, cycles: 1, moves: 1}
	broken := func(e Emulation) bool { return !(e.Cores > 0 && e.Elapsed > 0 && e.Work > 0) }
	if slices.ContainsFunc(s.Runs, broken) || len(m.runs(1)) == 0 || len(m.runs(cores)) == 0 {
		return nil
	}
	m.one = m.runs(1)[0]
	m.pauses = pauses * m.onOne()
	return m
}

// runs returns those on so many cores, with exactly the given candidates taken out.
func (m *model) runs(cores int, without ...int) []Emulation {
	return slices.DeleteFunc(slices.Clone(m.Runs), func(e Emulation) bool {
		return e.Cores != cores || e.AsHost != m.asHost || !slices.Equal(e.Without, without)
	})
}

// onOne returns the seconds that an operation takes on one core.
func (m *model) onOne() float64 { return max(m.one.Elapsed, m.one.Work+m.one.Background) }

// workGrowth returns how much more work an operation seemed to be on so many cores than
// on one. It leaves out what the emulator's own work may have added.
func (m *model) workGrowth(cores int) float64 {
	least := slices.MinFunc(m.runs(cores), func(a, b Emulation) int { return cmp.Compare(a.Work, b.Work) })
	if least.Work < m.one.Work {
		return min(1, least.Work/max(m.one.Work-m.one.Doubt, least.Work))
	}
	return max(1, (least.Work-least.Doubt)/m.one.Work)
}

// realGrowth returns what of that the program really does, as when it sizes its work by GOMAXPROCS. A smaller
// change is the host's speed from run to run, or many goroutines sharing one real core's caches.
func (m *model) realGrowth(cores int) float64 {
	// A shared host's speed can halve between runs, and less work would promise more than the cores can give.
	const clearlyMore, clearlyLess = 1.75, 0.4
	if growth := m.workGrowth(cores); growth > clearlyMore || growth < clearlyLess {
		return growth
	}
	return 1
}

// atOnesPace returns the factor by which a run's CPU times are brought to the speed of the run on one core.
func (m *model) atOnesPace(cores int, work float64) float64 {
	return m.one.Work * m.realGrowth(cores) / work
}

// seconds returns the time of an operation in a run. The collector's own work is spread over so many cores.
func (m *model) seconds(e Emulation, collectors int) float64 {
	if e.Cores == 1 {
		return m.onOne()
	}
	pace := m.atOnesPace(e.Cores, e.Work)
	onCPU := min(1, e.Busy()) // the share of the time that follows the core's speed; the rest is waits
	elapsed := e.Elapsed * (1 - onCPU + onCPU*pace)
	allWork := pace * (e.Work/float64(e.Cores) + e.Background/float64(collectors))
	return queued(max(elapsed, allWork), m.lineTime(e.Cores), e.Cores) + m.cycleTime(e)
}

func (m *model) speedupOf(e Emulation) float64 { return m.onOne() / m.seconds(e, e.Cores) }

// speedups returns that of each run on so many cores, but for those with slow wakes.
func (m *model) speedups(cores int, without ...int) (all []float64) {
	for _, e := range m.runs(cores, without...) {
		if !e.SlowWakes {
			all = append(all, m.speedupOf(e))
		}
	}
	return all
}

// speedup returns the best of any run on so many cores, since noise only takes away, or zero if there is none.
func (m *model) speedup(cores int, without ...int) (best float64) {
	for _, e := range m.runs(cores, without...) {
		best = max(best, m.speedupOf(e))
	}
	return best
}

// worstCase returns the share of the speedup on all cores that is left if waking
// is slow, the jitter is real, the collector keeps to its quarter of the cores, or the work really grows.
func (m *model) worstCase() float64 {
	const hostNoise = 1.15 // in the speed of a core from run to run
	best := m.speedup(m.Cores)
	worst := best * min(1, hostNoise*m.realGrowth(m.Cores)/m.workGrowth(m.Cores))
	for _, e := range m.runs(m.Cores) {
		e.Elapsed += e.Jitter
		worst = min(worst, m.onOne()/m.seconds(e, max(1, e.Cores/4)))
	}
	return worst / best
}

// sizes returns the numbers of cores that were emulated, from the smallest.
func (m *model) sizes() (sizes []int) {
	for _, e := range m.Runs {
		if len(m.runs(e.Cores)) > 0 {
			sizes = append(sizes, e.Cores)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}
