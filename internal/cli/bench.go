package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/measure"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/gobench"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// The flags of go build that are passed on.
var (
	buildValues  = []string{"tags", "gcflags", "ldflags", "asmflags", "mod", "modfile", "overlay", "pgo"}
	buildToggles = []string{"race", "trimpath"}
)

func (a *app) benchCommand() *urfave.Command {
	flags := []urfave.Flag{
		&urfave.StringFlag{Category: aboutWhat, Name: "bench", Value: ".", Usage: "run the benchmarks that match `REGEXP`, as go test does"},
		text(aboutWhat, "benchtime", "run each timed loop for this `TIME`, or a count such as 100x (default: 100ms)"),
		text(aboutWhat, "base", "also build the git revision `REF`, and compare in interleaved rounds"),
		axisFlag(), failSlowerFlag(),
		&urfave.BoolFlag{Name: "benchmem", Hidden: true}, // always on
	}
	for _, name := range buildValues {
		flags = append(flags, text(aboutWhat, name, "pass this `VALUE` on to go build"))
	}
	for _, name := range buildToggles {
		flags = append(flags, toggle(aboutWhat, name, "pass this on to go build"))
	}
	return &urfave.Command{
		Name: "bench", Usage: "sweep Go benchmarks, and say what limits them",
		UsageText: "sweetspot bench [PACKAGE...] -bench REGEXP [-p AXIS...] [flags] [-- TEST-BINARY-ARGS]",
		Description: `With no -p, GOMAXPROCS is swept. A setting in the names of sub-benchmarks,
such as workers=8, becomes an axis by itself.

` + axesHelp + `

Examples:
  sweetspot bench ./... -bench Parse
  sweetspot bench log -bench Concurrent
  sweetspot bench github.com/patrickmn/go-cache@latest -bench CacheGetConcurrentNot
  sweetspot bench -bench Pool -p WORKERS=1..64x2 -o pool.html
  sweetspot bench -bench Encode -axis name -p GOMAXPROCS=1
  sweetspot bench -bench Pool -base main -fail-slower 5%`,
		Flags: slices.Concat(axesFlags(), flags, sweepFlags(), explainFlags(), commonFlags(),
			metricFlags("judge by this `UNIT` instead of time, such as MB/s")),
		Action: a.measuring(bench),
	}
}

func (l *live) benchSuite() (*gobench.Suite, error) {
	c := l.flags
	s := &gobench.Suite{
		Packages: c.Args().Slice(), Bench: c.String("bench"), Keys: c.StringSlice("axis"), Base: c.String("base"),
		Runner:  gobench.Runner{Args: l.rest, Procs: l.machine.Parallelism(), ShowOutput: c.Bool("show-output")},
		Timeout: cmp.Or(l.plan.Timeout, 10*time.Minute),
	}
	var err error
	if s.Axes, s.By, err = l.sweptAxes(); err != nil {
		return nil, err
	}
	if c.IsSet("benchtime") {
		if s.Benchtime, err = gobench.ParseBenchtime(c.String("benchtime")); err != nil {
			return nil, usage(err)
		}
	}
	if l.gates.FailSlower != nil && s.Base == "" {
		return nil, usagef("-fail-slower needs something to compare with; add -base REF, or use sweetspot compare")
	}
	for _, name := range slices.Concat(buildValues, buildToggles) {
		if c.IsSet(name) {
			s.Builder.Flags = append(s.Builder.Flags, fmt.Sprintf("-%s=%v", name, c.Value(name)))
		}
	}
	name, _ := benchtext.Unit(c.String("metric"))
	metric, err := l.metric(name)
	s.Template = *l.newStudy("", study.Benchmark, metric, nil)
	return s, err
}

func bench(ctx context.Context, l *live) error {
	suite, err := l.benchSuite()
	if err != nil {
		return err
	}
	if err := l.makeTemp(); err != nil {
		return err
	}
	suite.Builder.Temp, suite.Runner.Launcher = l.temp, &proc.Launcher{Stderr: l.stderr}
	defer suite.Runner.Launcher.Close()
	found, err := suite.Find(ctx)
	if _, ok := errors.AsType[gobench.Refusal](err); ok {
		return usage(err)
	} else if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	comparisons := 0
	for _, f := range found {
		if f.Study.Kind == study.Versus {
			comparisons += max(len(f.Study.Points)/2, 1)
		}
	}
	l.machine = found[0].Study.Machine // with the toolchain's version of Go
	if err := l.begin(len(found), suite.Digests...); err != nil {
		return err
	}
	plan := l.plan
	plan.Hold = measure.HoldForGates(l.gates, len(found), comparisons)
	plan.Warmup = max(plan.Warmup, 1) // which finds the iteration count
	for _, f := range found {
		job := measure.Job{Study: f.Study, Target: f.Target, Plan: plan, Profile: 1500 * time.Millisecond}
		if err := l.step(func() error { return l.measure(ctx, job) }); err != nil {
			return err
		}
	}
	return nil
}
