package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// rejudge applies the options to records that were saved with their own axes and objective.
func (f *File) rejudge(opts Options) error {
	if len(opts.Axes) > 0 {
		return errors.New("its axes were fixed when it was measured; leave out -axis")
	}
	name, _ := benchtext.Unit(opts.Metric)
	if name == study.Time.Unit {
		name = study.TimeName
	}
	for _, st := range f.Studies {
		if name == "" || (study.Series{Name: st.Objective.Unit}).AnswersTo(name) {
			st.Objective.Better = cmp.Or(opts.Better, st.Objective.Better)
		} else if err := judgeBy(st, name, opts.Better); err != nil {
			return fmt.Errorf("-metric %s: %w", opts.Metric, err)
		}
	}
	return nil
}

// judgeBy makes the named metric a record's objective.
func judgeBy(st *study.Record, name string, better study.Direction) error {
	var objective study.Series
	for i := range st.Points {
		p := &st.Points[i]
		p.Untimed = nil // they are in the other metric
		if p.N == 0 {
			continue
		}
		var known bool
		objective, known = p.Metric(name)
		switch {
		case name == study.MemoryName && !known:
			return errors.New("memory is one peak for each setting, and no sample; limit it with -max-memory")
		case !known:
			return study.UnknownMetric{Name: name, Known: p.MetricNames()}
		case len(objective.Values) != p.N || !allUsable(objective.Values):
			return fmt.Errorf("%s has no positive %s for every sample; hold it to a limit with -require", st.Name, name)
		case p.Column(objective.Name) == nil:
			p.Series = append(slices.Clip(p.Series), objective)
		}
	}
	if objective.Name == "" {
		return nil // there is no sample to judge
	}
	if own, known := study.DirectionOf(objective.ValueUnit()); known {
		better = cmp.Or(better, own)
	}
	metric, err := study.NewMetric(objective.Name, better)
	if base, _ := quantity.Base(objective.In); quantity.IsTime(base) {
		metric.In = objective.In
	}
	st.Objective = metric
	st.Source, st.Evidence = study.File, nil // the evidence explains the other metric
	return err
}
