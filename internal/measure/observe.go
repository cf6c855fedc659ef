package measure

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
)

// observe takes the untimed runs, after all the timed ones, and records their evidence.
// Being interrupted is no error: the record then keeps its timings.
func (s *session) observe(ctx context.Context, j *job) error {
	rec := j.record
	profiler, ok := j.Target.(observe.Profiler)
	if !ok || !s.Explain || rec.ProfileTime == 0 {
		return nil
	}
	if s.behind() {
		rec.Evidence = &study.Evidence{Crowded: true}
		return s.journal.Evidence(rec)
	}
	g, err := s.gatherer(j, profiler)
	if err != nil {
		return err
	}
	s.gatherAtStep(ctx, g, rec.Current())
	for _, p := range rec.Current().Points {
		if p.OK() && len(rec.Everywhere) > 0 {
			s.gather(ctx, g, p.Setting, rec.Everywhere...)
		}
	}
	s.gatherStructure(ctx, g, rec)
	if ctx.Err() != nil || len(g.Evidence.Profiles) == 0 && g.Evidence.Structure == nil {
		return nil
	}
	rec.Evidence = &g.Evidence
	return s.journal.Evidence(rec)
}

// gatherer returns the one that collects a job's evidence.
func (s *session) gatherer(j *job, profiler observe.Profiler) (*observe.Gatherer, error) {
	if j.gatherer != nil {
		return j.gatherer, nil
	}
	folder, err := s.profileFolder()
	if err != nil {
		return nil, err
	}
	s.observed++
	j.gatherer = &observe.Gatherer{
		Profiler: limited(profiler, s.limits), Duration: j.Plan.ProfileTime,
		AwaitQuiet: func(ctx context.Context, took time.Duration) bool {
			return s.neighbours.AwaitQuiet(ctx, s.Now, took)
		},
		Prefix: filepath.Join(folder, fmt.Sprintf("%02d-%s", s.observed, study.FileName(j.Plan.Title()))),
	}
	return j.gatherer, nil
}

// gatherAtStep records what the explanation needs, on each side of the step at which scaling stopped.
func (s *session) gatherAtStep(ctx context.Context, g *observe.Gatherer, rec *study.Record) {
	step, ok := explain.FindStep(rec, new(judge.Study(rec)))
	if !ok {
		return
	}
	from, to := rec.Points[step.From].Setting, rec.Points[step.To].Setting
	// The trace comes first: it shows whether there is anything to profile, and how much set-up to leave out.
	s.gather(ctx, g, to, study.ExecutionTrace)
	if p := g.Evidence.At(to); p != nil && p.Trace.Sequential() && step.Axis.Counts && s.Profiles == "" {
		return
	}
	s.gather(ctx, g, from, study.CPUProfile)
	s.gather(ctx, g, to, study.CPUProfile, study.BlockProfile, study.MutexProfile)
	if explain.WantsGCTrial(g.Evidence.At(to)) {
		g.TryGC(ctx, to)
	}
}

func (s *session) gather(ctx context.Context, g *observe.Gatherer, at study.Setting, what ...study.Recording) {
	if ctx.Err() == nil {
		s.notify(sweep.Progress{Phase: sweep.Explaining, Setting: at})
		g.Gather(ctx, at, what...)
	}
}

// profileFolder returns where the files of untimed runs go.
func (s *session) profileFolder() (string, error) {
	if s.Profiles == "" {
		return s.temp.path()
	}
	return filepath.Abs(s.Profiles)
}

// checkProfiles makes the folder that the user named, so that a bad one is refused before the sweep and not after.
func (s *session) checkProfiles() error {
	if s.Profiles == "" {
		return nil
	}
	os.MkdirAll(s.Profiles, 0o777) // if that fails, so does the probe
	probe, err := os.CreateTemp(s.Profiles, ".probe")
	if err != nil {
		return fmt.Errorf("-profiles %s: cannot write there; choose another folder", s.Profiles)
	}
	probe.Close()
	return os.Remove(probe.Name())
}
