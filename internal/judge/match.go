package judge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Match joins the studies of two files into Versus studies, by name. It also
// says what has no counterpart, and fails if nothing has one.
func Match(before, after []*study.Record) ([]*study.Record, []study.Warning, error) {
	var joined []*study.Record
	var warnings []study.Warning
	var alone []string
	warn := func(code, message string) {
		if w := (study.Warning{Code: code, Message: message}); !slices.Contains(warnings, w) {
			warnings = append(warnings, w)
		}
	}
	// What went wrong in reading either file bears on the whole comparison.
	for i, side := range [][]*study.Record{before, after} {
		for _, st := range side {
			for _, w := range st.Warnings {
				if slices.Contains([]string{study.RunFailed, "nameless", "no-metric", "skipped-lines", "torn-journal"}, w.Code) {
					warn(w.Code, fmt.Sprintf("In the %s file: %s", study.RevisionAxis().Values[i], w.Message))
				}
			}
		}
	}
	unused := slices.Clone(before)
	for _, b := range after {
		named := func(a *study.Record) bool { return a.Name == b.Name && a.By.Equal(b.By) }
		i := slices.IndexFunc(unused, func(a *study.Record) bool { return named(a) && a.Machine.CPU == b.Machine.CPU })
		if i < 0 && !slices.ContainsFunc(after, func(c *study.Record) bool { return c != b && named(c) }) {
			i = slices.IndexFunc(unused, named)
		}
		// A table is named after its file and a sweep after its command, so a lone study needs no name.
		if i < 0 && len(before) == 1 && len(after) == 1 {
			i = 0
			warn("names-differ", fmt.Sprintf("Each file has one study, so %q is compared with %q.", before[0].Name, b.Name))
		}
		if i < 0 {
			alone = append(alone, study.Title(b.Name, b.By)+" (in the new file)")
			continue
		}
		a := unused[i]
		unused = slices.Delete(unused, i, i+1)
		if a.Objective != b.Objective {
			return nil, nil, fmt.Errorf("%s is in %s on one side and %s on the other; choose one with -metric", b.Name, a.Objective.Unit, b.Objective.Unit)
		}
		if a.Machine.CPU != b.Machine.CPU && a.Machine.CPU != "" && b.Machine.CPU != "" {
			warn("machines-differ", fmt.Sprintf("The old results are from %s and the new from %s, so a change may be "+
				"the machine's. Measure both on one machine.", a.Machine.CPU, b.Machine.CPU))
		}
		st := join(a, b)
		paired := map[int]bool{}
		for _, p := range Pairs(st) {
			paired[p.Old], paired[p.New] = true, true
		}
		for i, p := range st.Points {
			if !paired[i] {
				alone = append(alone, fmt.Sprintf("%s at %s (in the %s file)", st.Name, p.Setting.Without(study.Revision), p.Setting.Get(study.Revision)))
			}
		}
		if len(paired) > 0 {
			joined = append(joined, st)
		}
	}
	for _, a := range unused {
		alone = append(alone, study.Title(a.Name, a.By)+" (in the old file)")
	}
	if len(joined) == 0 {
		return nil, nil, errors.New("the files have no setting in common: they hold " + english.List(alone) +
			"; compare results of the same benchmarks, at the same settings")
	}
	if len(alone) > 0 {
		warn("unmatched", "Measured on one side only, and so not compared: "+english.List(alone)+".")
	}
	warn("unpaired", "Old and new were measured at different times, so drift in the machine's speed can pass for a "+
		"change. sweetspot bench -base interleaves them, which cancels it.")
	return joined, warnings, nil
}

// join returns the Versus study of two studies of one workload.
func join(before, after *study.Record) *study.Record {
	st := *after
	st.Kind, st.Paired, st.Source, st.Stopped, st.Evidence = study.Versus, false, study.File, study.Imported, nil
	st.Points, st.Axes, st.OldMachine = nil, nil, &before.Machine
	for _, side := range []*study.Record{before, after} {
		for _, a := range side.Axes {
			i := slices.IndexFunc(st.Axes, func(b study.Axis) bool { return b.Name == a.Name })
			if i < 0 {
				i, st.Axes = len(st.Axes), append(st.Axes, study.Axis{Name: a.Name})
			}
			for _, value := range a.Values {
				if !slices.Contains(st.Axes[i].Values, value) {
					st.Axes[i].Values = append(st.Axes[i].Values, value)
				}
			}
		}
		revision := study.New
		if side == before {
			revision = study.Old
		}
		for _, p := range side.Points {
			p.Setting, p.Rounds = p.Setting.With(study.Revision, revision), nil
			st.Points = append(st.Points, p)
		}
	}
	st.Axes = append(st.Axes, study.RevisionAxis())
	return &st
}
