package measure

import (
	"context"
	"errors"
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
	for next := 0; next < len(plans) && err == nil && ctx.Err() == nil; {
		b := &batch{part: Part{Index: next, Group: plans[next].Group}}
		for end := batchEnd(plans, next); next < end && err == nil && ctx.Err() == nil; next++ {
			began := s.Now()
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
	return err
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
		Log: log, Progress: s.notify, Neighbours: &s.neighbours,
	}
	if s.Explain {
		j.sweep.Observer, _ = j.Target.(target.Observer)
	}
	if err := s.startRecord(ctx, j, files); err != nil {
		return err
	}
	err = s.fill(ctx, j, log)
	if err == nil || j.record.LastRound() > 0 {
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

// fill takes a job's samples, and then its evidence.
func (s *session) fill(ctx context.Context, j *job, log *fileLog) error {
	rec := j.record
	roundsBefore := rec.LastRound()
	if err := errors.Join(j.sweep.Run(ctx, rec), log.saveFingerprints(rec)); err != nil {
		return err
	}
	if s.overall > 0 {
		if err := j.firstTurn(ctx); err != nil {
			return err
		}
	}
	if err := s.journal.Stopped(rec); err != nil {
		return err
	}
	sameSamples := rec.LastRound() == roundsBefore
	alreadyExplained := rec.Evidence != nil && sameSamples && rec.Evidence.ForecastCores() == rec.Forecast
	if ctx.Err() != nil || alreadyExplained {
		return nil
	}
	if j.sweep.Observer != nil {
		return s.observeThreads(ctx, j)
	}
	return s.observe(ctx, j)
}
