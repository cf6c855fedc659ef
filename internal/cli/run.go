package cli

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/measure"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/command"
)

const axesHelp = `Axes:
  -p workers=1,2,8        as listed, from the smallest
  -p workers=1..8         every integer; also 0..100+25 and 1..64x2
  -p workers              searched for
  -p GOMAXPROCS=1,2       a name in capitals is also set in the environment
  -p cores=1..4           holds the process to that many CPUs (Linux)
  -by size=1K,1M          a workload: one study for each value`

func axesFlags() []urfave.Flag {
	return []urfave.Flag{
		list(aboutWhat, "p", "sweep this `AXIS`, such as workers=1..8"),
		list(aboutWhat, "by", "make a study for each value of this `AXIS`"),
		toggle(aboutOutput, "show-output", "copy what the runs print to stderr"),
	}
}

func (a *app) runCommand() *urfave.Command {
	return &urfave.Command{
		Name: "run", Usage: "sweep any command", UsageText: "sweetspot run -p AXIS... [flags] -- COMMAND [ARG...]",
		Description: `{name} in the command stands for the value of an axis.

` + axesHelp + `

Examples:
  sweetspot run -p threads=1..8x2 -- pigz -p {threads} -c -k big.tar
  sweetspot run -p jobs -prepare 'make clean' -- make -j{jobs}
  sweetspot run -p GOGC=100,400,off -max-memory 1G -- ./build-index
  sweetspot run -p c -metric 'rps=Requests/sec:\s+(\S+)' -- ./load -c {c}`,
		Flags: slices.Concat(axesFlags(), []urfave.Flag{
			toggle(aboutWhat, "shell", "run the command with the system's shell"),
			text(aboutWhat, "input", "give each run `FILE` as its stdin"),
			text(aboutWhat, "setup", "run `SCRIPT` before each study"),
			text(aboutWhat, "prepare", "run `SCRIPT` before each run, untimed"),
			text(aboutWhat, "cleanup", "run `SCRIPT` after each study"),
			toggle(aboutWhat, "same-output", "fail a setting whose stdout differs from the smallest one's"),
		}, sweepFlags(), commonFlags(), metricFlags("judge by a number in the output instead of time: `UNIT=REGEXP`")),
		Action: a.measuring(run),
	}
}

// sweptAxes reads -p and -by.
func (l *live) sweptAxes() (axes, by []study.Axis, err error) {
	if axes, err = readAxes(l.flags, "p"); err == nil {
		by, err = readAxes(l.flags, "by")
	}
	return axes, by, cmp.Or(err, usage(checkAxes(axes, by)))
}

// firstValues gives an axis that is to be searched for the value that a search starts from.
func firstValues(axes []study.Axis) []study.Axis {
	axes = slices.Clone(axes)
	for i := range axes {
		if len(axes[i].Values) == 0 {
			axes[i].Values = []string{"1"}
		}
	}
	return axes
}

func (l *live) commandConfig() (command.Config, study.Metric, error) {
	c := l.flags
	config := command.Config{
		Args: l.rest, Shell: c.Bool("shell"), Input: c.String("input"), ShowOutput: c.Bool("show-output"), SameOutput: c.Bool("same-output"),
		Setup: c.String("setup"), Prepare: c.String("prepare"), Cleanup: c.String("cleanup"),
	}
	if c.NArg() > 0 && l.rest != nil {
		return config, study.Time, usagef("%q stands before --; give each axis its own -p, and put the whole command after --", c.Args().First())
	} else if c.NArg() > 0 {
		config.Args = c.Args().Slice()
	}
	name, pattern, _ := strings.Cut(c.String("metric"), "=")
	if c.IsSet("metric") {
		if name == "" || pattern == "" {
			return config, study.Time, usagef(`-metric needs a unit and a pattern that finds the number, as in -metric 'req/s=rate: (\S+)'`)
		}
		var err error
		if config.Metric, err = regexp.Compile(pattern); err != nil {
			return config, study.Time, usagef("-metric: %w", err)
		}
	}
	config.Unit = name
	metric, err := l.metric(name)
	return config, metric, err
}

func run(ctx context.Context, l *live) error {
	axes, by, err := l.sweptAxes()
	if err != nil {
		return err
	}
	config, metric, err := l.commandConfig()
	if err := cmp.Or(err, usage(config.Check(axes, by))); err != nil {
		return err
	}
	settings := func(workload study.Setting) (all []study.Setting) {
		for _, s := range study.Grid(firstValues(axes)) {
			all = append(all, slices.Concat(workload, s))
		}
		return all
	}
	workloads := study.Grid(by)
	for _, workload := range workloads {
		if config.Setup == "" { // which may make the files
			if err := config.CheckFiles(settings(workload)); err != nil {
				return usage(err)
			}
		}
	}
	if err := cmp.Or(l.keep(config.Input), l.checkSpeedupGate(axes)); err != nil {
		return err
	}
	if err := l.begin(len(workloads)); err != nil {
		return err
	}
	job := measure.Job{Plan: l.plan}
	if job.Plan.Hold = measure.HoldForGates(l.gates, len(workloads), 0); config.SameOutput {
		job.Plan.Warmup = max(job.Plan.Warmup, 1) // which gives the smallest setting's output first
	}
	for _, workload := range workloads {
		target := command.New(config, workload, l.stderr)
		job.Study, job.Target = l.newStudy(config.Title(), study.Command, metric, workload), target
		job.Study = study.NewRecord(job.Study.WithAxes(axes...))
		err := target.Open(ctx)
		if err == nil {
			err = usage(config.CheckFiles(settings(workload)))
		}
		if err == nil {
			err = l.step(func() error { return l.measure(ctx, job) })
		}
		if err := errors.Join(err, target.Close()); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

func (l *live) checkSpeedupGate(axes []study.Axis) error {
	if l.gates.MinSpeedup > 0 && !slices.ContainsFunc(axes, func(a study.Axis) bool { return len(a.Values) != 1 }) {
		return usagef("-min-speedup needs settings to compare; give -p several values")
	}
	return nil
}
