// Package measure carries out plans. It owns the sequence of a live command:
// lay the studies out, open the journal, and for each one search, sweep and
// observe. It hands on records, and draws no conclusions for the report.
package measure

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A Request is one command's worth of measuring.
type Request struct {
	Suite   target.Suite
	Origin  study.Origin
	Journal JournalChoice

	Explain  bool   // take the untimed runs that find the limit
	Profiles string // a folder in which to keep their files; empty to keep none

	Stderr io.Writer // for the output of runs, where that is shown
	Now    func() time.Time
}

// A Listener hears how measuring goes. It is called only between runs, so it never disturbs one.
type Listener interface {
	// Begin comes after every refusal, and before the first run. If a journal
	// is resumed, the origin has that journal's start and seed.
	Begin(origin study.Origin, plans []study.Plan)
	// Progress concerns the study at the given position among the plans.
	Progress(index int, p sweep.Progress)
	// Part hands on each study as it ends, or each group as a whole.
	Part(Part)
}

// A Part is the records of one study, or of one group. It may have none, if it was cut short.
type Part struct {
	Group   string
	Records []*study.Record

	// SetupError says why a study of the group could not open. The other groups go on.
	SetupError error
}

// Run measures a suite. Whatever ends it, the listener gets every sample that
// was taken, and no process or temporary file is left behind. If ctx is
// cancelled, the error may be ctx's or nil.
func Run(ctx context.Context, req Request, listener Listener) error {
	s := &session{Request: req, listener: listener}
	defer s.temp.remove()
	if err := s.checkProfiles(); err != nil {
		return target.Refuse(err)
	}
	layout, err := req.Suite.LayOut(ctx, target.Workspace{Temp: s.temp.path, Stderr: req.Stderr})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if err := s.openJournal(layout.Code); err != nil {
		return target.Refuse(err)
	}
	err = s.measureAll(ctx, layout.Studies)
	return errors.Join(err, s.closeJournal())
}

// A session measures studies one after another, into one journal.
type session struct {
	Request
	listener Listener
	temp     tempFolder

	journal *journal.Writer
	resumed *journal.Journal // nil unless continuing

	scope    judge.Scope
	index    int  // of the current study
	part     Part // that it belongs to
	reported bool // some part had something in it
	observed int  // studies so far, by which their files are numbered
}

func (s *session) measureAll(ctx context.Context, studies []target.Study) error {
	plans := make([]study.Plan, len(studies))
	for i, st := range studies {
		plans[i] = st.Plan
	}
	s.scope = judge.ScopeOf(plans)
	s.listener.Begin(s.Origin, plans)
	for i, st := range studies {
		s.index, s.part.Group = i, st.Plan.Group
		err := s.openAndMeasure(ctx, st)
		groupGoesOn := st.Plan.Group != "" && i+1 < len(plans) && plans[i+1].Group == st.Plan.Group
		if !groupGoesOn || err != nil || ctx.Err() != nil {
			s.endPart() // before the clean-up, which may be slow
		}
		err = errors.Join(err, st.Target.Close(context.WithoutCancel(ctx)))
		if err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

func (s *session) endPart() {
	s.reported = s.reported || len(s.part.Records) > 0 || s.part.SetupError != nil
	s.listener.Part(s.part)
	s.part = Part{}
}

// openAndMeasure adds one study to the current part.
func (s *session) openAndMeasure(ctx context.Context, st target.Study) error {
	notes, err := st.Target.Open(ctx)
	if err != nil && st.Plan.Group != "" && ctx.Err() == nil {
		s.part.SetupError = err
		return nil
	}
	if err != nil {
		return err
	}
	st.Notes = slices.Concat(st.Notes, notes)
	sw := &sweep.Sweep{Target: st.Target, Seed: s.Origin.Seed, Now: s.Now, Progress: s.notify}
	rec, err := s.startRecord(ctx, st, sw)
	if err != nil {
		return err
	}
	err = s.fill(ctx, rec, st.Target, sw)
	if err == nil || rec.LastRound() > 0 {
		s.part.Records = append(s.part.Records, rec)
	}
	return err
}

func (s *session) notify(p sweep.Progress) { s.listener.Progress(s.index, p) }

// startRecord returns a study's record, with its settings known and whatever the journal has of it.
func (s *session) startRecord(ctx context.Context, st target.Study, sw *sweep.Sweep) (*study.Record, error) {
	old, err := s.earlier(st.Plan)
	if err != nil {
		return nil, err
	}
	plan, warnings := st.Plan, st.Warnings
	switch {
	case plan.Searched() != "" && old != nil:
		plan, warnings = plan.WithAxes(old.Axes...), old.Warnings
	case plan.Searched() != "":
		var found []study.Warning
		plan, found, err = sw.Search(ctx, plan)
		if err != nil {
			return nil, err
		}
		warnings = slices.Concat(warnings, found)
	}
	rec := study.NewRecord(plan)
	rec.Notes, rec.Warnings = st.Notes, warnings
	for i := range rec.Points {
		rec.Points[i].Failure = st.Failures[rec.Points[i].Setting.Key()]
	}
	if old != nil {
		if err := inherit(rec, old); err != nil {
			return nil, err
		}
	}
	return rec, nil
}

// fill takes a record's samples, and then its evidence.
func (s *session) fill(ctx context.Context, rec *study.Record, t target.Target, sw *sweep.Sweep) error {
	if err := s.journal.Describe(rec); err != nil {
		return err
	}
	sw.Questions = judge.Questions(rec.Plan, s.scope)
	sw.Sampled = func(at study.Setting, sample study.Sample) error { return s.journal.Sample(rec, at, sample) }
	roundsBefore := rec.LastRound()
	if err := sw.Run(ctx, rec); err != nil {
		return err
	}
	if err := s.journal.Stopped(rec); err != nil {
		return err
	}
	alreadyExplained := rec.Evidence != nil && rec.LastRound() == roundsBefore
	if ctx.Err() != nil || alreadyExplained {
		return nil
	}
	return s.observe(ctx, rec, t)
}
