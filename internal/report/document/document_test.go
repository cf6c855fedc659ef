package document

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

func TestWhatFailsAReport(t *testing.T) {
	ok, crashed := result.Point{N: 3}, result.Point{Failure: &study.Failure{}}
	ruledOut, breaks := result.Point{Failure: &study.Failure{Unavailable: true}}, result.Point{Breaks: []string{"p99<1ms"}}
	searched := []Axis{{Axis: result.Axis{Axis: study.Axis{SearchedTo: 8}}}}
	for name, c := range map[string]struct {
		study  Study
		failed bool
	}{
		"all is well":                  {Study{Points: result.Points{ok, breaks, ruledOut}}, false},
		"a setting failed":             {Study{Points: result.Points{ok, crashed}}, true},
		"one run failed":               {Study{Points: result.Points{{N: 3, FailedRuns: 1}}}, true},
		"nothing could run":            {Study{Points: result.Points{ruledOut}}, true},
		"nothing fits":                 {Study{Points: result.Points{breaks}}, true},
		"only a search's guess failed": {Study{Axes: searched, Points: result.Points{ok}, Explored: result.Points{crashed}}, false},
		"a listed setting failed":      {Study{Points: result.Points{ok}, Explored: result.Points{crashed}}, true},
		"it is mistimed":               {Study{Points: result.Points{ok}, Warnings: []Warning{{Kind: result.CodeMistimed}}}, true},
	} {
		if got := (&Report{Studies: []Study{c.study}}).Failed(); got != c.failed {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatBreaksAGate(t *testing.T) {
	for want, gate := range map[string]result.Gate{
		"false false": {Outcome: result.Holds},
		"false true":  {Outcome: result.Undecided},
		"true true":   {Outcome: result.Undecided, Blocks: true},
	} {
		r := Report{Gates: []Gate{{Gate: gate}}}
		if got := fmt.Sprint(r.BreaksGate(false), r.BreaksGate(true)); got != want {
			t.Errorf("%+v: got %s", gate, got)
		}
	}
}

func TestADiagnosisIsKeptOnlyForTheSameMetric(t *testing.T) {
	saved := &Study{Metric: study.Time, Limit: &Limit{}}
	same, other := Study{Metric: study.Time}, Study{Metric: study.Throughput}
	same.KeepDiagnosis(saved)
	other.KeepDiagnosis(saved)
	if same.Limit == nil || other.Limit != nil {
		t.Errorf("got %v and %v", same.Limit, other.Limit)
	}
}

func TestScriptsGetListsAndNotNull(t *testing.T) {
	if got, _ := json.Marshal(New()); string(got) != `{"format":1,"machines":[],"studies":[]}` {
		t.Errorf("got %s", got)
	}
}
