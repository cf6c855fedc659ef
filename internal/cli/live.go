package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/observe/machine"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/command"
)

func sweepFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.DurationFlag{Category: aboutLength, Name: "budget", HideDefault: true, Usage: "start no round of a study after this `TIME`"},
		&urfave.IntFlag{Category: aboutLength, Name: "rounds", HideDefault: true, Usage: "run every setting exactly `N` times, with no racing"},
		&urfave.IntFlag{Category: aboutLength, Name: "warmup", Value: 1, Usage: "discard `N` runs of each setting first"},
		&urfave.DurationFlag{Category: aboutLength, Name: "timeout", HideDefault: true, Usage: "end a run after this `TIME` (default: 10m, or 20× the slowest)"},
		&urfave.Uint64Flag{Category: aboutLength, Name: "seed", HideDefault: true, Usage: "shuffle the rounds by this `NUMBER`"},
		toggle(aboutLength, "resume", "continue the journal of this same command"),
		text(aboutOutput, "journal", "record the samples in `FILE` (default: in the state directory)"),
	}
}

func explainFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.BoolFlag{Category: aboutAnswer, Name: "explain", Value: true, Usage: "take profiles afterwards, to find the limit; -explain=false skips them"},
		text(aboutOutput, "profiles", "keep the profiles and traces in `DIR`"),
	}
}

// A live is a command that measures. It owns the journal, the temporary folder and the printing of parts.
type live struct {
	*app
	common
	plan    sweep.Plan
	machine study.Machine
	temp    string

	header   journal.Header
	session  measure.Session
	progress progress
	printer  *report.Printer // nil unless the format is text
	studies  []*study.Record
	broken   []result.Experiment // whose set-up failed
}

// measuring returns the action of a command that measures. Whatever ends body,
// the samples that it took are reported, and nothing is left behind.
func (a *app) measuring(body func(context.Context, *live) error) urfave.ActionFunc {
	return func(ctx context.Context, c *urfave.Command) error {
		o, err := readCommon(c)
		if err != nil {
			return err
		}
		l := &live{app: a, common: o, machine: machine.Describe()}
		l.progress = progress{app: a, line: decorated(a.stderr) && !c.Bool("show-output")}
		if err := l.readPlan(); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		defer func() { os.RemoveAll(l.temp) }()
		if err = body(ctx, l); ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = nil
		}
		return cmp.Or(errors.Join(err, l.finish(ctx)), ctx.Err())
	}
}

func (l *live) readPlan() error {
	c := l.flags
	l.plan = sweep.Plan{Warmup: c.Int("warmup"), Rounds: c.Int("rounds"), Budget: c.Duration("budget"), Timeout: c.Duration("timeout")}
	switch p := l.plan; {
	case p.Warmup < 0:
		return usagef("-warmup %d: give 0 or more runs", p.Warmup)
	case c.IsSet("rounds") && (p.Rounds < 1 || p.Rounds > study.MaxRound):
		return usagef("-rounds %d: give from 1 to %d rounds", p.Rounds, study.MaxRound)
	case c.IsSet("budget") && p.Budget <= 0:
		return usagef("-budget %s: give a positive time, such as 30s", p.Budget)
	case c.IsSet("timeout") && p.Timeout <= 0:
		return usagef("-timeout %s: give a positive time, such as 30s", p.Timeout)
	case c.IsSet("profiles") && !c.Bool("explain"):
		return usagef("with -explain=false there are no profiles for -profiles to keep; give one of them")
	}
	return l.keep(c.String("journal"))
}

// makeTemp makes the folder for binaries, data and profiles, and the one that -profiles names.
func (l *live) makeTemp() (err error) {
	if l.temp, err = os.MkdirTemp("", "sweetspot"); err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w; point TMPDIR at a writable one", err)
	}
	if l.temp, err = filepath.Abs(l.temp); err != nil {
		return err
	}
	l.session.Profiles, err = filepath.Abs(cmp.Or(l.flags.String("profiles"), l.temp))
	if err == nil {
		err = os.MkdirAll(l.session.Profiles, 0o777)
	}
	if err == nil {
		err = report.CheckPath(filepath.Join(l.session.Profiles, "probe.txt"))
	}
	if err != nil {
		return usagef("-profiles %s: cannot write there; choose another folder", l.flags.String("profiles"))
	}
	return nil
}

// identity returns what must be the same for samples to be pooled: the folder,
// the arguments, the flags that say what to measure, and the code if that is known.
func (l *live) identity(code []string) []string {
	c := l.flags
	dir, _ := os.Getwd()
	id := slices.Concat([]string{c.Name, dir}, c.Args().Slice(), []string{"--"}, l.rest, code)
	for _, f := range c.Flags {
		name := f.Names()[0]
		if group, ok := f.(urfave.CategorizableFlag); ok && f.IsSet() && (group.GetCategory() == aboutWhat || name == "metric" || name == "better") {
			id = append(id, fmt.Sprintf("-%s=%#v", name, f.Get()))
		}
	}
	return id
}

// begin opens the journal and starts the text. It comes after every refusal, and before the first run.
func (l *live) begin(studies int, code ...string) error {
	again := slices.DeleteFunc(slices.Clone(l.args[:len(l.args)-len(l.rest)]), func(arg string) bool { return arg == "-resume" || arg == "--resume" })
	l.header = journal.Header{
		Started: time.Now().Truncate(time.Second), Seed: 1 + uint64(rand.Uint32()), Identity: l.identity(code),
		Command: "sweetspot " + command.Quote(append(again, l.rest...)),
	}
	if l.flags.IsSet("seed") {
		l.header.Seed = l.flags.Uint64("seed")
	}
	if err := l.openJournal(l.flags.String("journal")); err != nil {
		return usage(err)
	}
	l.session.Now, l.session.Progress, l.progress.studies = time.Now, l.progress.update, studies
	if l.format == report.Text {
		l.printer = l.app.printer()
		l.printer.Begin(&result.Report{Machines: []study.Machine{l.machine}})
	}
	return nil
}

func (l *live) openJournal(path string) (err error) {
	if !l.flags.Bool("resume") {
		if path == "" {
			path, err = journal.NewPath(time.Now())
		}
		if err == nil {
			l.session.Journal, err = journal.Create(path, l.header)
		}
		return err
	}
	if path == "" {
		if path, err = journal.Latest(l.header.Identity); err != nil {
			return err
		}
	}
	old, err := journal.ReadHeader(path)
	if err != nil {
		return fmt.Errorf("cannot resume: %w; check -journal, or leave out -resume", err)
	}
	if !slices.Equal(old.Identity, l.header.Identity) {
		return fmt.Errorf("cannot resume: %s is of another command, folder or code; it was made by: %s", path, old.Command)
	}
	l.header.Started, l.header.Seed = old.Started, old.Seed
	l.session.Journal, l.session.Resumed, err = journal.Reopen(path)
	return err
}

// newStudy returns a study with this command's machine and rule.
func (l *live) newStudy(name string, source study.Source, metric study.Metric, by study.Setting) *study.Record {
	return study.NewRecord(study.Plan{Name: name, Source: source, Machine: l.machine, By: by, Objective: metric, Rule: l.rule})
}

// measure takes one study's samples.
func (l *live) measure(ctx context.Context, job measure.Job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if job.Plan.Seed = l.header.Seed; !l.flags.Bool("explain") {
		job.Profile = 0
	}
	l.progress.study++
	defer l.progress.clear()
	err := l.session.Measure(ctx, job)
	if err == nil || job.Study.LastRound() > 0 {
		l.studies = append(l.studies, job.Study)
	}
	return err
}

// step runs f, and then prints whatever it measured.
func (l *live) step(f func() error) error {
	studies, broken := len(l.studies), len(l.broken)
	err := f()
	if l.printer != nil {
		part := conclude(l.studies[studies:], judge.Gates{})
		part.Experiments = append(part.Experiments, l.broken[broken:]...)
		l.printer.Part(part)
	}
	return err
}

func (l *live) finish(ctx context.Context) error {
	w := l.session.Journal
	if w == nil {
		return nil
	}
	err := w.Close()
	if len(l.studies)+len(l.broken) == 0 {
		if l.session.Resumed == nil {
			os.Remove(w.Path()) // it holds nothing, and would stand in the way of the next try
		}
		return err
	}
	r := conclude(l.studies, l.gates)
	r.Experiments = append(r.Experiments, l.broken...)
	r.Command, r.Started, r.Seed = l.header.Command, l.header.Started, l.header.Seed
	err = errors.Join(err, l.deliver(r, l.common, l.printer))
	if ctx.Err() != nil {
		l.hint("Interrupted. The samples are saved, and -resume continues from them.")
	}
	return err
}
