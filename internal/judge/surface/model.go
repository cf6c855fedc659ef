package surface

import (
	"cmp"
	"math"
	"slices"
)

// A Trial is what the runs of one setting showed.
type Trial struct {
	Setting int
	Runs    []Run
	Failed  int // runs

	// Overshoot is by what fraction of its limit it breaks a requirement. It is negative if it keeps them all.
	Overshoot float64
	Dropped   bool // it is not to be tried again
}

// A Run is a log cost, or the least that it can have been, with the run's place in the search.
type Run struct {
	Cost   float64
	Number int
}

func (t Trial) fits() bool { return len(t.Runs) > 0 && !t.Dropped && t.Overshoot < 0 }

// A Model estimates each setting's cost, and its chance of working within the requirements.
type Model struct {
	space         *Space
	costs, breach *process
	tunedAt       int // runs

	// From the latest update.
	trials  map[int]Trial
	runs    int
	cost    []estimate // nil until a run has given one
	chances []float64
}

// NewModel returns a model that knows nothing yet.
func NewModel(s *Space) *Model {
	return &Model{space: s, costs: newProcess(s, 0.3, 0.03, 0.02), breach: newProcess(s, 0.5, 0.05, 0.001)}
}

// squash flattens the log costs that are far above the least. How bad a bad setting is would otherwise dominate the fit.
func squash(aboveLeast float64) float64 {
	const knee = 0.15
	return knee * math.Log1p(aboveLeast/knee)
}

// Update fits the model to all the trials so far.
func (m *Model) Update(trials []Trial) {
	const sure = 0.5 // the overshoot that stands for a failure, and beyond which more makes no difference
	m.trials, m.runs = map[int]Trial{}, 0
	m.costs.data, m.breach.data = runData(trials), nil
	allFit := true
	for _, t := range trials {
		m.trials[t.Setting] = t
		m.runs += len(t.Runs) + t.Failed
		breach := max(-sure, min(t.Overshoot, sure))
		if len(t.Runs) == 0 || t.Dropped {
			breach = sure
		}
		m.breach.data = append(m.breach.data, datum{setting: t.Setting, value: breach})
		allFit = allFit && breach < 0
	}
	steps := m.tuningSteps()
	m.chances = slices.Repeat([]float64{1}, len(m.space.Settings))
	if !allFit {
		m.breach.tune(steps...)
		for i, e := range m.breach.predict() {
			m.chances[i] = e.below(0)
		}
	}
	if len(m.costs.data) == 0 {
		return
	}
	least := slices.MinFunc(m.costs.data, func(a, b datum) int { return cmp.Compare(a.value, b.value) }).value
	for i, d := range m.costs.data {
		m.costs.data[i].value = squash(d.value - least)
	}
	m.costs.doubtSlowRuns()
	m.costs.tune(steps...)
	m.cost = m.costs.predict()
}

func runData(trials []Trial) (data []datum) {
	for _, t := range trials {
		for _, r := range t.Runs {
			data = append(data, datum{setting: t.Setting, when: float64(r.Number), value: r.Cost})
		}
	}
	return data
}

// fromAfar are the steps that tune a process from its usual parameters.
var fromAfar = []float64{2, 2, 1, 1, 0.5}

// tuningSteps spares the time of tuning until there are a tenth more runs.
func (m *Model) tuningSteps() []float64 {
	before := m.tunedAt
	if 10*m.runs < 11*before {
		return nil
	}
	m.tunedAt = m.runs
	if m.runs > 2*before {
		return fromAfar
	}
	return []float64{1}
}

// Best returns the setting that is estimated to cost least, of those that have been seen to fit, or -1.
func (m *Model) Best() int {
	if ranked := m.ranked(); len(ranked) > 0 {
		return ranked[0]
	}
	return -1
}

// ranked returns the settings that have been seen to fit, from the least estimated cost.
func (m *Model) ranked() (settings []int) {
	for i := range m.space.Settings {
		if m.trials[i].fits() {
			settings = append(settings, i)
		}
	}
	slices.SortStableFunc(settings, func(i, j int) int { return cmp.Compare(m.cost[i].mean, m.cost[j].mean) })
	return settings
}

// chance returns that of another run of setting i being of use.
func (m *Model) chance(i int) float64 {
	const strayFailure = 0.1
	switch t, tried := m.trials[i]; {
	case !tried:
		return m.chances[i] * m.chances[i] // the edge of a failing region always looks promising
	case t.Dropped:
		return 0
	case len(t.Runs) == 0:
		return strayFailure
	case t.fits():
		return 1
	}
	return m.chances[i] / float64(len(m.trials[i].Runs))
}

// Farthest returns the allowed setting that lies farthest from all that were tried, or -1 if all were.
func (m *Model) Farthest(allowed []int) int {
	weights := slices.Repeat([]float64{1}, m.space.Dimensions())
	untried := slices.DeleteFunc(slices.Clone(allowed), func(i int) bool { _, tried := m.trials[i]; return tried })
	return highest(untried, func(i int) float64 {
		nearest := math.Inf(1)
		for j := range m.trials {
			nearest = min(nearest, m.space.distance(i, j, weights))
		}
		return nearest * m.chances[i]
	})
}

// Promising returns the allowed setting at which a run is expected to improve most on the best, or -1.
func (m *Model) Promising(allowed []int) int {
	best := m.Best()
	if best < 0 {
		return m.Farthest(allowed)
	}
	return highest(allowed, func(i int) float64 {
		return m.cost[i].shortfall(m.cost[best].mean) * m.chance(i) / float64(1+len(m.trials[i].Runs))
	})
}

// Beside returns the most promising untried setting next to one of the best, or -1.
// A smooth model underrates the brink of a cliff, which is often where the best lies.
func (m *Model) Beside(allowed []int) int {
	const leaders, humility = 3, 0.05 // the latter is added to the model's doubt
	top := m.ranked()
	top = top[:min(len(top), leaders)]
	near := slices.DeleteFunc(slices.Clone(allowed), func(i int) bool {
		_, tried := m.trials[i]
		return tried || !slices.ContainsFunc(top, func(j int) bool { return m.space.adjacent(i, j) })
	})
	return highest(near, func(i int) float64 {
		hope := estimate{m.cost[i].mean, m.cost[i].sd + humility}
		return hope.shortfall(m.cost[top[0]].mean) * m.chances[i]
	})
}

// Smaller returns the smallest allowed setting that may well be as good as the best, and needs a run to tell, or -1.
func (m *Model) Smaller(allowed []int, tolerance float64) int {
	const mayWell, enoughRuns = 0.35, 2
	best := m.Best()
	for _, i := range allowed {
		if i >= best {
			break
		}
		likely := m.cost[i].below(m.cost[best].mean+math.Log1p(tolerance/2)) * m.chance(i)
		if likely > mayWell && len(m.trials[i].Runs) < enoughRuns {
			return i
		}
	}
	return -1
}

// Finalists returns up to n settings that have been seen to fit: the best, the
// smallest that seems as good, and then those with the best chance of beating them.
func (m *Model) Finalists(n int, tolerance float64) []int {
	ranked := m.ranked()
	if len(ranked) == 0 {
		return nil
	}
	best, least := ranked[0], m.cost[ranked[0]].mean
	asGood := func(i int) bool { return m.cost[i].mean <= least+math.Log1p(tolerance/2) }
	smallest := best
	for _, i := range ranked {
		if asGood(i) {
			smallest = min(smallest, i)
		}
	}
	promise := func(i int) float64 { return m.cost[i].shortfall(least) }
	slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(promise(j), promise(i)) })
	finalists := slices.Compact([]int{best, smallest})
	for _, i := range ranked {
		hopeless := len(finalists) >= 2 && m.cost[i].mean-2*m.cost[i].sd > least+math.Log1p(tolerance)
		if len(finalists) < n && !hopeless && !slices.Contains(finalists, i) {
			finalists = append(finalists, i)
		}
	}
	return finalists
}
