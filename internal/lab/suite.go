package lab

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/collect"
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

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
	everywhere []goprofile.Kind
}

// A sweep's table needs the rounds for a median, and a cost those for an interval. Claims see to their own.
const tableRounds, costRounds = 3, 7

// firstPass divides a study's budget. What all leave of theirs goes to the claims that are then still open.
const firstPass = 4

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
			total += d.budget(opts.Full)*19/20 + 3*d.profileTime(opts.Full) // the rest is for the last turn's overrun
		}
	}
	return total
}

// A Suite runs some experiments.
type Suite struct {
	Experiments []*Experiment
	Options     Options
}

// LayOut returns the studies of every experiment, with each experiment as a group.
func (s Suite) LayOut(_ context.Context, w target.Workspace) (layout target.Layout, err error) {
	opts := s.Options
	opts.temp, err = w.Temp()
	if err != nil {
		return layout, err
	}
	if effort := opts.Template.Effort; effort.Budget == 0 && effort.Rounds == 0 {
		layout.Overall = Longest(s.Experiments, opts)
	}
	launcher := &proc.Launcher{Stderr: w.Stderr}
	for _, e := range s.Experiments {
		for _, d := range e.designs(newSetup(opts)) {
			t := &childTarget{launcher: launcher, design: d}
			st := target.Study{Plan: e.plan(d, opts), Target: t, Notes: d.notes}
			if duration := d.profileTime(opts.Full); duration > 0 {
				profiles := &goprofile.Collector{Target: t, Duration: duration, Everywhere: d.everywhere}
				st.Collectors = []collect.Collector{profiles}
			}
			layout.Studies = append(layout.Studies, st)
		}
	}
	return layout, nil
}

func (e *Experiment) plan(d design, opts Options) study.Plan {
	plan := opts.Template.WithAxes(d.axes...)
	plan.Name = strings.TrimSuffix(e.Name+"/"+d.name, "/")
	plan.Group, plan.Source, plan.Kind, plan.By = e.Name, source, d.kind, d.by
	plan.Objective = study.Metric{Unit: cmp.Or(d.unit, study.Time.Unit), Better: study.Lower}
	if plan.Effort.Budget == 0 && plan.Effort.Rounds == 0 {
		plan.Effort.Budget, plan.Effort.LeastRounds = d.budget(opts.Full)/firstPass, tableRounds
		if d.kind == study.Costs {
			plan.Effort.LeastRounds = costRounds
		}
	}
	plan.Effort.Isolated = true // each run is a process that makes its own data
	for _, c := range e.claimsOn(plan.Machine) {
		if c.study == plan.Name {
			plan.Claims = append(plan.Claims, c.question())
		}
	}
	return plan
}
