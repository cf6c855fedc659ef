package lab

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A claim is a rule of thumb, with the tests that one study puts it to.
type claim struct {
	id, text string
	study    string
	many     bool // it is about several CPUs
	tests    []study.Test
	quoted   string

	// lesson, if set, is the advice that follows if the claim holds. Its %s stands for the least of its speedups.
	lesson string
}

func (c claim) question() study.Claim { return study.Claim{Tests: c.tests, ManyCPUs: c.many} }

// answer judges the claim by its own study among an experiment's records.
func (c claim) answer(experiment string, records []*study.Record) result.Claim {
	var rec *study.Record
	if i := slices.IndexFunc(records, func(r *study.Record) bool { return r.Name == c.study }); i >= 0 {
		rec = records[i]
	}
	res := judge.Claim(c.question()).Answer(rec)
	res.ID, res.Experiment, res.Text, res.Quoted = experiment+"/"+c.id, experiment, c.text, c.quoted
	return res
}

// advice returns the claim's lesson if its answer bears that out, and otherwise nothing.
func (c claim) advice(answer result.Claim) []string {
	if c.lesson == "" || answer.Outcome != result.Holds {
		return nil
	}
	least := slices.MinFunc(answer.Tests, func(a, b result.Tested) int { return cmp.Compare(a.Value, b.Value) })
	return []string{fmt.Sprintf(c.lesson, quantity.Times(least.Value))}
}

func above(v float64) study.Criterion { return study.Criterion{Low: v, High: math.Inf(1)} }
func below(v float64) study.Criterion { return study.Criterion{High: v} }

// same is the criterion for "makes no difference".
var same = study.Criterion{Low: 0.85, High: 1.15}

// speedup returns the one test of a simple claim.
func speedup(from, to study.Setting, c study.Criterion) []study.Test {
	return []study.Test{{Slow: from, Fast: to, Criterion: c}}
}

func choose(axis, value string) study.Setting { return study.Setting{{Axis: axis, Value: value}} }

// on returns the setting of a number of threads.
func on(procs int) study.Setting { return choose(study.Procs, strconv.Itoa(procs)) }

// workersOn returns the setting of a number of workers on a number of threads. No workers is the sequential function.
func workersOn(workers, procs int) study.Setting {
	if workers == 0 {
		return on(procs).With("workers", study.Sequential)
	}
	return on(procs).With("workers", strconv.Itoa(workers))
}
