package command

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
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

// check refuses what would fail or mislead, before anything is measured.
func (c Config) check(axes, by []study.Axis) error {
	if len(c.Args) == 0 {
		return errors.New("no command to measure; put it after --, as in: sweetspot run -p n=1..4 -- make -j{n}")
	}
	perRun := append(slices.Clone(c.Args), c.Input, c.Prepare)
	if err := target.CheckUse(slices.Concat(axes, by), append(perRun, c.Setup, c.Cleanup)); err != nil {
		return err
	}
	for _, a := range slices.Concat(axes, by) {
		text, _ := c.shellText()
		for _, script := range []string{text, c.Setup, c.Prepare, c.Cleanup} {
			if err := checkHereDocuments(script, a); err != nil {
				return err
			}
		}
	}
	for _, a := range axes {
		if target.Mentions(c.Setup+c.Cleanup, a.Name) {
			return fmt.Errorf("-setup and -cleanup run once for all settings, so {%s} has no value there; "+
				"use -prepare, or -by", a.Name)
		}
	}
	return nil
}

// checkFiles refuses a missing program or input file, unless a script may yet make it.
func (c Config) checkFiles(settings []study.Setting) error {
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
	args := target.ExpandAll(c.Args, s)
	if text, ok := c.shellText(); ok {
		args[2] = substitute(text, s, asItIs)
	}
	return args
}

// shellText returns the script that the command gives to a shell, by -shell or as in sh -c SCRIPT.
func (c Config) shellText() (string, bool) {
	if c.Shell {
		return strings.Join(c.Args, " "), true
	}
	isShell := slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(c.Args[0]))
	if isShell && len(c.Args) > 2 && strings.HasPrefix(c.Args[1], "-") && strings.HasSuffix(c.Args[1], "c") {
		return c.Args[2], true
	}
	return "", false
}

// title returns the command as one would type it.
func (c Config) title() string {
	if c.Shell {
		return strings.Join(c.Args, " ")
	}
	return Quote(c.Args)
}
