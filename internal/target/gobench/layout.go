package gobench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/collect"
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/collect/goruntime"
	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// This file plans the study of one family of benchmarks.

// profileTime gives a CPU profile about 150 samples for each busy core.
const profileTime = 1500 * time.Millisecond

// study plans one family, and completes the target that runs it.
func (s *Suite) study(f benchtext.Family, found []Found, t *Target) (target.Study, error) {
	axes, err := s.axes(f)
	if err != nil {
		return target.Study{}, err
	}
	t.Runner, t.Members, t.Unit, t.Benchtime = &s.Runner, f.Members, s.Template.Objective.Unit, s.Benchtime
	t.Timeout = s.Template.Effort.Timeout
	st := target.Study{Target: t, Failures: map[string]*study.Failure{}}
	st.Notes, st.Warnings = f.Remarks()
	st.Collectors = []collect.Collector{&goprofile.Collector{Target: t, Duration: profileTime}, goruntime.Collector{Target: t}}

	const manyIterations = 1000 // which people ask for only of fast operations
	if s.Benchtime.Iterations >= manyIterations && t.mayRunParallel() {
		st.Warnings = append(st.Warnings, study.FixedCount{})
	}

	plan := s.Template
	function, _, _ := strings.Cut(f.Members[0].Name, "/")
	if t.Base != nil && slices.Contains(t.Base.Benchmarks, function) {
		plan.Kind = study.Versus
		axes = append(axes, study.RevisionAxis())
	} else if s.Base != "" {
		t.Base = nil
		st.Warnings = append(st.Warnings, study.NotInBase{Function: function, Revision: s.Base})
	}
	if n := study.CountSettings(axes); n > study.MaxSettings {
		return st, fmt.Errorf("%s has %.0f settings, over the limit of %d; narrow -bench, or use fewer values",
			f.Name, n, study.MaxSettings)
	}
	plan = plan.WithAxes(axes...)
	plan.Name, plan.By, plan.Source = f.Name, t.By, study.Benchmark
	plan.Machine.Go = t.Package.GoVersion
	plan.Effort.Warmup, plan.Effort.WarmupAsked = max(plan.Effort.Warmup, 1), true // which finds the iteration count
	for _, setting := range study.Grid(plan.Axes) {
		if name := t.member(setting); name != "" {
			plan.Settings = append(plan.Settings, setting)
			st.Failures[setting.Key()] = s.knownFailure(found, name, setting)
		}
	}
	st.Plan = plan
	return st, nil
}

// axes crosses a family's own axes with the user's. One of the user's that is also in the names picks among its values.
func (s *Suite) axes(f benchtext.Family) ([]study.Axis, error) {
	axes := slices.Clone(f.Axes)
	for _, a := range s.sweptAxes() {
		i := indexOf(axes, a.Name)
		if i < 0 {
			axes = append(axes, a)
			continue
		}
		if len(s.Axes) == 0 || len(a.Values) == 0 {
			continue // the user chose no values
		}
		for _, value := range a.Values {
			if !slices.Contains(axes[i].Values, value) {
				return nil, fmt.Errorf("-p %s=%s: the names of %s have only %s",
					a.Name, value, f.Name, english.List(axes[i].Values))
			}
		}
		axes[i] = a
	}
	return axes, nil
}

// knownFailure returns what finding the named benchmark showed of a setting, or nil.
// A crash may belong to the one setting at which it was found, so only a skip rules the others out.
func (s *Suite) knownFailure(found []Found, name string, at study.Setting) *study.Failure {
	failure := found[slices.IndexFunc(found, func(f Found) bool { return f.Name == name })].Failure
	if failure != nil && at.Contains(s.probeSetting()) && (failure.Unavailable || s.atAllCPUs(at)) {
		return failure
	}
	return nil
}

// atAllCPUs reports whether a setting is of the new code, with as many threads as it had when it was found.
func (s *Suite) atAllCPUs(at study.Setting) bool {
	procs := at.Get(study.Procs)
	allThreads := procs == "" || procs == strconv.Itoa(s.Runner.Procs)
	return at.Get(study.Revision) != study.Old && at.Get(study.Cores) == "" && allThreads
}

// sweptAxes returns the user's axes, or else GOMAXPROCS from 1 to the CPU count.
func (s *Suite) sweptAxes() []study.Axis {
	if len(s.Axes) > 0 || slices.ContainsFunc(s.By, func(a study.Axis) bool { return a.Name == study.Procs }) {
		return s.Axes
	}
	procs := study.Axis{Name: study.Procs}
	for n := 1; n < s.Runner.Procs; n *= 2 {
		procs.Values = append(procs.Values, strconv.Itoa(n))
	}
	procs.Values = append(procs.Values, strconv.Itoa(s.Runner.Procs))
	return []study.Axis{procs}
}

// probeSetting is the setting at which benchmarks are found: the first of each axis, on all CPUs.
func (s *Suite) probeSetting() (at study.Setting) {
	for _, a := range s.Axes {
		at = at.With(a.Name, append(slices.Clip(a.Values), "1")[0])
	}
	return at.Without(study.Procs).Without(study.Cores)
}
