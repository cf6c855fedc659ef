package ingest

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/reading"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A hyperfineResult is one command of an export. The memory figure of version 1
// is not read: it is the maximum over all the commands so far, and not this one's.
type hyperfineResult struct {
	Command            string
	Mean, User, System float64
	Times              []float64
	ExitCodes          []*int `json:"exit_codes"`
	Parameters         study.Setting

	usage []study.Usage // of each run, from version 2
	peak  int64
}

// hyperfineJSON is --export-json, of either schema.
type hyperfineJSON struct{}

var hyperfineKeys = regexp.MustCompile(`(?s)^\s*\{.*"results"\s*:\s*\[\s*(\]|\{.*"command")`)

func (hyperfineJSON) claims(text string) bool { return hyperfineKeys.MatchString(head(text)) }

// A hyperfineFigure is in seconds or bytes.
type hyperfineFigure struct{ Value float64 }

type hyperfineResult2 struct {
	Command      string
	Parameters   map[string]struct{ Value string }
	Measurements []struct {
		Wall     hyperfineFigure `json:"time_wall_clock"`
		User     hyperfineFigure `json:"time_user"`
		System   hyperfineFigure `json:"time_system"`
		Peak     hyperfineFigure `json:"memory_peak_resident"`
		ExitCode *int            `json:"exit_code"`
	}
}

func (hyperfineJSON) read(name, text string, opts Options) ([]*study.Record, error) {
	var schema struct {
		Version int `json:"schema_version"`
	}
	var first struct{ Results []hyperfineResult }
	var second struct{ Results []hyperfineResult2 }
	json.Unmarshal([]byte(text), &schema) // any error comes again below
	var err error
	switch {
	case schema.Version > 2:
		err = fmt.Errorf("this export of hyperfine has schema %d, and this sweetspot reads up to 2; export CSV, or upgrade", schema.Version)
	case schema.Version == 2:
		err = unmarshal([]byte(text), &second)
	default:
		err = unmarshal([]byte(text), &first)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range second.Results {
		first.Results = append(first.Results, r.convert())
	}
	return readHyperfine(name, first.Results, opts)
}

func (r hyperfineResult2) convert() hyperfineResult {
	out := hyperfineResult{Command: r.Command}
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		out.Parameters = out.Parameters.With(name, r.Parameters[name].Value)
	}
	for _, m := range r.Measurements {
		out.Times, out.ExitCodes = append(out.Times, m.Wall.Value), append(out.ExitCodes, m.ExitCode)
		out.usage = append(out.usage, study.Usage{
			Wall: m.Wall.Value, Elapsed: m.Wall.Value, User: m.User.Value, System: m.System.Value, Ops: 1, PeakRSS: int64(m.Peak.Value),
		})
	}
	return out
}

// hyperfineCSV is --export-csv, which has one summary of each command.
type hyperfineCSV struct{}

func (hyperfineCSV) claims(text string) bool {
	return strings.HasPrefix(text, "command,mean,stddev,") || strings.HasPrefix(text, "command,time_wall_clock_unit,")
}

func (hyperfineCSV) read(name, text string, opts Options) ([]*study.Record, error) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%w; export it again", err)
	}
	var results []hyperfineResult
	for _, row := range rows[1:] {
		r := hyperfineResult{Command: row[0]}
		cells := map[string]string{}
		for i, heading := range rows[0] {
			cells[heading] = row[i]
			if parameter, ok := strings.CutPrefix(heading, "parameter_"); ok {
				r.Parameters = r.Parameters.With(parameter, row[i])
			}
		}
		number := func(heading string) float64 { v, _ := strconv.ParseFloat(cells[heading], 64); return v }
		scale, _ := quantity.Seconds(cmp.Or(cells["time_wall_clock_unit"], "s"))
		r.Mean, r.User, r.System = number("mean"), number("user"), number("system")
		r.Times = []float64{scale * cmp.Or(number("median"), number("time_wall_clock_median"), r.Mean)}
		bytes, _ := quantity.Size(cells["memory_peak_resident_unit"])
		r.peak = int64(bytes * number("memory_peak_resident_max"))
		results = append(results, r)
	}
	return readHyperfine(name, results, opts)
}

func readHyperfine(name string, results []hyperfineResult, opts Options) ([]*study.Record, error) {
	if len(results) == 0 {
		return nil, errors.New("this export of hyperfine has no results")
	}
	if err := timeOnly("hyperfine", opts); err != nil {
		return nil, err
	}
	if len(results[0].Parameters) == 0 {
		return readCommands(name, results, opts)
	}
	first := results[0].Parameters
	for _, key := range opts.Axes {
		if key != study.Names && first.Get(key) == "" {
			return nil, fmt.Errorf("-axis %s: hyperfine's parameters here are %q", key, first)
		}
	}
	var studies []*study.Record
	for _, r := range results {
		p, err := r.point()
		if err != nil {
			return nil, err
		}
		var by study.Setting
		for _, c := range r.Parameters {
			isAxis := slices.Contains(opts.Axes, c.Axis) || len(opts.Axes) == 0 && (len(first) == 1 || !study.WorkloadWord(c.Axis) || c.Axis == "n")
			if isAxis && c.Value != "" {
				p.Setting = append(p.Setting, c)
			} else if !slices.Contains(opts.Axes, study.Names) {
				by = append(by, c)
			}
		}
		if len(p.Setting) == 0 {
			p.Setting = study.Setting{{Axis: study.Names, Value: r.Command}}
		}
		// With several commands, each setting comes once for each, in turn.
		i := slices.IndexFunc(studies, func(st *study.Record) bool {
			return st.By.Equal(by) && st.Find(p.Setting) == nil && sameAxes(st.Points[0].Setting, p.Setting)
		})
		if i < 0 {
			st := reading.NewStudy(name, study.Time)
			st.By, st.Notes = by, []string{"Its first command was: " + r.Command}
			if n := len(slices.DeleteFunc(slices.Clone(studies), func(o *study.Record) bool { return !o.By.Equal(by) })); n > 0 {
				st.Name = fmt.Sprintf("%s, command %d", name, n+1)
			}
			i, studies = len(studies), append(studies, st)
		}
		studies[i].Points = append(studies[i].Points, p)
	}
	for _, st := range studies {
		reading.Arrange(st)
	}
	return studies, nil
}

func sameAxes(a, b study.Setting) bool {
	return slices.EqualFunc(a, b, func(x, y study.Choice) bool { return x.Axis == y.Axis })
}

func (r hyperfineResult) point() (study.Point, error) {
	times := r.Times
	if len(times) == 0 {
		times = []float64{r.Mean}
	}
	p := study.Point{N: len(times), Series: []study.Series{{Name: study.Time.Unit, Values: times}}, Usage: r.usage}
	if i := slices.IndexFunc(times, func(v float64) bool { return !study.Usable(v) }); i >= 0 {
		return p, fmt.Errorf("%q has the time %g, which must be positive; hyperfine gives 0 for a command "+
			"as quick as the shell, so run it again with -N", r.Command, times[i])
	}
	if study.Usable(r.Mean) && study.Usable(r.User+r.System) {
		p.Typical = &study.Usage{Wall: r.Mean, User: r.User, System: r.System, Ops: 1}
	}
	if r.peak > 0 {
		p.Typical = &study.Usage{PeakRSS: r.peak}
	}
	if slices.ContainsFunc(r.ExitCodes, func(code *int) bool { return code == nil || *code != 0 }) {
		p.Failure = &study.Failure{Reason: "hyperfine saw it fail"}
	}
	return p, nil
}

// readCommands is for commands that were typed one by one, with any setting inside them.
func readCommands(name string, results []hyperfineResult, opts Options) ([]*study.Record, error) {
	var all []labelled
	for _, r := range results {
		p, err := r.point()
		if err != nil {
			return nil, err
		}
		one := labelled{label: r.Command, metric: study.Time, typical: p.Typical, failure: p.Failure}
		for i, seconds := range p.Column(study.Time.Unit) {
			one.samples = append(one.samples, study.Timed(seconds))
			if p.Usage != nil {
				one.samples[i].Usage = &p.Usage[i]
			}
		}
		all = append(all, one)
	}
	return labelling{file: name, areCommands: true, note: "Settings were read from hyperfine's commands, and samples from its times."}.studies(all, opts)
}
