// Package lab puts rules of thumb about Go concurrency to the test. An
// experiment lays out studies, which are measured like a user's own, and its
// claims are judged from their samples alone. Each has a file of its own.
package lab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/measure"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// source marks the records of the lab's own studies.
const source study.Source = "lab"

// An Experiment asks one question.
type Experiment struct {
	Name, Question string

	designs func(*setup) []design
	claims  func(cpus int) []claim // optional
	// find adds the experiment's own tables, costs and advice. It is optional.
	find func(*findings)
}

// Experiments lists the whole lab, in the order in which it runs.
var Experiments = []*Experiment{
	matrix, sum, sort, search, pingpong, buffer, hash, counter, write, serve, ladder, latency, spawn, pool,
}

// Select returns the named experiments, or all if none is named.
func Select(names []string) ([]*Experiment, error) {
	var chosen []*Experiment
	var known []string
	for _, e := range Experiments {
		known = append(known, e.Name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			if near := slices.IndexFunc(known, func(k string) bool { return english.Resembles(name, k) }); near >= 0 {
				return nil, fmt.Errorf("there is no experiment %q; did you mean %s?", name, known[near])
			}
			return nil, fmt.Errorf("there is no experiment %q; choose from %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(chosen, Experiments[i]) {
			chosen = append(chosen, Experiments[i])
		}
	}
	if chosen == nil {
		return Experiments, nil
	}
	return chosen, nil
}

// A design lays out one study.
type design struct {
	name    string // after the experiment's, if it has several
	kind    study.Kind
	by      study.Setting
	axes    []study.Axis
	unit    string  // of a Costs study; empty for seconds
	seconds float64 // the default budget
	notes   []string

	// prepare, if set, makes what the runs need, and returns a note that describes it.
	prepare func(context.Context) (string, error)
	request func(study.Setting) child.Request

	profile    time.Duration // of a CPU profile; zero for the default
	everywhere []observe.Kind
}

// leastRounds is the fewest rounds that can decide a claim at 95% confidence.
const leastRounds = 7

// fullBudget is how many times longer a study may take at its full size.
const fullBudget = 8

func (d design) budget(full bool) time.Duration {
	if full {
		d.seconds *= fullBudget
	}
	return time.Duration(d.seconds * float64(time.Second))
}

// profileTime returns the length of a CPU profile. All of a study's extra runs take about three times that.
func (d design) profileTime(full bool) time.Duration {
	switch {
	case d.kind == study.Costs:
		return 0
	case full:
		return 2 * time.Second
	}
	return max(d.profile, 400*time.Millisecond)
}

// Longest returns about how long the experiments take if none is decided early.
func Longest(experiments []*Experiment, opts Options) (total time.Duration) {
	for _, e := range experiments {
		for _, d := range e.designs(newSetup(opts)) {
			total += d.budget(opts.Full) + 3*d.profileTime(opts.Full)
		}
	}
	return total
}

// Jobs does the experiment's set-up, and returns its studies ready to be measured.
func (e *Experiment) Jobs(ctx context.Context, opts Options, launcher *proc.Launcher) ([]measure.Job, error) {
	s := newSetup(opts)
	var jobs []measure.Job
	for _, d := range e.designs(s) {
		st := study.NewRecord(study.Plan{
			Name: strings.TrimSuffix(e.Name+"/"+d.name, "/"), Group: e.Name, Source: source, Kind: d.kind, By: d.by,
			Machine: opts.Machine, Objective: study.Time, Rule: opts.Rule,
		}.WithAxes(d.axes...))
		st.Notes = d.notes
		if d.unit != "" {
			st.Objective.Unit = d.unit
		}
		if d.prepare != nil {
			note, err := d.prepare(ctx)
			if err != nil {
				return nil, err
			}
			st.Notes = append(st.Notes, note)
		}
		jobs = append(jobs, measure.Job{
			Study: st, Target: &childTarget{launcher, d}, Everywhere: d.everywhere, Profile: d.profileTime(opts.Full),
			Plan: sweep.Plan{Budget: d.budget(opts.Full), Least: leastRounds, Hold: e.hold},
		})
	}
	return jobs, s.err
}

// hold keeps the settings of an open claim running, and a cost until its interval is tight.
func (e *Experiment) hold(st *study.Record, needs []bool) {
	for i := range st.Points {
		if st.Kind == study.Costs && !precise(st.Values(&st.Points[i]), st.Rule) {
			needs[i] = true
		}
	}
	if e.claims == nil {
		return
	}
	for _, c := range e.claims(st.Machine.Parallelism()) {
		for _, i := range c.open(st) {
			needs[i] = true
		}
	}
}

// Conclude adds to r the claims, costs and findings of whichever studies are the lab's.
func Conclude(r *result.Report, studies []*study.Record) {
	var names []string
	for _, st := range studies {
		if st.Source == source && !slices.Contains(names, st.Group) {
			names = append(names, st.Group)
		}
	}
	for _, name := range names {
		f := &findings{Experiment: result.Experiment{Name: name}}
		f.studies = slices.DeleteFunc(slices.Clone(studies), func(st *study.Record) bool { return st.Group != name })
		f.cpus = f.studies[0].Machine.Parallelism()
		if i := slices.IndexFunc(Experiments, func(e *Experiment) bool { return e.Name == name }); i >= 0 {
			e := Experiments[i]
			if f.Question = e.Question; e.find != nil {
				e.find(f)
			}
			if e.claims != nil {
				for _, c := range e.claims(f.cpus) {
					r.Claims = append(r.Claims, c.judge(name, f.studies))
				}
			}
		}
		r.Experiments, r.Costs = append(r.Experiments, f.Experiment), append(r.Costs, f.costs...)
	}
	// Each experiment has its own reading of the yardstick. Where they share a table, they share the ladder's.
	if i := slices.IndexFunc(r.Costs, func(c result.Cost) bool { return c.Name == yardstick && c.Value > 0 }); i >= 0 {
		for j := range r.Costs {
			if c := &r.Costs[j]; c.Multiple > 0 {
				c.Multiple = c.Value / r.Costs[i].Value
			}
		}
	}
}

// count formats a size for a note.
func count(n int) string {
	if n >= 1e6 && n%1e6 == 0 {
		return fmt.Sprintf("%d million", n/1e6)
	}
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
