package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/measure/journal"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

func readJSON(name string, data []byte, opts Options) (*File, error) {
	if journal.Detect(data) {
		j, err := journal.Parse(bytes.TrimLeft(data, " \t\r\n"))
		if err != nil {
			return nil, err
		}
		if len(j.Studies) == 0 {
			return nil, errors.New("the journal holds no study: its sweep stopped before measuring")
		}
		return &File{Studies: j.Studies, Journal: &j.Header}, nil
	}
	var kind struct {
		Format  int
		Results json.RawMessage
	}
	if err := unmarshal(data, &kind); err != nil {
		return nil, err
	}
	switch {
	case kind.Results != nil:
		studies, err := readHyperfine(stem(name), data, opts)
		return &File{Studies: studies}, err
	case kind.Format > result.Format:
		return nil, fmt.Errorf("the report has format %d, and this sweetspot reads up to %d; upgrade it", kind.Format, result.Format)
	case kind.Format < 1:
		return nil, errors.New("this JSON is neither a sweetspot report, nor a journal, nor hyperfine's export, nor from go test -json")
	}
	report := result.New()
	if err := unmarshal(data, report); err != nil {
		return nil, err
	}
	f := &File{Report: report}
	for i := range report.Studies {
		st, err := restore(report, &report.Studies[i])
		if err != nil {
			return nil, fmt.Errorf("the report's study %q is damaged: %w", report.Studies[i].Name, err)
		}
		f.Studies = append(f.Studies, st)
	}
	return f, nil
}

// unmarshal is json.Unmarshal with the line in its errors.
func unmarshal[T any](data []byte, v *T) error {
	err := json.Unmarshal(data, v)
	offset := int64(len(data))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = kind.Offset
	} else if err == nil {
		return nil
	}
	line := 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
	return errorAt(line, "the JSON is damaged or cut short (%w); export it again", err)
}

// restore returns the study that a saved report's study was concluded from, as far as the report tells.
func restore(report *result.Report, res *result.Study) (*study.Study, error) {
	if res.Machine < 0 || res.Machine >= len(report.Machines) {
		return nil, errors.New("it names no machine")
	}
	st := newStudy(res.Name, res.Metric)
	st.Source, st.Kind, st.Experiment, st.By, st.Paired = res.Source, res.Kind, res.Experiment, res.By, res.Paired
	st.Machine, st.Notes, st.Warnings = report.Machines[res.Machine], res.Notes, res.Warnings
	if v := res.Verdict; v != nil {
		st.Rule, st.Stopped = study.Rule{Tolerance: v.Tolerance, Confidence: v.Confidence, MaxMemory: v.MaxMemory}, v.Stopped
	}
	for _, a := range res.Axes {
		st.Axes = append(st.Axes, a.Axis)
	}
	for _, c := range res.Fixed {
		st.Axes = append(st.Axes, study.Axis{Name: c.Axis, Values: []string{c.Value}})
	}
	for _, saved := range res.Points {
		p := study.Point{Setting: saved.Setting, Values: saved.Samples.Values, Failure: saved.Failure}
		for _, c := range res.Fixed {
			p.Setting = p.Setting.With(c.Axis, c.Value)
		}
		if slices.ContainsFunc(p.Values, func(v float64) bool { return !usable(v) }) {
			return nil, errors.New("a sample is not a positive number")
		}
		if res.Paired {
			p.Rounds = saved.Samples.Rounds
		}
		for i, round := range p.Rounds {
			if round < 1 || round > study.MaxRound || i > 0 && round <= p.Rounds[i-1] {
				return nil, errors.New("its rounds are out of order")
			}
		}
		// One stand-in run reproduces the report's busy cores and memory.
		u := study.Usage{PeakRSS: saved.PeakRSS}
		if saved.BusyCores != nil {
			if u.Wall, u.User = 1, *saved.BusyCores; saved.CPUPerOp > 0 {
				u.Ops = u.User / saved.CPUPerOp
			}
		}
		if u != (study.Usage{}) {
			p.Usage = []study.Usage{u}
		}
		for _, e := range saved.Extras {
			p.Extras = append(p.Extras, study.Series{Unit: e.Unit, Values: e.Values})
		}
		st.Points = append(st.Points, p)
	}
	return st, st.Validate()
}

// rejudge applies the options to studies that were saved with their own axes and metric.
func (f *File) rejudge(opts Options) error {
	if len(opts.Axes) > 0 {
		return errors.New("its axes were fixed when it was measured; leave out -axis")
	}
	name, _ := benchtext.Unit(opts.Metric)
	for _, st := range f.Studies {
		if name == "" || name == st.Metric.Unit {
			st.Metric.Better = cmp.Or(opts.Better, st.Metric.Better)
			continue
		}
		metric, err := study.NewMetric(name, opts.Better)
		if err != nil {
			return err
		}
		for i := range st.Points {
			p := &st.Points[i]
			at := slices.IndexFunc(p.Extras, func(s study.Series) bool { return s.Unit == name })
			switch {
			case len(p.Values) == 0:
			case at < 0 || len(p.Extras[at].Values) != len(p.Values) || slices.ContainsFunc(p.Extras[at].Values, func(v float64) bool { return !usable(v) }):
				return fmt.Errorf("%s has no positive %s for every sample; leave out -metric", st.Name, name)
			default:
				p.Values, p.Extras[at] = p.Extras[at].Values, study.Series{Unit: st.Metric.Unit, Values: p.Values}
			}
		}
		st.Metric, st.Source, st.Evidence = metric, study.File, nil // the evidence explains the other metric
	}
	return nil
}
