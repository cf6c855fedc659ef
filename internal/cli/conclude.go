package cli

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/lab"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A conclusion gathers a command's results part by part, so that each record is judged once.
type conclusion struct{ parts []judgedPart }

type judgedPart struct {
	index   int // its place in the report
	records []*study.Record
	result  *result.Result
}

// add judges some more records, and returns their part of the result.
func (c *conclusion) add(index int, records []*study.Record, broken ...result.Experiment) *result.Result {
	r := conclude.Each(records)
	lab.Conclude(r, records)
	r.Experiments = append(r.Experiments, broken...)
	if len(r.Studies)+len(r.Experiments) > 0 {
		c.parts = append(c.parts, judgedPart{index, records, r})
	}
	return r
}

func (c *conclusion) empty() bool { return len(c.parts) == 0 }

// document joins the parts, of which there must be one, adds what spans them, and words the whole.
func (c *conclusion) document(gates study.Gates) *document.Report {
	slices.SortFunc(c.parts, func(a, b judgedPart) int { return a.index - b.index })
	whole, records := c.parts[0].result, c.parts[0].records
	for _, p := range c.parts[1:] {
		whole.Append(p.result)
		records = append(records, p.records...)
	}
	conclude.Across(whole, records, gates)
	lab.ShareYardstick(whole.Costs)
	return wording.Report(whole)
}
