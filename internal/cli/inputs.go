package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/ingest"
	"github.com/sweetspot/sweetspot/internal/study"
)

func inputFlags() []urfave.Flag {
	return slices.Concat([]urfave.Flag{
		axisFlag(), text(aboutWhat, "decimal", "the decimal `MARK` in tables, where they don't show it: comma or point"),
	}, commonFlags(), metricFlags("judge by this `UNIT` or column instead of time"))
}

// readOptions returns what the flags settle about input files.
func (o common) readOptions() (ingest.Options, error) {
	c := o.flags
	opts := ingest.Options{Axes: c.StringSlice("axis"), Metric: c.String("metric"), Better: o.better}
	opts.Decimal = map[string]byte{"comma": ',', ",": ',', "point": '.', ".": '.'}[c.String("decimal")]
	if c.IsSet("decimal") && opts.Decimal == 0 {
		return opts, usagef("-decimal %s: give comma or point", c.String("decimal"))
	}
	return opts, nil
}

// read reads a file, or stdin for "-".
func (a *app) read(path string, opts ingest.Options) (*ingest.File, error) {
	in, name := a.stdin, "stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; check the name", path, errors.Unwrap(err))
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name the files in it", path)
		} else if err == nil && info.Size() > ingest.MaxSize {
			return nil, fmt.Errorf("%s: %w", path, ingest.ErrTooLarge)
		}
		in, name = file, path
	}
	debug.SetGCPercent(20) // samples hold no pointers, so collecting often costs little
	return ingest.Read(name, in, opts)
}

// applyRule applies the flags that change what counts as an answer.
func (o common) applyRule(studies []*study.Record) error {
	for _, st := range studies {
		if o.flags.IsSet("tolerance") {
			st.Rule.Tolerance = o.rule.Tolerance
		}
		if o.flags.IsSet("confidence") {
			st.Rule.Confidence = o.rule.Confidence
		}
		if o.flags.IsSet("max-memory") {
			st.Rule = st.Rule.WithMaxMemory(o.rule.MaxMemory())
			if !slices.ContainsFunc(st.Points, func(p study.Point) bool { return p.PeakRSS() > 0 }) {
				return usagef("-max-memory: %s has no readings of peak memory; "+
					"leave it out, or measure with sweetspot run", st.Name)
			}
		}
	}
	return nil
}
