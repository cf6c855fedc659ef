package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
)

// This file names the threads and processes that hold a workload up.

func command(c evidence.Culprit) string { return `"` + cmp.Or(c.Command, c.Program) + `"` }

// who names a culprit: by its thread if its process has several, and by its program if another started that.
func who(c evidence.Culprit) string {
	name := command(c)
	if c.Command != "" && !strings.Contains(c.Command, c.Program) && c.Runtime == "" {
		name = fmt.Sprintf("%q, under %s,", c.Program, name)
	}
	switch {
	case c.Thread == "":
		return name
	case c.Thread == "main thread":
		return "the main thread of " + name
	case strings.HasPrefix(c.Thread, "thread "):
		return c.Thread + " of " + name
	}
	return `the thread "` + c.Thread + `" of ` + name
}

// whoAtEnd is who, for the end of a clause.
func whoAtEnd(c evidence.Culprit) string { return strings.TrimSuffix(who(c), ",") }

// isSeries reports whether a culprit that runs alone stands for many brief processes.
func isSeries(c evidence.Culprit) bool { return c.Threads > 2 && c.Runtime != evidence.GoRuntime }

// shareOfRun words some seconds of a run's time.
func shareOfRun(d result.Constrained, seconds float64) string {
	text := quantity.Percent(min(1, seconds/d.Run.Time)) + " of the time"
	if d.Forecast {
		text += " on those cores"
	}
	return text
}

// when words the part of a run in which a culprit holds it up.
func when(d result.Constrained, c evidence.Culprit) string {
	const edge = 0.07 // of the run, within which something counts as first or last
	first, last := c.From <= edge*d.Run.Wall, c.To >= (1-edge)*d.Run.Wall
	length := quantity.Duration(c.Seconds)
	switch {
	case c.Seconds >= (1-edge)*d.Run.Time:
		return "throughout"
	case c.Episodes == 2 && first && last:
		return "at the start and the end, for " + length
	case c.Episodes > 1 || c.Seconds < (c.To-c.From)/2 && !d.Forecast || first && last:
		return "on and off, for " + length + " in all"
	case first:
		return "for the first " + length
	case last:
		return "for the last " + length
	case d.Forecast:
		return "for " + length + " in the middle"
	}
	return fmt.Sprintf("for %s, from %s on", length, quantity.Duration(c.From))
}
