// Package observe takes profiles and traces, and boils them down to
// study.Evidence. It says where time went, and leaves the why to package explain.
package observe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Request describes one extra run. It records at most one thing, since profilers distort each other.
type Request struct {
	Kind     study.Recording // empty to record nothing
	Path     string
	Duration time.Duration // of the timed loop
	Env      []string

	// TracePath asks for a trace beside a CPU profile. It holds the same samples, with their times.
	TracePath string
}

// A Run is the timed region of an extra run.
type Run struct {
	Wall, Ops float64
	Crowded   bool // outside load disturbed it
}

// A Profiler is a target that can make extra runs.
type Profiler interface {
	Profile(ctx context.Context, s study.Setting, r Request) (Run, error)
	Code() Code
}

// shortestTrace is long enough for the kernel's coarse count of outside load to show a neighbour.
const shortestTrace = 100 * time.Millisecond

// A Gatherer collects the evidence about one study.
type Gatherer struct {
	Profiler Profiler
	Prefix   string        // of the files' paths
	Duration time.Duration // of a CPU profile; the other runs take a part of it
	Evidence study.Evidence

	// AwaitQuiet, if set, follows a disturbed run of the given length, and reports whether to take it again.
	AwaitQuiet func(context.Context, time.Duration) bool
}

// Gather records the given kinds at a setting. Whatever cannot be had is noted
// in the evidence. If ctx is cancelled it stops, and the evidence is incomplete.
func (g *Gatherer) Gather(ctx context.Context, s study.Setting, kinds ...study.Recording) {
	if g.Evidence.At(s) == nil {
		g.Evidence.Profiles = append(g.Evidence.Profiles, study.Profile{Setting: s})
	}
	p := g.Evidence.At(s)
	for _, kind := range kinds {
		var err error
		switch {
		case kind == study.CPUProfile && p.CPU == nil:
			p.CPU, err = g.profile(ctx, s, kind, g.Duration)
		case kind == study.BlockProfile && p.Block == nil:
			p.Block, err = g.profile(ctx, s, kind, g.Duration/5)
		case kind == study.MutexProfile && p.Mutex == nil:
			p.Mutex, err = g.profile(ctx, s, kind, g.Duration/5)
		case kind == study.ExecutionTrace && p.Trace == nil:
			path := g.path(s, kind)
			_, err = g.run(ctx, s, Request{Kind: kind, Path: path, Duration: max(g.Duration/15, shortestTrace)})
			if err == nil {
				p.Trace, err = readTrace(path, g.Profiler.Code())
			}
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			g.Evidence.Missing = append(g.Evidence.Missing, fmt.Sprintf("The %s evidence at %s is missing: %v.", kind, s, err))
		}
	}
}

// run makes an extra run, and again if outside load disturbed it. If that keeps happening, the evidence says so.
func (g *Gatherer) run(ctx context.Context, s study.Setting, r Request) (Run, error) {
	const mostTries = 3
	for try := 1; ; try++ {
		run, err := g.Profiler.Profile(ctx, s, r)
		if err != nil || !run.Crowded || g.Evidence.Crowded {
			return run, err
		}
		if try == mostTries || g.AwaitQuiet != nil && !g.AwaitQuiet(ctx, r.Duration) {
			g.Evidence.Crowded = true
			return run, nil
		}
	}
}

func (g *Gatherer) path(s study.Setting, kind study.Recording) string {
	name := g.Prefix + "_" + study.FileName(s.String()) + "." + string(kind)
	if kind != study.ExecutionTrace {
		name += ".pprof"
	}
	return filepath.Clean(name)
}

// profile returns where one run's time went.
func (g *Gatherer) profile(
	ctx context.Context, s study.Setting, kind study.Recording, d time.Duration,
) (*study.Spent, error) {
	code, r := g.Profiler.Code(), Request{Kind: kind, Path: g.path(s, kind), Duration: d}
	if kind == study.CPUProfile && g.setupMatters() {
		r.TracePath = r.Path + ".trace"
		defer os.Remove(r.TracePath)
	}
	run, err := g.run(ctx, s, r)
	if err != nil {
		return nil, err
	}
	spent := &study.Spent{Wall: run.Wall, Ops: run.Ops}
	var samples []sample
	if r.TracePath == "" {
		samples, err = readProfile(r.Path)
	} else {
		samples, spent.Wall, err = readTimedSamples(r.TracePath)
		spent.Ops *= spent.Wall / run.Wall
	}
	if err != nil {
		return nil, err
	}
	if kind == study.CPUProfile {
		spent.Sites, spent.Parent = cpuSites(samples, code)
	} else {
		spent.Sites = waitSites(samples, code)
	}
	return spent, nil
}

// setupMatters reports whether a trace has shown so much set-up that a CPU profile must leave it out.
func (g *Gatherer) setupMatters() bool {
	return slices.ContainsFunc(g.Evidence.Profiles, func(p study.Profile) bool {
		return p.Trace != nil && p.Trace.Untimed > 0.15*p.Trace.Wall
	})
}

// TryGC measures what a setting gains from collecting less often, in alternating runs.
func (g *Gatherer) TryGC(ctx context.Context, s study.Setting) {
	const pairs = 3
	trial := &study.GCTrial{GOGC: "800"}
	for range pairs {
		var perOp [2]float64
		for i, env := range [][]string{nil, {"GOGC=" + trial.GOGC}} {
			run, err := g.run(ctx, s, Request{Duration: g.Duration / 6, Env: env})
			if err != nil {
				missing := fmt.Sprintf("The run with GOGC=%s is missing: %v.", trial.GOGC, err)
				g.Evidence.Missing = append(g.Evidence.Missing, missing)
				return
			}
			perOp[i] = run.Wall / run.Ops
		}
		trial.Gains = append(trial.Gains, perOp[0]/perOp[1])
	}
	g.Evidence.GC = trial
}
