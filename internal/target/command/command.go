// Package command measures any command line.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// A Config describes a command. Placeholders in it stand for axes.
type Config struct {
	Args  []string
	Shell bool   // Args, joined, are a shell script
	Input string // a file for its stdin

	// Shell scripts, all untimed: before a study, before each run, and after a study.
	Setup, Prepare, Cleanup string

	ShowOutput bool
	SameOutput bool           // fail a setting whose stdout differs from the smallest one's
	Metric     *regexp.Regexp // finds the sample's value in the output; nil to time the run
	Unit       string         // of that value
}

// Check refuses what would fail or mislead, before anything is measured.
func (c Config) Check(axes, by []study.Axis) error {
	if len(c.Args) == 0 {
		return errors.New("no command to measure; put it after --, as in: sweetspot run -p n=1..4 -- make -j{n}")
	}
	perRun := append(slices.Clone(c.Args), c.Input, c.Prepare)
	if err := target.CheckUse(slices.Concat(axes, by), append(perRun, c.Setup, c.Cleanup)); err != nil {
		return err
	}
	for _, a := range axes {
		if target.Mentions(c.Setup+c.Cleanup, a.Name) {
			return fmt.Errorf("-setup and -cleanup run once for all settings, so {%s} has no value there; use -prepare, or -by", a.Name)
		}
	}
	return nil
}

// CheckFiles refuses a missing program or input file, unless a script may yet make it.
func (c Config) CheckFiles(settings []study.Setting) error {
	if c.Prepare != "" && !c.Shell && !strings.ContainsAny(c.Args[0], `/\`) {
		c.Input = ""
	} else if c.Prepare != "" {
		return nil
	}
	for _, s := range settings {
		program := c.argv(s)[0]
		if _, err := exec.LookPath(program); err != nil && !strings.Contains(program, "{") {
			fix := "check its name and your PATH"
			if strings.ContainsAny(program, " |;&<>") {
				fix = "give the arguments separately, or add -shell"
			} else if _, err := os.Stat(program); err == nil && !strings.ContainsAny(program, `/\`) {
				fix = "write ./" + program
			}
			return fmt.Errorf("cannot run %q: %w; %s", program, errors.Unwrap(err), fix)
		}
		if input := target.Expand(c.Input, s); input != "" && !strings.Contains(input, "{") {
			if info, err := os.Stat(input); err != nil {
				return fmt.Errorf("-input: %w; name a file that every run can read", err)
			} else if info.IsDir() || info.Mode()&os.ModeNamedPipe != 0 {
				return fmt.Errorf("-input %s cannot be read again for each run; name a regular file", input)
			}
		}
	}
	return nil
}

func (c Config) argv(s study.Setting) []string {
	if c.Shell {
		return script(strings.Join(c.Args, " "), s)
	}
	return target.ExpandAll(c.Args, s)
}

// A Target runs a command for one study.
type Target struct {
	config Config
	by     study.Setting
	runs   proc.Launcher
	hooks  proc.Launcher // apart, so that a server started by a script outlives each run

	reference study.Setting // the first setting that ran
	digest    string        // of its stdout
	leftOut   string        // the unit that follows the metric's number, outside the pattern's group
}

// New returns a target for the workload by. Output that is shown goes to stderr.
func New(c Config, by study.Setting, stderr io.Writer) *Target {
	return &Target{config: c, by: by, runs: proc.Launcher{Stderr: stderr}, hooks: proc.Launcher{Stderr: stderr}}
}

// Open runs the set-up script.
func (t *Target) Open(ctx context.Context) error {
	return flatten(t.hook(ctx, "-setup", t.config.Setup, t.by, 0))
}

// Close runs the clean-up script, and ends whatever the scripts left running.
func (t *Target) Close() error {
	const patience = 10 * time.Minute
	err := flatten(t.hook(context.Background(), "-cleanup", t.config.Cleanup, t.by, patience))
	return errors.Join(err, t.runs.Close(), t.hooks.Close())
}

// flatten turns the failure of a script that belongs to no setting into a plain error.
func flatten(err error) error {
	if f, ok := errors.AsType[*study.Failure](err); ok {
		return errors.New(strings.TrimSpace(f.Reason + "\n" + f.Output))
	}
	return err
}

func (t *Target) hook(ctx context.Context, flag, text string, s study.Setting, timeout time.Duration) error {
	if text == "" {
		return nil
	}
	r, err := t.hooks.Run(ctx, proc.Spec{
		Args: script(text, s), Env: scriptEnv(s), Timeout: timeout, Show: t.config.ShowOutput, Linger: true,
	})
	if err != nil {
		return err
	}
	if f := r.Failure(); f != nil {
		f.Reason = flag + " failed: " + f.Reason
		return f
	}
	return nil
}

// Run measures one run of the command.
func (t *Target) Run(ctx context.Context, setting study.Setting, timeout time.Duration) (study.Sample, error) {
	c, s := t.config, slices.Concat(t.by, setting)
	if err := t.hook(ctx, "-prepare", c.Prepare, s, timeout); err != nil {
		return study.Sample{}, err
	}
	cpus, err := target.CPUs(s)
	if err != nil {
		return study.Sample{}, err
	}
	spec := proc.Spec{
		Args: c.argv(s), Env: target.Environ(s), Stdin: target.Expand(c.Input, s), CPUs: cpus,
		Timeout: timeout, Show: c.ShowOutput, Digest: c.SameOutput,
	}
	if c.Shell {
		spec.Env = scriptEnv(s)
	}
	if c.Metric != nil {
		spec.Keep = []string{c.Metric.String()}
	}
	r, err := t.runs.Run(ctx, spec)
	if err != nil {
		return study.Sample{}, err
	}
	if f := r.Failure(); f != nil {
		return study.Sample{}, f
	}
	if err := t.compareOutput(setting, r.Digest); err != nil {
		return study.Sample{}, err
	}
	sample := study.Timed(r.Usage.Wall)
	sample.Usage = &r.Usage
	if c.Metric != nil {
		sample.Readings[0].Unit = c.Unit
		sample.Readings[0].Value, err = t.readMetric(r)
		r.Usage.Ops = 0 // a load generator does a different amount of work each time
	}
	return sample, err
}

func (t *Target) compareOutput(s study.Setting, digest string) error {
	switch {
	case t.digest == "":
		t.reference, t.digest = s, digest
	case digest != t.digest && s.Equal(t.reference):
		return &study.Failure{Reason: "its stdout differs from one run to the next; make it repeatable, or drop -same-output"}
	case digest != t.digest:
		return &study.Failure{Reason: fmt.Sprintf("its stdout (%s) differs from that of %s (%s); "+
			"if only the order varies, sort it", digest, t.reference, t.digest)}
	}
	return nil
}

// Title returns the command as one would type it.
func (c Config) Title() string {
	if c.Shell {
		return strings.Join(c.Args, " ")
	}
	return Quote(c.Args)
}

var windows = runtime.GOOS == "windows"
