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
	"github.com/sweetspot/sweetspot/internal/target"
)

func (a *app) labCommand() *urfave.Command {
	const warmups = 0 // each run is a fresh process that makes its own data, so none warms another
	return &urfave.Command{
		Name: "lab", Usage: "test Go's concurrency folklore on this machine", UsageText: "sweetspot lab [NAME...] [flags]",
		Description: `The whole lab takes about two minutes, and prints a scoreboard, a ladder of costs
and what they mean for your code. A named experiment, or -v, prints its tables too.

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
		}, sweepFlags(warmups, runTimeout), explainFlags(), commonFlags()),
		ShellComplete: func(ctx context.Context, c *urfave.Command) {
			urfave.DefaultCompleteWithFlags(ctx, c)
			if !strings.HasPrefix(a.args[len(a.args)-2], "-") {
				for _, e := range lab.Experiments {
					fmt.Fprintln(a.stdout, e.Name)
				}
			}
		},
		Action: a.measuring((*live).labSuite),
	}
}

func (l *live) labSuite() (target.Suite, error) {
	c := l.flags
	experiments, err := lab.Select(append(c.Args().Slice(), l.rest...))
	if err != nil {
		return nil, target.Refuse(err)
	}
	opts := lab.Options{Template: l.template, Full: c.Bool("full"), Dir: c.String("dir"), Keep: c.String("keep")}
	opts.Axes, err = readAxes(c, "p")
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(lab.Check(experiments, opts), checkAxes(opts.Axes, nil)); err != nil {
		return nil, target.Refuse(err)
	}
	if c.Bool("list") {
		return nil, l.listLab(experiments, opts)
	}
	l.brief = c.NArg()+len(l.rest) == 0 && !c.Bool("v")
	l.progress.asOne = true
	if !c.IsSet("budget") && !c.IsSet("rounds") {
		l.progress.expected = lab.Longest(experiments, opts)
	}
	return lab.Suite{Experiments: experiments, Options: opts}, nil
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
