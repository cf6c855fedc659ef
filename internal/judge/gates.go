package judge

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// judgeGates returns the outcome of each gate that is set. In a comparison, the sweeps are the new side.
func judgeGates(
	g study.Gates, sweeps []*study.Record, changes []result.Change, missing []result.GateCase,
) []result.Gate {
	var gates []result.Gate
	if g.FailSlower != nil {
		t := tally{}
		for _, c := range changes {
			change := result.GateCase{Study: c.Study, Setting: c.Setting, Ratio: c.Ratio, Beyond: c.Ratio > 1+*g.FailSlower}
			t.add(slowerThan(c, *g.FailSlower), change)
		}
		// What was not measured may have become any amount slower.
		t[result.Undecided] = append(t[result.Undecided], missing...)
		gates = append(gates, t.gate(result.FailSlower, *g.FailSlower))
	}
	if g.MinSpeedup > 0 {
		t := tally{}
		for _, rec := range sweeps {
			a := speedupGate{g.MinSpeedup, len(sweeps)}.answer(newView(rec))
			t.add(a.outcome, result.GateCase{Study: rec.Title(), Ratio: a.best, Beyond: a.best < g.MinSpeedup})
		}
		gates = append(gates, t.gate(result.MinSpeedup, g.MinSpeedup))
	}
	if g.FailMissing {
		gate := result.Gate{Name: result.FailMissing, Outcome: result.Holds, Cases: missing}
		if len(missing) > 0 {
			gate.Outcome = result.Fails
		}
		gates = append(gates, gate)
	}
	return gates
}

// missing returns the studies and settings that the old side of a comparison measured, and the new did not.
func missing(records []*study.Record) []result.GateCase {
	var cases []result.GateCase
	for _, rec := range records {
		for _, w := range rec.Warnings {
			gone, _ := w.(study.NotInNew)
			for _, name := range gone.Names {
				cases = append(cases, result.GateCase{Study: name})
			}
		}
		if rec.Kind != study.Versus {
			continue
		}
		v, compared := newView(rec), map[int]bool{}
		for _, p := range pairs(rec) {
			compared[p.Old] = v.measured(p)
		}
		for i, p := range rec.Points {
			if p.Setting.Get(study.Revision) == study.Old && p.OK() && !compared[i] {
				cases = append(cases, result.GateCase{Study: rec.Title(), Setting: v.name(i).Without(study.Revision)})
			}
		}
	}
	return cases
}

// A tally lists what a gate judged, by outcome.
type tally map[result.Outcome][]result.GateCase

func (t tally) add(o result.Outcome, c result.GateCase) { t[o] = append(t[o], c) }

// gate takes the worst outcome of any case.
func (t tally) gate(name string, limit float64) result.Gate {
	g := result.Gate{Name: name, Limit: limit, Outcome: result.Undecided, Cases: t[result.Undecided]}
	checked := func(c result.GateCase) bool { return c.Ratio > 0 }
	beyond := slices.DeleteFunc(slices.Clone(g.Cases), func(c result.GateCase) bool { return !c.Beyond })
	switch {
	case len(t[result.Fails]) > 0:
		g.Outcome, g.Cases = result.Fails, t[result.Fails]
	case len(beyond) > 0:
		g.Blocks, g.Cases = true, beyond
	case len(t[result.Holds]) == 0:
		g.Blocks = !slices.ContainsFunc(g.Cases, checked)
	case len(g.Cases) == 0:
		g.Outcome, g.Cases = result.Holds, t[result.Holds]
	}
	return g
}

// BlockedUndecided reports whether one of a record's gates is undecided, with an estimate beyond its limit.
// Chance can do that to unchanged code, so it is worth more samples than any other open question.
func BlockedUndecided(rec *study.Record, scope Scope) bool {
	v, gates := newView(rec), rec.Gates
	if rec.Kind == study.Versus && gates.FailSlower != nil {
		q := changeQuestion{gates.FailSlower, scope.Changes}
		for _, p := range slices.DeleteFunc(pairs(rec), func(p pair) bool { return !v.measured(p) }) {
			if c := q.answer(v, p); !q.settles(c) && c.Ratio > 1+*gates.FailSlower {
				return true
			}
		}
	}
	if gates.MinSpeedup == 0 {
		return false
	}
	a := speedupGate{gates.MinSpeedup, scope.Studies}.answer(newView(rec.Current()))
	return a.open != nil && a.best < gates.MinSpeedup
}

// slowerThan fails a change only if its whole interval is beyond the limit.
func slowerThan(c result.Change, limit float64) result.Outcome {
	switch {
	case c.RatioCI != nil && c.RatioCI[0] > 1+limit:
		return result.Fails
	case c.RatioCI != nil && c.RatioCI[1] <= 1+limit:
		return result.Holds
	}
	return result.Undecided
}

// A speedupGate asks whether any setting has a speedup. A speedup of zero asks nothing.
type speedupGate struct {
	speedup float64
	studies int // that the gate is put to
}

type speedupAnswer struct {
	outcome result.Outcome
	best    float64 // the largest speedup measured; zero if there is none to believe
	open    []int   // the points whose samples would settle it
}

func (g speedupGate) Needs(rec *study.Record, needs []bool) {
	if g.speedup == 0 {
		return
	}
	for _, i := range g.answer(newView(rec)).open {
		needs[i] = true
	}
}

func (g speedupGate) answer(v *view) speedupAnswer {
	base := v.Baseline()
	if base < 0 || len(v.Points) < 2 || v.biased() {
		return speedupAnswer{result.Undecided, 0, nil}
	}
	confidence := corrected(v.Rule.Confidence, g.studies*(len(v.Points)-1))
	best, fastest := 1.0, base
	reached := g.speedup <= 1
	var possible []int // not yet shown to fall short
	for i := range v.Points {
		p := &v.Points[i]
		if i == base || p.Failure != nil || !v.fits(i) {
			continue
		}
		var ci *result.Interval
		if p.OK() {
			ci = v.decisive(base, i, confidence)
			if speedup := v.ratio(base, i); speedup > best {
				best, fastest = speedup, i
			}
		}
		reached = reached || ci != nil && ci[0] >= g.speedup
		if ci == nil || ci[1] >= g.speedup {
			possible = append(possible, i)
		}
	}
	switch {
	case reached:
		return speedupAnswer{result.Holds, best, nil}
	case len(possible) == 0 && v.Explores: // a setting that was not raced may reach it
		return speedupAnswer{result.Undecided, best, nil}
	case len(possible) == 0:
		return speedupAnswer{result.Fails, best, nil}
	case best >= g.speedup: // it looks set to hold, and one setting is enough to show that
		possible = []int{fastest}
	}
	return speedupAnswer{result.Undecided, best, append(possible, base)}
}

// forecastGate fails a study only if its forecast fell by more than the limit, whatever chance did.
func forecastGate(limit float64, changes []result.ForecastChange) result.Gate {
	t := tally{}
	for _, c := range changes {
		outcome := result.Undecided
		if c.Ratio != nil && c.Ratio[1] < 1-limit {
			outcome = result.Fails
		} else if c.Ratio != nil && c.Ratio[0] >= 1-limit {
			outcome = result.Holds
		}
		lost := c.Old > 0 && c.Estimate == 0 // it may have fallen by any amount
		fell := c.Estimate > 0 && c.Estimate < 1-limit
		t.add(outcome, result.GateCase{Study: c.Study, Ratio: c.Estimate, Beyond: lost || fell})
	}
	return t.gate(result.FailForecast, limit)
}
