package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A run that fails often ends early, and must not win by that. These are the
// ways in which a table's columns say that one failed.
var (
	outcomeWords = strings.Fields("status state result outcome ok success succeeded passed")
	faultWords   = strings.Fields("exit exitcode rc returncode errors errs failures fails failed timeouts")
	badOutcome   = regexp.MustCompile(`(?i)^(fail|err|crash|kill|abort|panic|oom|time ?d?[ _-]?out|(false|no|ko)$)`)
)

func (c column) tellsOutcome() bool { return c.has(outcomeWords) || c.has(faultWords) }

// showsFailure reports whether a cell of a column that tells the outcome marks a failed run.
func (c column) showsFailure(cell string) bool {
	n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "%", "").Replace(cell), 64)
	switch {
	case c.has(faultWords):
		return err == nil && n != 0 || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "yes")
	case err == nil && slices.Equal(c.words, []string{"status"}): // of a process, or of HTTP
		return n != 0 && n < 100 || n > 127 && n < 200 || n >= 400
	}
	return badOutcome.MatchString(cell)
}

// failure returns why a row's run failed, or nil.
func (l layout) failure(r row) *study.Failure {
	for _, c := range l.outcomes {
		if cell := r.cell(c.index); c.showsFailure(cell) {
			return &study.Failure{Reason: fmt.Sprintf("line %d has %q under %q; if that is no failure, remove the column", r.line, cell, c.heading)}
		}
	}
	return nil
}
