// Package lab puts rules of thumb about Go concurrency to the test. An
// experiment lays out studies, which are measured like a user's own, and its
// claims are judged from their samples alone. Each has a file of its own.
package lab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/study"
)

// source marks the records of the lab's own studies.
const source study.Source = "lab"

// An Experiment asks one question.
type Experiment struct {
	Name, Question string

	designs func(*setup) []design
	claims  func(cpus int) []claim // optional
	// find adds the experiment's own tables, costs and advice. It is optional.
	find func(*findings)
}

// Experiments lists the whole lab, in the order in which it runs.
var Experiments = []*Experiment{
	matrix, sum, sort, search, pingpong, buffer, hash, counter, write, serve, ladder, latency, spawn, pool,
}

// Select returns the named experiments, or all if none is named.
func Select(names []string) ([]*Experiment, error) {
	var chosen []*Experiment
	var known []string
	for _, e := range Experiments {
		known = append(known, e.Name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			if near := slices.IndexFunc(known, func(k string) bool { return english.Resembles(name, k) }); near >= 0 {
				return nil, fmt.Errorf("there is no experiment %q; did you mean %s?", name, known[near])
			}
			return nil, fmt.Errorf("there is no experiment %q; choose from %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(chosen, Experiments[i]) {
			chosen = append(chosen, Experiments[i])
		}
	}
	if chosen == nil {
		return Experiments, nil
	}
	return chosen, nil
}

// count formats a size for a note.
func count(n int) string {
	if n >= 1e6 && n%1e6 == 0 {
		return fmt.Sprintf("%d million", n/1e6)
	}
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// notef returns a design's one note.
func notef(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
