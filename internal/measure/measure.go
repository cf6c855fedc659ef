// Package measure owns the sequence of a live study: search, sweep, gather
// evidence, record, and conclude.
package measure

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/judge/race"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Job is a study to be measured.
type Job struct {
	Study  *study.Record // with its points laid out, unless an axis has no values and is to be searched for
	Target sweep.Target
	Plan   sweep.Plan

	// Profile is the length of a CPU profile, if the target is an
	// observe.Profiler that should explain the study. Zero takes none.
	Profile time.Duration

	// Everywhere lists evidence to take at every setting, beyond what the diagnosis needs.
	Everywhere []observe.Kind
}

// A Session measures studies one after another, into one journal.
type Session struct {
	Journal  *journal.Writer
	Resumed  *journal.Journal // nil unless continuing
	Profiles string           // the folder for profiles and traces
	Now      func() time.Time
	Progress func(*study.Record, sweep.Progress) // optional

	explained int
}

// Measure fills in the job's study. If ctx is cancelled, the study keeps what was measured.
func (s *Session) Measure(ctx context.Context, job Job) error {
	st := job.Study
	sw := &sweep.Sweep{
		Target: job.Target, Plan: job.Plan, Now: s.Now, Softness: race.DefaultSoftness,
		Sampled:  func(at study.Setting, sample study.Sample) error { return s.Journal.Sample(st, at, sample) },
		Failed:   func(at study.Setting, f *study.Failure) error { return s.Journal.Failure(st, at, f) },
		Progress: func(p sweep.Progress) { s.notify(st, p) },
	}
	if err := s.resume(st); err != nil {
		return err
	}
	if at := slices.IndexFunc(st.Axes, func(a study.Axis) bool { return len(a.Values) == 0 }); at >= 0 {
		if err := sw.Search(ctx, st, st.Axes[at].Name); err != nil {
			return err
		}
	}
	if err := s.Journal.Describe(st); err != nil {
		return err
	}
	for _, p := range st.Points {
		if p.Failure != nil {
			if err := s.Journal.Failure(st, p.Setting, p.Failure); err != nil {
				return err
			}
		}
	}
	before := st.LastRound()
	if err := sw.Run(ctx, st); err != nil {
		st.Stopped = study.Interrupted
		return err
	}
	if err := s.Journal.Stopped(st); err != nil || ctx.Err() != nil || st.Evidence != nil && st.LastRound() == before {
		return err
	}
	if err := s.explain(ctx, job); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Session) notify(st *study.Record, p sweep.Progress) {
	if s.Progress != nil {
		s.Progress(st, p)
	}
}

// resume gives st what the journal has of it.
func (s *Session) resume(st *study.Record) error {
	if s.Resumed == nil {
		return nil
	}
	old := s.Resumed.Find(st)
	if old == nil || old.LastRound() == 0 {
		return nil
	}
	if a, b := old.Machine, st.Machine; a.CPU != b.CPU || a.CPUs != b.CPUs || a.Quota != b.Quota {
		return errors.New("cannot resume: the journal is from another machine, or other CPUs, and samples from both " +
			"would be pooled; leave out -resume")
	}
	if len(st.Points) == 0 { // the search is done
		st.Plan = st.WithAxes(old.Axes...)
		st.Points = study.NewRecord(st.Plan).Points
		st.Warnings = slices.DeleteFunc(slices.Clone(old.Warnings), func(w study.Warning) bool { return w.Code == "torn-journal" })
	}
	if !slices.EqualFunc(old.Points, st.Points, func(a, b study.Point) bool { return a.Setting.Equal(b.Setting) }) {
		return fmt.Errorf("cannot resume: %s had other settings in the journal; leave out -resume", st.Name)
	}
	st.Inherit(old)
	return nil
}

// explain takes the extra runs, after all the timed ones.
func (s *Session) explain(ctx context.Context, job Job) error {
	profiler, ok := job.Target.(observe.Profiler)
	if !ok || job.Profile == 0 {
		return nil
	}
	st := job.Study
	if st.Kind == study.Versus {
		st = st.Slice(study.Revision, study.New)
	}
	s.explained++
	g := &observe.Gatherer{
		Profiler: profiler, Duration: job.Profile,
		Prefix: filepath.Join(s.Profiles, fmt.Sprintf("%02d-%s", s.explained, study.FileName(study.Title(st.Name, st.By)))),
	}
	gather := func(at study.Setting, kinds ...observe.Kind) error {
		s.notify(job.Study, sweep.Progress{Phase: sweep.Explaining, Setting: at})
		return g.Gather(ctx, at, kinds...)
	}
	if step, ok := explain.FindStep(st, new(judge.Study(st))); ok {
		from, to := st.Points[step.From].Setting, st.Points[step.To].Setting
		err := errors.Join(gather(from, observe.CPU), gather(to, observe.CPU, observe.Block, observe.Mutex, observe.Trace))
		if err == nil && explain.WantsGCTrial(g.Evidence.At(to)) {
			err = g.TryGC(ctx, to)
		}
		if err != nil {
			return err
		}
	}
	for _, p := range st.Points {
		if p.OK() && len(job.Everywhere) > 0 {
			if err := gather(p.Setting, job.Everywhere...); err != nil {
				return err
			}
		}
	}
	if len(g.Evidence.Profiles) == 0 {
		return nil
	}
	job.Study.Evidence = &g.Evidence
	return s.Journal.Evidence(job.Study)
}

// HoldForGates returns the Hold of a plan whose study is compared or gated. The
// report will have the given numbers of studies and of comparisons.
func HoldForGates(gates judge.Gates, studies, comparisons int) func(*study.Record, []bool) {
	return func(st *study.Record, needs []bool) {
		open := gates.Open(st, studies, comparisons)
		if st.Kind == study.Versus {
			after := st.Slice(study.Revision, study.New)
			for i, needed := range sweep.Needs(after, race.Replay(after, race.DefaultSoftness)) {
				if needed {
					open = append(open, after.Points[i].Setting)
				}
			}
		}
		for i := range st.Points { // both revisions of an open setting run, so that they share rounds
			needs[i] = needs[i] || slices.ContainsFunc(open, st.Points[i].Setting.Contains)
		}
	}
}
