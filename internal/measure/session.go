package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A session measures studies one after another, into one journal.
type session struct {
	Request
	listener   Listener
	temp       tempFolder
	neighbours sweep.Neighbours
	limits     *sweep.Limits

	journal *journal.Writer
	resumed *journal.Journal // nil unless continuing

	scope    judge.Scope
	overall  time.Duration // the layout's
	index    int           // of the current study
	reported bool          // some part had something in it
	observed int           // studies so far, by which their files are numbered
}

// A batch is one study, or the studies of one group, from their first Open to their last Close.
type batch struct {
	part Part
	jobs []*job
}

// A job is a study on its way through the session.
type job struct {
	target.Study
	index  int
	record *study.Record // nil until its settings are known
	sweep  *sweep.Sweep

	gatherer *observe.Gatherer // nil until it has evidence
	glanced  bool              // it has one goroutine, and gets few samples
	took     time.Duration     // zero until it has been measured
}

func (s *session) measureAll(ctx context.Context, layout target.Layout) (err error) {
	plans := make([]study.Plan, len(layout.Studies))
	for i, st := range layout.Studies {
		plans[i] = st.Plan
	}
	s.scope, s.overall = judge.ScopeOf(plans), layout.Overall
	s.listener.Begin(s.Origin, plans)
	jobs := make([]*job, len(plans))
	for i, st := range layout.Studies {
		jobs[i] = &job{Study: st, index: i}
	}
	err = s.triage(ctx, jobs)
	start := s.Now()
	var waiting []*batch // for more time
	for next := 0; next < len(plans) && err == nil && ctx.Err() == nil && !s.limits.Exhausted(); {
		b := &batch{part: Part{Index: next, Group: plans[next].Group}}
		for end := batchEnd(plans, next); next < end && err == nil && ctx.Err() == nil; next++ {
			began := s.Now()
			s.limits.Share(len(plans) - next)
			err = s.measure(ctx, b, jobs[next])
			jobs[next].took = s.Now().Sub(began)
		}
		b.part.Left = timeLeft(jobs)
		if s.overall > 0 && len(b.open()) > 0 {
			waiting = append(waiting, b)
		} else {
			err = errors.Join(err, s.finish(ctx, b))
		}
	}
	if err == nil {
		err = s.settleClaims(ctx, waiting, start)
	}
	for _, b := range waiting {
		err = errors.Join(err, s.finish(ctx, b))
	}
	return s.afterLimits(ctx, err, jobs)
}

// batchEnd returns the position after the batch that starts at first.
func batchEnd(plans []study.Plan, first int) int {
	end := first + 1
	for group := plans[first].Group; group != "" && end < len(plans) && plans[end].Group == group; {
		end++
	}
	return end
}

// finish hands a batch on, and only then cleans up, which may be slow.
func (s *session) finish(ctx context.Context, b *batch) error {
	s.reported = s.reported || len(b.part.Records) > 0 || b.part.SetupError != nil
	s.listener.Part(b.part)
	if ctx.Err() != nil {
		ctx = s.Abort // the first interruption leads to the clean-up, and the second ends it
	}
	var errs []error
	for _, j := range b.jobs {
		errs = append(errs, j.Target.Close(ctx))
	}
	return errors.Join(errs...)
}

// measure adds one study to a batch.
func (s *session) measure(ctx context.Context, b *batch, j *job) error {
	s.index = j.index
	b.jobs = append(b.jobs, j)
	files := watchFiles(j.Target)
	notes, err := j.Target.Open(ctx)
	if err != nil && j.Plan.Group != "" && ctx.Err() == nil {
		b.part.SetupError = err
		return nil
	}
	if err != nil {
		return err
	}
	j.Notes = slices.Concat(j.Notes, notes)
	files.fingerprint()
	log := &fileLog{Writer: s.journal, files: files}
	j.sweep = &sweep.Sweep{
		Target: j.Target, Scope: s.scope, Seed: s.Origin.Seed, Now: s.Now,
		Log: log, Progress: s.notify, Neighbours: &s.neighbours, Limits: s.limits,
	}
	if s.Explain {
		j.sweep.Observer, _ = j.Target.(target.Observer)
	}
	release := s.keepForEvidence(j)
	if err := s.startRecord(ctx, j, files); err != nil {
		return err
	}
	roundsBefore := j.record.LastRound()
	err = s.sample(ctx, j, log)
	release()
	if err == nil {
		err = s.explain(ctx, j, j.record.LastRound() == roundsBefore)
	}
	if err == nil && (s.limits == nil || j.record.Tried()) || j.record.Begun() {
		b.part.Records = append(b.part.Records, j.record)
	}
	return err
}

func (s *session) notify(p sweep.Progress) { s.listener.Progress(s.index, p) }

// startRecord gives a job its record, with its settings known and whatever the journal has of it.
func (s *session) startRecord(ctx context.Context, j *job, files *watchedFiles) error {
	old, err := s.earlier(j.Plan, files)
	if err != nil {
		return target.Refuse(err)
	}
	explores := old != nil && old.Explores
	if old == nil {
		explores, err = j.sweep.ShouldExplore(ctx, j.Plan)
	}
	if err != nil {
		return err
	}
	if explores {
		return s.explore(ctx, j, old)
	}
	found := sweep.Found{Plan: j.Plan}
	switch {
	case old != nil && j.Plan.Searched() != "":
		found.Plan.Axes, found.Plan.Settings, found.Probes = old.Axes, old.Settings, old.Probes
	case j.Plan.Searched() != "":
		found, err = j.sweep.Search(ctx, j.Plan)
		if err != nil {
			return err
		}
	}
	rec := study.NewRecord(found.Plan)
	rec.Notes, rec.Warnings, rec.Probes = j.Notes, slices.Concat(j.Warnings, found.Warnings), found.Probes
	if old != nil {
		if err := inherit(rec, old); err != nil {
			return err
		}
	}
	j.record = rec
	return errors.Join(s.journal.Describe(rec), s.pardon(rec), s.addFailures(rec, j.Failures), s.addFailures(rec, found.Failures))
}

// explore gives a job a record whose points are a model's finalists. It goes on from old, unless that is nil.
func (s *session) explore(ctx context.Context, j *job, old *study.Record) error {
	rec := study.NewRecord(sweep.WithLadders(j.Plan))
	rec.Notes, rec.Warnings, rec.GridSize = j.Notes, j.Warnings, len(rec.Grid())
	if old != nil {
		rec.Points, rec.Warnings = old.Points, old.Warnings
		rec.Inherit(old)
	}
	if err := rec.Validate(); err != nil {
		return target.Refuse(fmt.Errorf("cannot resume: %s had other settings in the journal; leave out -resume", rec.Name))
	}
	j.record = rec
	if err := s.journal.Describe(rec); err != nil {
		return err
	}
	return errors.Join(j.sweep.Explore(ctx, rec), s.journal.Describe(rec), s.pardon(rec))
}

// addFailures records the runs that failed while the study was laid out or searched.
func (s *session) addFailures(rec *study.Record, failures map[string]*study.Failure) error {
	for i := range rec.Points {
		p := &rec.Points[i]
		if f := failures[p.Setting.Key()]; f != nil {
			p.Add(study.Sample{Failure: f})
			if err := s.journal.Sample(rec, p.Setting, study.Sample{Failure: f}); err != nil {
				return err
			}
		}
	}
	return nil
}

// sample races a job's settings.
func (s *session) sample(ctx context.Context, j *job, log *fileLog) (err error) {
	rec := j.record
	if len(rec.Points) > 0 { // a search may have left no room for finalists
		err = j.sweep.Run(ctx, rec)
	}
	err = errors.Join(err, log.saveFingerprints(rec))
	if err == nil && s.overall > 0 {
		err = j.firstTurn(ctx)
	}
	if err != nil {
		return err
	}
	return s.journal.Stopped(rec)
}

// explain takes a job's evidence, unless a resumed journal has that of the same samples.
func (s *session) explain(ctx context.Context, j *job, sameSamples bool) error {
	rec := j.record
	alreadyExplained := rec.Evidence != nil && sameSamples && rec.Evidence.ForecastCores() == rec.Forecast
	switch {
	case ctx.Err() != nil || alreadyExplained || judge.Judged(rec) != rec || judge.Mistimed(rec):
		return nil
	case j.sweep.Observer != nil:
		return s.observeThreads(ctx, j)
	}
	return s.observe(ctx, j)
}
