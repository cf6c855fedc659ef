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
	"github.com/sweetspot/sweetspot/internal/target"
)

// observe takes the untimed runs, after all the timed ones, and records their evidence.
// Being interrupted is no error: the record then keeps its timings.
func (s *session) observe(ctx context.Context, rec *study.Record, t target.Target) error {
	profiler, ok := t.(observe.Profiler)
	if !ok || !s.Explain || rec.ProfileTime == 0 {
		return nil
	}
	if s.behind() {
		rec.Evidence = &study.Evidence{Crowded: true}
		return s.journal.Evidence(rec)
	}
	folder, err := s.profileFolder()
	if err != nil {
		return err
	}
	s.observed++
	g := &observe.Gatherer{
		Profiler: profiler, Duration: rec.ProfileTime,
		AwaitQuiet: func(ctx context.Context, took time.Duration) bool {
			return s.neighbours.AwaitQuiet(ctx, s.Now, took)
		},
		Prefix: filepath.Join(folder, fmt.Sprintf("%02d-%s", s.observed, study.FileName(rec.Title()))),
	}
	s.gatherAtStep(ctx, g, rec.Current())
	for _, p := range rec.Current().Points {
		if p.OK() && len(rec.Everywhere) > 0 {
			s.gather(ctx, g, p.Setting, rec.Everywhere...)
		}
	}
	if ctx.Err() != nil || len(g.Evidence.Profiles) == 0 {
		return nil
	}
	rec.Evidence = &g.Evidence
	return s.journal.Evidence(rec)
}

// gatherAtStep records what the explanation needs, on each side of the step at which scaling stopped.
func (s *session) gatherAtStep(ctx context.Context, g *observe.Gatherer, rec *study.Record) {
	step, ok := explain.FindStep(rec, new(judge.Study(rec)))
	if !ok {
		return
	}
	from, to := rec.Points[step.From].Setting, rec.Points[step.To].Setting
	s.gather(ctx, g, from, study.CPUProfile)
	s.gather(ctx, g, to, study.CPUProfile, study.BlockProfile, study.MutexProfile, study.ExecutionTrace)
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
