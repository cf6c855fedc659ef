package measure

import (
	"context"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
)

// gatherStructure takes the emulated runs that a forecast needs, of both sides of a comparison.
func (s *session) gatherStructure(ctx context.Context, g *observe.Gatherer, rec *study.Record) {
	t, ok := g.Profiler.(observe.Emulator)
	if !ok || rec.Forecast == 0 {
		return
	}
	current := rec.Current()
	subject, ok := explain.FindSubject(current, new(judge.Study(current)))
	if !ok {
		return
	}
	if p := g.Evidence.At(subject.Widest); p != nil && p.Trace.Sequential() && subject.AtHand > 1 {
		g.Evidence.Structure = &study.Structure{Setting: subject.Setting, Cores: rec.Forecast, Sequential: true}
	} else {
		g.Evidence.Structure = s.survey(ctx, g, t, subject, rec.Forecast)
	}
	if rec.Kind != study.Versus {
		return
	}
	before := rec.Slice(study.Revision, study.Old)
	old, ok := explain.SubjectAt(before, subject.Widest)
	if !ok {
		return
	}
	// A change that takes the concurrency out shows on the cores at hand. Where nothing does, a second build is spared.
	const noGain = 1.1
	if g.Evidence.Structure.Sequential && old.Swept && old.Speedup < noGain {
		g.Evidence.OldStructure = g.Evidence.Structure
		return
	}
	old.Setting = old.Setting.With(study.Revision, study.Old)
	g.Evidence.OldStructure = s.survey(ctx, g, t, old, rec.Forecast)
	g.Evidence.OldStructure.Setting = subject.Setting
}

func (s *session) survey(
	ctx context.Context, g *observe.Gatherer, t observe.Emulator, subject explain.Subject, cores int,
) *study.Structure {
	s.notify(sweep.Progress{Phase: sweep.Emulating, Setting: subject.Setting})
	structure := g.Survey(ctx, t, subject.Setting, cores, subject.AtHand, subject.PerOp)
	if structure.Missing == "" && !subject.Swept && subject.AtHand > 1 {
		structure.Trials = observe.TryCores(ctx, t, subject.Setting, subject.AtHand)
	}
	return structure
}
