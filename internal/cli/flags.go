package cli

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// The flags that several commands share, and what they mean.

// The headings of the help.
const (
	aboutWhat   = "1. What to measure"
	aboutLength = "2. How long"
	aboutAnswer = "3. The answer"
	aboutOutput = "4. Output"
)

func text(category, name, usage string) *urfave.StringFlag {
	return &urfave.StringFlag{Category: category, Name: name, Usage: usage}
}

func list(category, name, usage string) *urfave.StringSliceFlag {
	return &urfave.StringSliceFlag{Category: category, Name: name, Usage: usage}
}

func toggle(category, name, usage string) *urfave.BoolFlag {
	return &urfave.BoolFlag{Category: category, Name: name, Usage: usage, HideDefault: true}
}

func commonFlags() []urfave.Flag {
	return []urfave.Flag{
		text(aboutAnswer, "tolerance", "a setting within this `SHARE` of the best is as good (default: 5%)"),
		text(aboutAnswer, "confidence", "the `LEVEL` that an answer must reach (default: 95%)"),
		text(aboutOutput, "format", "write `FORMAT` to stdout: text, json, md, html, csv or bench"),
		list(aboutOutput, "o", "also write `FILE`, in the format of its extension"),
	}
}

func metricFlags(metric string) []urfave.Flag {
	return []urfave.Flag{
		text(aboutAnswer, "metric", metric),
		text(aboutAnswer, "better", "which `WAY` the metric improves: higher or lower"),
		text(aboutAnswer, "max-memory", "recommend no setting whose peak memory is over `SIZE`"),
		text(aboutAnswer, "min-speedup", "exit 3 if even the fastest setting is short of `RATIO`"),
		toggle(aboutAnswer, "fail-undecided", "exit 3 also if a gate cannot be decided"),
	}
}

func failSlowerFlag() urfave.Flag {
	return text(aboutAnswer, "fail-slower", "exit 3 if any setting got slower by more than `SHARE`")
}

func axisFlag() urfave.Flag {
	return list(aboutWhat, "axis", "the part of the names, or the column, with this `KEY` is an axis")
}

// common is what every command's flags say.
type common struct {
	flags         *urfave.Command
	rule          study.Rule
	better        study.Direction
	gates         study.Gates
	failUndecided bool
	format        report.Format
	files         []string
}

// readCommon also checks that the outputs can be written.
func readCommon(c *urfave.Command) (common, error) {
	o := common{flags: c, rule: study.DefaultRule, files: c.StringSlice("o"), failUndecided: c.Bool("fail-undecided")}
	var err error
	if o.format, err = report.ParseFormat(cmp.Or(c.String("format"), string(report.Text))); err != nil {
		return o, usagef("-format: %w", err)
	}
	var slower float64
	for _, p := range []struct {
		name        string
		to          *float64
		least, most float64
	}{{"tolerance", &o.rule.Tolerance, 0.001, 1}, {"confidence", &o.rule.Confidence, 0.5, 0.999999}, {"fail-slower", &slower, 0, 100}} {
		if !c.IsSet(p.name) {
			continue
		}
		if *p.to, err = quantity.ParsePercent(c.String(p.name)); err != nil {
			return o, usagef("-%s: %w", p.name, err)
		} else if *p.to < p.least || *p.to > p.most {
			return o, usagef("-%s %s: give a percentage from %s to %s", p.name, c.String(p.name), quantity.ExactPercent(p.least), quantity.ExactPercent(p.most))
		}
	}
	if c.IsSet("fail-slower") {
		o.gates.FailSlower = &slower
	}
	if c.IsSet("min-speedup") {
		o.gates.MinSpeedup, err = strconv.ParseFloat(strings.TrimRight(c.String("min-speedup"), "x×"), 64)
		if err != nil || !(o.gates.MinSpeedup > 0) || math.IsInf(o.gates.MinSpeedup, 0) {
			return o, usagef("-min-speedup %s: give a ratio, such as 1.5", c.String("min-speedup"))
		}
	}
	if o.failUndecided && !o.gates.Any() {
		return o, usagef("-fail-undecided needs a gate; add -min-speedup or -fail-slower")
	}
	if c.IsSet("max-memory") {
		if bytes, err := quantity.ParseBytes(c.String("max-memory")); err != nil {
			return o, usagef("-max-memory: %w", err)
		} else if bytes < 1<<20 {
			return o, usagef("-max-memory %s is less than any process needs; add a unit, as in 512M", c.String("max-memory"))
		} else {
			o.rule = o.rule.WithMaxMemory(bytes)
		}
	}
	if o.better = study.Direction(strings.ToLower(c.String("better"))); o.better != "" && o.better != study.Higher && o.better != study.Lower {
		return o, usagef("-better %s: give higher or lower", o.better)
	}
	for _, path := range o.files {
		if err := report.CheckPath(path); err != nil {
			return o, target.Refuse(err)
		}
	}
	return o, nil
}

// metric returns the metric in the given unit, or time if there is none.
func (o common) metric(name string) (study.Metric, error) {
	if name == "" && o.better == study.Higher {
		return study.Time, usagef("-better higher would make the slowest setting win; name what it applies to with -metric")
	}
	m, err := study.NewMetric(cmp.Or(name, study.Time.Unit), o.better)
	return m, target.Refuse(err)
}

// keep refuses an output that would overwrite one of the given files.
func (o common) keep(paths ...string) error {
	for _, path := range paths {
		kept, err := os.Stat(path)
		for _, out := range o.files {
			if other, _ := os.Stat(out); err == nil && os.SameFile(kept, other) || filepath.Clean(out) == filepath.Clean(path) {
				return usagef("-o %s would overwrite a file that this command uses; choose another name", out)
			}
		}
	}
	return nil
}

// readAxes reads each value of a flag as an axis.
func readAxes(c *urfave.Command, flag string) ([]study.Axis, error) {
	var axes []study.Axis
	for _, spec := range c.StringSlice(flag) {
		a, err := parseAxis(spec)
		if err != nil {
			return nil, usagef("-%s %w", flag, err)
		}
		axes = append(axes, a)
	}
	return axes, nil
}
