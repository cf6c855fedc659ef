// Package recorded gives tests the records of real and of made-up sweeps.
package recorded

import (
	"os"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/journal"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Journal returns the first study of a journal.
func Journal(t *testing.T, path string) *study.Record {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	j, err := journal.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return j.Studies[0]
}

// Worded returns what a report would say of a record.
func Worded(rec *study.Record) document.Study { return wording.Study(new(conclude.Study(rec))) }

// Curve returns a command's sweep from 1 to 512 on an axis, given its rate and busy cores at each value.
func Curve(m study.Machine, axis string, at func(n float64) (rate, busy float64)) *study.Record {
	plan := study.Plan{Source: study.Command, Objective: study.Time, Rule: study.DefaultRule, Machine: m}
	rec := study.NewRecord(plan.WithAxes(study.Axis{Name: axis, Values: strings.Fields("1 2 4 8 16 32 64 128 256 512")}))
	for i := range rec.Points {
		n := float64(int(1) << i)
		rate, busy := at(n)
		sample := study.Timed(1 / rate)
		sample.Usage = &study.Usage{Wall: 1 / rate, Elapsed: 1 / rate, User: busy / rate, Ops: 1}
		if m.Quota > 0 && n > m.Quota {
			sample.Usage.Throttled = sample.Usage.Wall / 2
		}
		for sample.Round = 1; sample.Round <= 8; sample.Round++ {
			rec.Points[i].Add(sample)
		}
	}
	return rec
}
