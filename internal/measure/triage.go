package measure

import (
	"context"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// This file spends less on the benchmarks of a large suite that are not concurrent, and says how long the rest will take.

// A glance is all the sampling that a study of one goroutine gets.
var glance = study.Effort{Budget: time.Nanosecond, LeastRounds: 2}

// triage traces each of several studies that sweep nothing but threads, before any is sampled.
// A study whose effort the user chose, or whose samples a gate needs, is left alone.
func (s *session) triage(ctx context.Context, jobs []*job) error {
	if len(jobs) < 2 || !s.Explain || s.resumed != nil || s.limits != nil {
		return nil
	}
	for _, j := range jobs {
		p := &j.Plan
		profiler, ok := j.Target.(observe.Profiler)
		ownEffort := p.Effort.Rounds > 0 || p.Effort.Budget > 0 || p.Gates.Any()
		onlyThreads := len(p.Axes) == 1 && p.Axes[0].Name == study.Procs && len(p.Settings) > 1
		if !ok || p.Source != study.Benchmark || p.Group != "" || ownEffort || !onlyThreads || fails(j.Study) {
			continue
		}
		g, err := s.gatherer(j, profiler)
		if err != nil {
			return err
		}
		s.index = j.index
		widest := p.Settings[len(p.Settings)-1]
		s.gather(ctx, g, widest, study.ExecutionTrace)
		g.Evidence.Missing = nil // it is tried again after the sweep, and noted then
		if at := g.Evidence.At(widest); at != nil && at.Trace.Sequential() {
			j.glanced = true
			p.Effort.Budget, p.Effort.LeastRounds = glance.Budget, glance.LeastRounds
		}
	}
	return nil
}

// fails reports whether a setting of a study is already known to fail.
func fails(st target.Study) bool {
	for _, f := range st.Failures {
		if f != nil {
			return true
		}
	}
	return false
}

// timeLeft returns what the jobs that have not run should take, by the median of those like them
// that have. It is zero until two of each kind have run, since the first also waits for a build.
func timeLeft(jobs []*job) (left time.Duration) {
	took := map[bool][]time.Duration{}
	waiting := map[bool]int{}
	for _, j := range jobs {
		if j.took > 0 {
			took[j.glanced] = append(took[j.glanced], j.took)
		} else {
			waiting[j.glanced]++
		}
	}
	for glanced, n := range waiting {
		times := slices.Sorted(slices.Values(took[glanced]))
		switch {
		case len(times) >= 2:
			left += time.Duration(n) * times[(len(times)-1)/2]
		case !glanced: // those that get a glance add little
			return 0
		}
	}
	return left
}
