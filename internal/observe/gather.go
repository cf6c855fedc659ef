// Package observe takes profiles and traces, and boils them down to
// study.Evidence. It says where time went, and leaves the why to package explain.
package observe

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Kind is something that a run can record.
type Kind string

const (
	CPU   Kind = "cpu"
	Block Kind = "block"
	Mutex Kind = "mutex"
	Trace Kind = "trace"
)

// A Request describes one extra run. It records at most one thing, since profilers distort each other.
type Request struct {
	Kind     Kind // empty to record nothing
	Path     string
	Duration time.Duration // of the timed loop; zero for the set-up alone
	Env      []string
}

// A Run is the timed region of an extra run.
type Run struct {
	Wall, Ops float64
	Setup     bool // the recording also holds set-up work worth subtracting
}

// A Profiler is a target that can make extra runs.
type Profiler interface {
	Profile(ctx context.Context, s study.Setting, r Request) (Run, error)
	Code() Code
}

// A Gatherer collects the evidence about one study.
type Gatherer struct {
	Profiler Profiler
	Prefix   string        // of the files' paths
	Duration time.Duration // of a CPU profile; the other runs take a part of it
	Evidence study.Evidence
}

// Gather records the given kinds at a setting. Whatever cannot be had is noted
// in the evidence; the only error is that of a cancelled ctx.
func (g *Gatherer) Gather(ctx context.Context, s study.Setting, kinds ...Kind) error {
	if g.Evidence.At(s) == nil {
		g.Evidence.Profiles = append(g.Evidence.Profiles, study.Profile{Setting: s})
	}
	p := g.Evidence.At(s)
	for _, kind := range kinds {
		var err error
		switch {
		case kind == CPU && p.CPU == nil:
			p.CPU, err = g.profile(ctx, s, kind, g.Duration)
		case kind == Block && p.Block == nil:
			p.Block, err = g.profile(ctx, s, kind, g.Duration/5)
		case kind == Mutex && p.Mutex == nil:
			p.Mutex, err = g.profile(ctx, s, kind, g.Duration/5)
		case kind == Trace && p.Trace == nil:
			path := g.path(s, kind)
			if _, err = g.Profiler.Profile(ctx, s, Request{Kind: kind, Path: path, Duration: g.Duration / 15}); err == nil {
				p.Trace, err = readTrace(path, g.Profiler.Code())
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			g.Evidence.Missing = append(g.Evidence.Missing, fmt.Sprintf("The %s evidence at %s is missing: %v.", kind, s, err))
		}
	}
	return nil
}

func (g *Gatherer) path(s study.Setting, kind Kind) string {
	name := g.Prefix + "_" + study.FileName(s.String()) + "." + string(kind)
	if kind != Trace {
		name += ".pprof"
	}
	return filepath.Clean(name)
}

func (g *Gatherer) profile(ctx context.Context, s study.Setting, kind Kind, d time.Duration) (*study.Spent, error) {
	code, path := g.Profiler.Code(), g.path(s, kind)
	spent := accounts{all: ledger{}, parent: ledger{}}
	run, err := g.Profiler.Profile(ctx, s, Request{Kind: kind, Path: path, Duration: d})
	if err == nil {
		err = spent.addProfile(path, kind, code, 1)
	}
	if err == nil && run.Setup {
		path += ".setup"
		if _, err = g.Profiler.Profile(ctx, s, Request{Kind: kind, Path: path}); err == nil {
			err = spent.addProfile(path, kind, code, -1)
		}
	}
	if err != nil {
		return nil, err
	}
	return &study.Spent{Wall: run.Wall, Ops: run.Ops, Sites: spent.all.sites(code), Parent: spent.parent.sites(code)}, nil
}

// TryGC measures what a setting gains from collecting less often, in alternating runs.
func (g *Gatherer) TryGC(ctx context.Context, s study.Setting) error {
	const pairs = 3
	trial := &study.GCTrial{GOGC: "800"}
	for range pairs {
		var perOp [2]float64
		for i, env := range [][]string{nil, {"GOGC=" + trial.GOGC}} {
			run, err := g.Profiler.Profile(ctx, s, Request{Duration: g.Duration / 6, Env: env})
			if err != nil {
				g.Evidence.Missing = append(g.Evidence.Missing, fmt.Sprintf("The run with GOGC=%s is missing: %v.", trial.GOGC, err))
				return ctx.Err()
			}
			perOp[i] = run.Wall / run.Ops
		}
		trial.Gains = append(trial.Gains, perOp[0]/perOp[1])
	}
	g.Evidence.GC = trial
	return nil
}
