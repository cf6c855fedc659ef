package lab

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Conclude adds to r the claims, costs and findings of whichever records are the lab's.
func Conclude(r *result.Result, records []*study.Record) {
	var names []string
	for _, rec := range records {
		if rec.Source == source && !slices.Contains(names, rec.Group) {
			names = append(names, rec.Group)
		}
	}
	for _, name := range names {
		own := slices.DeleteFunc(slices.Clone(records), func(rec *study.Record) bool { return rec.Group != name })
		e, machine := named(name), own[0].Machine
		f := &findings{
			Experiment: result.Experiment{Name: name, Question: e.Question},
			studies:    own, cpus: machine.Parallelism(),
		}
		for _, c := range e.claimsOn(machine) {
			answer := c.answer(name, own)
			r.Claims = append(r.Claims, answer)
			f.Advice = append(f.Advice, c.advice(answer)...)
		}
		if e.find != nil {
			e.find(f)
		}
		r.Experiments = append(r.Experiments, f.Experiment)
		r.Costs = append(r.Costs, f.costs...)
	}
}

// Broken returns an experiment whose set-up failed.
func Broken(name string, err error) result.Experiment {
	return result.Experiment{Name: name, Question: named(name).Question, Error: err.Error()}
}

// named returns an experiment. One that only another release knows has no claims or findings.
func named(name string) *Experiment {
	if i := slices.IndexFunc(Experiments, func(e *Experiment) bool { return e.Name == name }); i >= 0 {
		return Experiments[i]
	}
	return &Experiment{Name: name}
}

func (e *Experiment) claimsOn(m study.Machine) []claim {
	if e.claims == nil {
		return nil
	}
	return e.claims(m.Parallelism())
}

// ShareYardstick makes the costs of a whole report multiples of one figure. Each
// experiment has its own reading of a goroutine switch, and the ladder's is the one shown.
func ShareYardstick(costs []result.Cost) {
	i := slices.IndexFunc(costs, func(c result.Cost) bool { return c.Name == yardstick && c.Value > 0 })
	if i < 0 {
		return
	}
	for j := range costs {
		if costs[j].Multiple > 0 {
			costs[j].Multiple = costs[j].Value / costs[i].Value
		}
	}
}

// Whole reports whether a report holds most of the lab, and so is too long to show with all its tables.
func Whole(experiments []result.Experiment) bool { return 2*len(experiments) > len(Experiments) }
