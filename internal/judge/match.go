package judge

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Matching is the studies that two files share.
type Matching struct {
	Joined   []*study.Record    // Versus records
	Sides    [][2]*study.Record // the old and the new, from which each was joined
	Warnings []study.Warning    // of what has no counterpart
}

// Match joins the records of two files by name. It fails if nothing has a counterpart.
func Match(before, after []*study.Record) (*Matching, error) {
	m := &matcher{unused: slices.Clone(before)}
	m.carryWarnings(study.Old, before)
	m.carryWarnings(study.New, after)
	for _, current := range after {
		i := m.counterpart(current, after)
		// A table is named after its file and a sweep after its command, so a lone study needs no name.
		if i < 0 && len(before) == 1 && len(after) == 1 {
			i = 0
			m.warn(result.NamesDiffer{Old: before[0].Name, New: current.Name})
		}
		if i < 0 {
			m.lone = append(m.lone, result.Lone{Study: current.Title(), Side: study.New})
			continue
		}
		old := m.unused[i]
		m.unused = slices.Delete(m.unused, i, i+1)
		if err := m.add(old, current); err != nil {
			return nil, err
		}
	}
	var gone study.NotInNew
	for _, old := range m.unused {
		gone.Names = append(gone.Names, old.Title())
		m.lone = append(m.lone, result.Lone{Study: old.Title(), Side: study.Old})
	}
	if len(m.Joined) == 0 {
		return nil, NothingShared{m.lone}
	}
	gone.Names = append(gone.Names, m.disjoint...)
	if len(gone.Names) > 0 {
		first := m.Joined[0]
		first.Warnings = append(slices.Clip(first.Warnings), gone)
	}
	if len(m.lone) > 0 {
		m.warn(result.OneSided{Parts: m.lone})
	}
	m.warn(result.MeasuredApart{})
	return &m.Matching, nil
}

// NothingShared is Match's error for files with no setting in common.
type NothingShared struct{ Parts []result.Lone }

func (NothingShared) Error() string { return "the files have no setting in common" }

type matcher struct {
	Matching
	unused   []*study.Record // of the old file
	lone     []result.Lone
	disjoint []string // old studies whose counterpart has none of their settings
}

func (m *matcher) warn(w study.Warning) { m.Warnings = append(m.Warnings, w) }

// carryWarnings keeps what was lost in reading a file, since that bears on the whole comparison.
func (m *matcher) carryWarnings(side string, records []*study.Record) {
	for _, rec := range records {
		for _, w := range rec.Warnings {
			if w.Code().LosesData() {
				m.warn(result.InFile{Side: side, Warning: w})
			}
		}
	}
}

// counterpart returns the position of the unused old record of the same workload, or -1.
// One from another machine will do, unless the new file has that workload on several.
func (m *matcher) counterpart(current *study.Record, after []*study.Record) int {
	sameName := func(r *study.Record) bool { return r.Name == current.Name && r.By.Equal(current.By) }
	sameMachine := func(r *study.Record) bool { return sameName(r) && r.Machine.CPU == current.Machine.CPU }
	if i := slices.IndexFunc(m.unused, sameMachine); i >= 0 {
		return i
	}
	if slices.ContainsFunc(after, func(r *study.Record) bool { return r != current && sameName(r) }) {
		return -1
	}
	return slices.IndexFunc(m.unused, sameName)
}

// add joins two records of one workload, and notes the settings that only one has.
func (m *matcher) add(old, current *study.Record) error {
	if old.Objective != current.Objective {
		return fmt.Errorf("%s is in %s on one side and %s on the other; choose one with -metric",
			current.Name, old.Objective.Unit, current.Objective.Unit)
	}
	if a, b := old.Machine.CPU, current.Machine.CPU; a != b && a != "" && b != "" {
		m.warn(result.MachinesDiffer{Old: a, New: b})
	}
	rec := join(old, current)
	paired := map[int]bool{}
	for _, p := range pairs(rec) {
		paired[p.Old], paired[p.New] = true, true
	}
	for i, p := range rec.Points {
		if !paired[i] {
			side := p.Setting.Get(study.Revision)
			m.lone = append(m.lone, result.Lone{Study: rec.Name, Setting: p.Setting.Without(study.Revision), Side: side})
		}
	}
	if len(paired) > 0 {
		m.Joined, m.Sides = append(m.Joined, rec), append(m.Sides, [2]*study.Record{old, current})
	} else {
		m.disjoint = append(m.disjoint, old.Title())
	}
	return nil
}

// join returns the Versus record of two records of one workload. Their rounds were not shared, so those are dropped.
func join(old, current *study.Record) *study.Record {
	rec := &study.Record{
		Plan: current.Plan, Notes: current.Notes, Warnings: current.Warnings,
		Stopped: study.Imported, OldMachine: &old.Machine,
	}
	rec.Kind, rec.Source, rec.Settings = study.Versus, study.File, nil
	rec.Axes = append(mergeAxes(slices.Concat(old.Axes, current.Axes)), study.RevisionAxis())
	add := func(side *study.Record, revision string) {
		for _, p := range side.Points {
			p.Setting, p.Rounds = p.Setting.With(study.Revision, revision), nil
			rec.Points = append(rec.Points, p)
		}
	}
	add(old, study.Old)
	add(current, study.New)
	return rec
}

// mergeAxes makes one axis of those with the same name, with each value once.
func mergeAxes(axes []study.Axis) []study.Axis {
	var merged []study.Axis
	for _, a := range axes {
		i := slices.IndexFunc(merged, func(b study.Axis) bool { return b.Name == a.Name })
		if i < 0 {
			i = len(merged)
			merged = append(merged, study.Axis{Name: a.Name, Load: a.Load})
		}
		for _, value := range a.Values {
			if !slices.Contains(merged[i].Values, value) {
				merged[i].Values = append(merged[i].Values, value)
			}
		}
	}
	return merged
}
