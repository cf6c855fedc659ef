package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/lab"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

func (a *app) labCommand() *urfave.Command {
	return &urfave.Command{
		Name: "lab", Usage: "test Go's concurrency folklore on this machine", UsageText: "sweetspot lab [NAME...] [flags]",
		Description: `Each experiment prints its tables, then its claims with what was measured.
The whole lab takes about two minutes.

Examples:
  sweetspot lab -o lab.html
  sweetspot lab -list
  sweetspot lab ladder latency spawn
  sweetspot lab buffer -p buffer=0,1,10..100+30 -p size=1M
  sweetspot lab hash -dir ~/photos`,
		Flags: slices.Concat([]urfave.Flag{
			toggle(aboutOutput, "list", "list the experiments, with the axes and sizes of each"),
			toggle(aboutWhat, "full", "use the full sizes, which takes about eight times as long"),
			list(aboutWhat, "p", "replace an `AXIS` or a size"),
			text(aboutWhat, "dir", "hash the files in `DIR` instead of generated ones"),
			text(aboutOutput, "keep", "leave the generated files in `DIR`"),
		}, sweepFlags(), explainFlags(), commonFlags()),
		ShellComplete: func(ctx context.Context, c *urfave.Command) {
			if urfave.DefaultCompleteWithFlags(ctx, c); !strings.HasPrefix(a.args[len(a.args)-2], "-") {
				for _, e := range lab.Experiments {
					fmt.Fprintln(a.stdout, e.Name)
				}
			}
		},
		Action: a.measuring(runLab),
	}
}

func runLab(ctx context.Context, l *live) error {
	c := l.flags
	experiments, err := lab.Select(append(c.Args().Slice(), l.rest...))
	if err != nil {
		return usage(err)
	}
	opts := lab.Options{Machine: l.machine, Rule: l.rule, Full: c.Bool("full"), Dir: c.String("dir"), Keep: c.String("keep")}
	if opts.Axes, err = readAxes(c, "p"); err != nil {
		return err
	}
	if err := cmp.Or(lab.Check(experiments, opts), checkAxes(opts.Axes, nil)); err != nil {
		return usage(err)
	}
	if c.Bool("list") {
		return l.listLab(experiments, opts)
	}
	if err := l.makeTemp(); err != nil {
		return err
	}
	if err := l.begin(0); err != nil {
		return err
	}
	if opts.Temp = l.temp; !c.IsSet("budget") && !c.IsSet("rounds") {
		l.progress.promise("Expect up to " + quantity.Roughly(lab.Longest(experiments, opts).Seconds()))
	}
	l.progress.promised = true
	launcher := &proc.Launcher{Stderr: l.stderr}
	defer launcher.Close()
	for _, e := range experiments {
		if err := l.step(func() error { return l.experiment(ctx, e, opts, launcher) }); err != nil {
			return err
		}
	}
	return nil
}

// experiment measures each study of e. A set-up that fails is reported, and does not stop the lab.
func (l *live) experiment(ctx context.Context, e *lab.Experiment, opts lab.Options, launcher *proc.Launcher) error {
	jobs, err := e.Jobs(ctx, opts, launcher)
	if err != nil && ctx.Err() == nil {
		l.broken = append(l.broken, result.Experiment{Name: e.Name, Question: e.Question, Error: err.Error()})
		return nil
	}
	for _, job := range jobs {
		own := job.Plan
		if job.Plan = l.plan; l.plan.Budget == 0 && l.plan.Rounds == 0 {
			job.Plan.Budget, job.Plan.Least = own.Budget, own.Least
		}
		job.Plan.Hold = own.Hold
		if err := l.measure(ctx, job); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *live) listLab(experiments []*lab.Experiment, opts lab.Options) error {
	const indent = 10
	var b strings.Builder
	for _, e := range experiments {
		fmt.Fprintf(&b, "%-*s%s\n", indent, e.Name, e.Question)
		for _, k := range e.Knobs(opts) {
			values := k.Values
			if len(values) > 10 {
				values = slices.Concat(values[:3], []string{"…"}, values[len(values)-1:])
			}
			fmt.Fprintf(&b, "%*s-p %s=%s\n", indent+2, "", k.Name, strings.Join(values, ","))
		}
	}
	_, err := io.WriteString(l.stdout, b.String())
	return err
}
