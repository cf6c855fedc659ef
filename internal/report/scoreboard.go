package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
)

// This file sums the lab up: its scoreboard, its ladder, and what follows for the reader's code.

// labSummaries returns the lessons and the whole ladder, if they come from several experiments, and the scoreboard.
func labSummaries(r *document.Report) []section {
	var sections []section
	if len(r.Experiments) > 1 {
		sections = slices.Concat(lessons(r), wholeLadder(r.Costs))
	}
	if len(r.Claims) == 0 {
		return sections
	}
	t := table{Columns: []column{
		{Left: true}, {Left: true}, {Name: "claim", Left: true}, {Name: "measured"}, {Name: "needs"},
	}}
	for _, c := range r.Claims {
		t.add(
			cell{Text: string(c.Outcome), Tone: toneOf(c.Outcome)},
			cell{Text: c.Experiment, Tone: faint},
			cell{Text: c.Claim},
			cell{Text: claimFigure(c)},
			cell{Text: c.Criterion, Tone: faint},
		)
	}
	return append(sections, section{
		Title: "Scoreboard", Major: true, Answer: score(r.Claims),
		Tables: []table{t}, Scores: r.Claims,
	})
}

// claimFigure returns what was measured: in a word or two, if the report has that.
func claimFigure(c document.Claim) string {
	if c.Outcome == result.Unmeasurable {
		return c.Figure
	}
	return cmp.Or(c.Figure, c.Measured)
}

func score(claims []document.Claim) string {
	count := map[result.Outcome]int{}
	for _, c := range claims {
		count[c.Outcome]++
	}
	parts := []string{fmt.Sprintf("%d held", count[result.Holds]), fmt.Sprintf("%d failed", count[result.Fails])}
	for _, o := range []result.Outcome{result.Undecided, result.Unmeasurable} {
		if count[o] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[o], o))
		}
	}
	return fmt.Sprintf("Of %s on this machine: %s.", english.Plural(len(claims), "claim"), strings.Join(parts, ", "))
}

// wholeLadder returns every cost from the cheapest, or nothing if one experiment's table has them all.
func wholeLadder(costs []result.Cost) []section {
	if !slices.ContainsFunc(costs, func(c result.Cost) bool { return c.Experiment != costs[0].Experiment }) {
		return nil
	}
	costs = slices.Clone(costs)
	slices.SortStableFunc(costs, func(a, b result.Cost) int {
		return cmp.Compare(cmp.Or(a.Value, math.Inf(1)), cmp.Or(b.Value, math.Inf(1)))
	})
	return []section{{
		Title: "The whole ladder", Major: true, Tables: []table{costTable(costs, "sec")},
		Notes:  []string{costLegend},
		charts: func() []figure { return ladderFigures(costs) },
	}}
}

func lessons(r *document.Report) []section {
	s := section{Title: "What it means for your code", Major: true}
	for _, e := range r.Experiments {
		s.Points = append(s.Points, e.Advice...)
	}
	if s.Points == nil {
		return nil
	}
	return []section{s}
}
