package lab

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// findings collects what an experiment concludes beside its claims. Any of its
// studies may be missing or have no samples, if the lab was interrupted.
type findings struct {
	result.Experiment
	studies []*study.Record
	cpus    int
	costs   []result.Cost
}

// study returns the named study, or an empty one.
func (f *findings) study(name string) *study.Record {
	if i := slices.IndexFunc(f.studies, func(st *study.Record) bool { return st.Name == name }); i >= 0 {
		return f.studies[i]
	}
	return &study.Record{}
}

// table adds a finding, without the rows that have no figure.
func (f *findings) table(t result.Finding) {
	t.Rows = slices.DeleteFunc(t.Rows, func(r result.Row) bool {
		return !slices.ContainsFunc(r.Figures, func(f *result.Figure) bool { return f != nil })
	})
	if len(t.Rows) > 0 {
		f.Findings = append(f.Findings, t)
	}
}

// figure returns the median of values, or nil if there are none.
var figure = judge.Cost{}.Answer

// gain returns the speedup from one setting to another, or nil.
func gain(st *study.Record, from, to study.Setting) *result.Figure {
	a, b := st.Find(from), st.Find(to)
	if a == nil || b == nil || a == b || !a.OK() || !b.OK() {
		return nil
	}
	return figure(st.Ratios(a, b), st.Rule)
}
