package lab

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A rung is a probe, with what the report says beside its figure.
type rung struct{ name, quoted, note string }

// yardstick is the rung of which the others are given as multiples. Every study of times has it.
const yardstick = "switch/goroutine"

func cost(name string) study.Setting { return choose("cost", name) }

// probes returns the design that measures rungs in interleaved rounds.
func (s *setup) probes(seconds float64, rungs []rung) design {
	a := study.Axis{Name: "cost"}
	for _, r := range rungs {
		a.Values = append(a.Values, r.name)
	}
	if !slices.Contains(a.Values, yardstick) {
		a.Values = append(a.Values, yardstick)
	}
	return design{
		kind: study.Costs, axes: []study.Axis{a}, seconds: seconds,
		request: func(at study.Setting) child.Request { return s.probe(at.Get(a.Name), 0) },
	}
}

func (s *setup) probe(name string, size int) child.Request {
	return child.Request{Probe: &probe.Request{Name: name, Duration: s.region(), Size: size, Dir: s.temp}}
}

// addRungs adds the costs of a study of probes.
func (f *findings) addRungs(st *study.Record, rungs []rung) {
	for _, r := range rungs {
		if p := st.Find(cost(r.name)); p != nil {
			f.addCost(r, st, p, st.Values(p))
		}
	}
}

// addCost adds a cost that values give, or that p's failure rules out.
func (f *findings) addCost(r rung, st *study.Record, p *study.Point, values []float64) {
	c := result.Cost{Name: r.name, Experiment: f.Name, Unit: st.Objective.Unit, Quoted: r.quoted}
	if quantity.IsTime(c.Unit) {
		c.Unit = "sec"
	}
	switch {
	case p.Failure != nil:
		c.Unavailable = p.Failure.Reason
	case len(values) == 0:
		c.Unavailable = "the run ended before it was measured"
	default:
		fig := figure(values, st.Rule)
		c.Value, c.CI, c.Note = fig.Value, fig.CI, r.note
		if y := f.study(f.Name).Find(cost(yardstick)); c.Unit == "sec" && y != nil && y.OK() {
			c.Multiple = c.Value / stats.Median(st.Values(y))
		}
	}
	f.costs = append(f.costs, c)
}

// A toll is what a task pays for being run in some way: so many times a cost.
type toll struct {
	way, cost string
	times     float64
}

// advise says how long a task must be for each toll to stay under a twentieth of it.
func (f *findings) advise(tolls ...toll) {
	var parts []string
	for _, t := range tolls {
		if i := slices.IndexFunc(f.costs, func(c result.Cost) bool { return c.Name == t.cost && c.Value > 0 }); i >= 0 {
			parts = append(parts, fmt.Sprintf("%s for %s", quantity.Duration(20*t.times*f.costs[i].Value), t.way))
		}
	}
	if parts != nil {
		const advice = "For the overhead to stay under 5% here, a task must take at least "
		f.Advice = append(f.Advice, advice+english.List(parts)+".")
	}
}
