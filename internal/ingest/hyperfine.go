package ingest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A hyperfineResult is one command of --export-json. Its memory figure is not
// read: it is the maximum over all the commands so far, and not this one's.
type hyperfineResult struct {
	Command            string
	Mean, User, System float64
	Times              []float64
	ExitCodes          []*int `json:"exit_codes"`
	Parameters         study.Setting
}

func readHyperfine(name string, data []byte, opts Options) ([]*study.Record, error) {
	var export struct{ Results []hyperfineResult }
	if err := unmarshal(data, &export); err != nil {
		return nil, err
	}
	if len(export.Results) == 0 {
		return nil, errors.New("this export of hyperfine has no results")
	}
	if kept, _ := benchtext.Unit(opts.Metric); kept != "" && kept != study.Time.Unit {
		return nil, fmt.Errorf("hyperfine measures only time, so -metric %s cannot be used", opts.Metric)
	}
	first := export.Results[0].Parameters
	for _, key := range opts.Axes {
		if key != study.Names && first.Get(key) == "" {
			return nil, fmt.Errorf("-axis %s: hyperfine's parameters here are %q", key, first)
		}
	}
	var studies []*study.Record
	for _, r := range export.Results {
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
			st := newStudy(name, study.Time)
			st.By, st.Notes = by, []string{"Its first command was: " + r.Command}
			if n := len(slices.DeleteFunc(slices.Clone(studies), func(o *study.Record) bool { return !o.By.Equal(by) })); n > 0 {
				st.Name = fmt.Sprintf("%s, command %d", name, n+1)
			}
			i, studies = len(studies), append(studies, st)
		}
		studies[i].Points = append(studies[i].Points, p)
	}
	for _, st := range studies {
		arrange(st)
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
	p := study.Point{N: len(times), Series: []study.Series{{Name: study.Time.Unit, Values: times}}}
	if i := slices.IndexFunc(times, func(v float64) bool { return !study.Usable(v) }); i >= 0 {
		return p, fmt.Errorf("%q has the time %g, which must be positive; hyperfine gives 0 for a command "+
			"as quick as the shell, so run it again with -N", r.Command, times[i])
	}
	if study.Usable(r.Mean) && study.Usable(r.User+r.System) {
		p.Typical = &study.Usage{Wall: r.Mean, User: r.User, System: r.System, Ops: 1}
	}
	if slices.ContainsFunc(r.ExitCodes, func(code *int) bool { return code == nil || *code != 0 }) {
		p.Failure = &study.Failure{Reason: "hyperfine saw it fail"}
	}
	return p, nil
}
