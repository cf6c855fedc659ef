package gobench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A Target runs one family of benchmarks.
type Target struct {
	target.Stateless
	Runner    *Runner
	Package   *Package
	Base      *Package // the old side of a Versus study
	Members   []benchtext.Member
	By        study.Setting
	Unit      string // of the metric
	Benchtime Benchtime
	Timeout   time.Duration // the user's, for the untimed runs

	Names []string // of every benchmark that was found, this family's or not

	paces   map[string]*pace // by setting
	counts  []int            // the iteration counts in use
	slowest time.Duration    // of its processes
}

// deadline is that of an untimed run.
func (t *Target) deadline() time.Duration { return target.Deadline(t.Timeout, t.slowest) }

// Close ends the launcher, which starts again for the next study.
func (t *Target) Close(context.Context) error { return t.Runner.launcher.Close() }

// Run takes one sample. The first run of a setting also finds its pace.
func (t *Target) Run(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	p := t.paces[s.Key()]
	if p == nil {
		return t.calibrate(ctx, s, timeout)
	}
	m, u, err := t.once(ctx, s, invocation{benchtime: p.benchtime(), timeout: timeout})
	if err != nil {
		return study.Sample{}, err
	}
	return t.sample(m, p.loop(m, u))
}

// member returns the benchmark that a setting stands for, or "" if there is none.
func (t *Target) member(s study.Setting) string {
	if i := slices.IndexFunc(t.Members, func(m benchtext.Member) bool { return s.Contains(m.Setting) }); i >= 0 {
		return t.Members[i].Name
	}
	return ""
}

// packageOf returns the side of a comparison that a setting runs.
func (t *Target) packageOf(s study.Setting) *Package {
	if t.Base != nil && s.Get(study.Revision) == study.Old {
		return t.Base
	}
	return t.Package
}

// once runs a setting's benchmark in a process of its own, and returns its result and that process's usage.
func (t *Target) once(ctx context.Context, s study.Setting, in invocation) (measured, study.Usage, error) {
	name := t.member(s)
	if name == "" {
		return measured{}, study.Usage{}, &study.Failure{Unavailable: true, Reason: "there is no such benchmark"}
	}
	in.pkg, in.setting, in.pattern = cmp.Or(in.pkg, t.packageOf(s)), slices.Concat(t.By, s), exactly(name)
	// The pattern for users also matches users/list, which may be a benchmark of its own.
	below := slices.DeleteFunc(slices.Clone(t.Names), func(n string) bool { return !isBelow(n, name) })
	if len(below) > 0 {
		in.flags = append(in.flags, skipFlag(below))
	}
	for _, c := range t.Members[0].Setting {
		in.setting = in.setting.Without(c.Axis) // a "cores" in a name is the benchmark's own affair
	}
	o, err := t.Runner.invoke(ctx, in)
	if err != nil {
		return measured{}, study.Usage{}, err
	}
	if f := o.failure(in.pkg); f != nil {
		return measured{}, study.Usage{}, f
	}
	// A benchmark that sets GOMAXPROCS itself is printed with that suffix.
	isOurs := func(m measured) bool { return m.name == name || strings.HasPrefix(m.name, name+"-") }
	at := slices.IndexFunc(o.results, isOurs)
	if at < 0 {
		return measured{}, study.Usage{}, &study.Failure{Unavailable: true,
			Reason: name + " gave no result: at this setting it skips itself, or has another name"}
	}
	t.slowest = max(t.slowest, time.Duration(o.Usage.Elapsed*float64(time.Second)))
	return o.results[at], o.Usage, nil
}

func (m measured) reading(name string) (float64, bool) {
	at := slices.IndexFunc(m.readings, func(r study.Reading) bool { return r.Name == name })
	if at < 0 {
		return 0, false
	}
	return m.readings[at].Value, true
}

// sample keeps every finite figure of a result line. The objective must be among them.
func (t *Target) sample(m measured, u study.Usage) (study.Sample, error) {
	value, reported := m.reading(t.Unit)
	sample := study.NewSample(t.Unit, value)
	sample.Usage = &u
	var units []string
	for _, r := range m.readings {
		units = append(units, r.Name)
		if r.Name != t.Unit && !math.IsNaN(r.Value) && !math.IsInf(r.Value, 0) {
			sample.Readings = append(sample.Readings, r)
		}
	}
	if !reported {
		reason := fmt.Sprintf("it reports no %s; give -metric one of %s", t.Unit, english.List(units))
		return sample, &study.Failure{Reason: reason}
	}
	return sample, nil
}
