package measure

import (
	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Conclude turns studies into a report, whether they were measured now or read from files.
func Conclude(studies []*study.Record, gates judge.Gates) *result.Report {
	r := result.New()
	add := func(st *study.Record, revision string) {
		res := judge.Study(st)
		if res.Revision = revision; revision != study.Old {
			res.Limit = explain.Limit(st, &res)
		}
		r.Add(res, st.Machine)
	}
	var versus, gated []*study.Record
	for _, st := range studies {
		revision := ""
		if st.Kind == study.Versus {
			versus = append(versus, st)
			add(st.Slice(study.Revision, study.Old), study.Old)
			st, revision = st.Slice(study.Revision, study.New), study.New
		}
		if add(st, revision); st.Kind == study.Sweep {
			gated = append(gated, st)
		}
	}
	if len(versus) > 0 {
		r.Changes, r.Comparison = judge.Compare(versus)
	}
	r.Gates = gates.Judge(gated, r.Changes)
	return r
}
