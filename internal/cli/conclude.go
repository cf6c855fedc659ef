package cli

import (
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/lab"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A conclusion gathers a command's results part by part, so that each record is judged once.
type conclusion struct {
	records []*study.Record
	whole   *result.Result
}

// add judges some more records, and returns their part of the result.
func (c *conclusion) add(records []*study.Record, broken ...result.Experiment) *result.Result {
	part := judge.Each(records)
	lab.Conclude(part, records)
	part.Experiments = append(part.Experiments, broken...)
	c.records = append(c.records, records...)
	if c.whole == nil {
		c.whole = part
	} else {
		c.whole.Append(part)
	}
	return part
}

func (c *conclusion) empty() bool {
	return c.whole == nil || len(c.whole.Studies)+len(c.whole.Experiments) == 0
}

// document adds what spans all the parts, and words the whole.
func (c *conclusion) document(gates study.Gates) *document.Report {
	judge.Across(c.whole, c.records, gates)
	lab.ShareYardstick(c.whole.Costs)
	return wording.Report(c.whole)
}
