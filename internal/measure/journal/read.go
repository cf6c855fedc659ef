package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Journal is what a journal file holds.
type Journal struct {
	Header
	Studies []*study.Record
	Torn    bool // the last line was cut short, and is dropped
}

var headerStart = regexp.MustCompile(`^\s*\{\s*"journal"\s*:\s*\d`)

// Detect reports whether data starts as a journal does.
func Detect(data []byte) bool { return headerStart.Match(data[:min(len(data), 64)]) }

// Find returns the journal's record of the same workload as plan, or nil.
func (j *Journal) Find(plan study.Plan) *study.Record {
	for _, old := range j.Studies {
		if key(old.Plan) == key(plan) {
			return old
		}
	}
	return nil
}

// Parse reads a journal.
func Parse(data []byte) (*Journal, error) {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	j := new(Journal)
	if !Detect(first) || json.Unmarshal(first, &j.Header) != nil {
		return nil, errors.New("this is not a journal: its first line is not a journal's header")
	}
	if j.Format > Format {
		return nil, fmt.Errorf("the journal has format %d, and this sweetspot reads up to %d; upgrade it", j.Format, Format)
	}
	for n := 2; len(rest) > 0; n++ {
		text, after, whole := bytes.Cut(rest, []byte("\n"))
		rest = after
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var r line
		err := json.Unmarshal(text, &r)
		if err != nil && !whole {
			j.Torn = true
			break
		}
		if err == nil {
			err = j.apply(r)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the journal is damaged (%w); delete that line to read the rest", n, err)
		}
	}
	if j.Torn && len(j.Studies) > 0 {
		last := j.Studies[len(j.Studies)-1]
		last.Warnings = append(last.Warnings, study.TornJournal{})
	}
	return j, nil
}

func (j *Journal) apply(r line) error {
	if r.Begin != nil {
		return j.describe(r)
	}
	if r.Study < 0 || r.Study >= len(j.Studies) {
		return errors.New("it belongs to no study")
	}
	st := j.Studies[r.Study]
	if r.Stopped != "" {
		st.Stopped = r.Stopped
	}
	if r.Evidence != nil {
		st.Evidence = r.Evidence
	}
	if r.Sample == nil && r.Failure == nil {
		return nil
	}
	p := st.Find(r.Setting)
	if p == nil || !p.Setting.Equal(r.Setting) {
		return fmt.Errorf("the study has no setting %s", r.Setting)
	}
	if r.Failure != nil {
		p.Failure = r.Failure
		return nil
	}
	s := *r.Sample
	if !(s.Value > 0) || math.IsInf(s.Value, 0) || s.Round < 1 || s.Round > study.MaxRound ||
		len(p.Rounds) > 0 && s.Round <= p.Rounds[len(p.Rounds)-1] {
		return errors.New("its value or round is impossible")
	}
	p.Add(s.decode(st.Objective))
	st.Stopped = study.Interrupted // until a later record says otherwise
	return nil
}

func (j *Journal) describe(r line) error {
	st := r.Begin.record(r.Settings)
	st.Stopped = study.Interrupted
	if err := st.Validate(); err != nil {
		return err
	}
	switch {
	case r.Study == len(j.Studies):
		j.Studies = append(j.Studies, st)
	case r.Study >= 0 && r.Study < len(j.Studies):
		st.Inherit(j.Studies[r.Study])
		j.Studies[r.Study] = st
	default:
		return errors.New("it belongs to no study")
	}
	return nil
}
