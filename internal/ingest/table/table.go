// Package table reads CSV, TSV, Markdown and aligned text, in four stages: it finds
// the tables, types their columns, gives those their roles, and builds records.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/reading"
	"github.com/sweetspot/sweetspot/internal/study"
)

// ErrNone says that a document has no table.
var ErrNone = errors.New("found no table with a header row and numbers below it")

// Read returns the studies of every table in a document. One of several that
// cannot be read is left out, with the reason. If none can, the largest gives the error.
func Read(name, document string, opts reading.Options) (studies []*study.Record, _ error) {
	sheets := find(document)
	if len(sheets) == 0 {
		return nil, ErrNone
	}
	var leftOut []string
	var refusal error
	largest, titles := 0, map[string]int{}
	for _, s := range sheets {
		s.pivot()
		title := name
		if len(sheets) > 1 {
			title = cmp.Or(s.title, name)
		}
		if titles[title]++; titles[title] > 1 {
			title = fmt.Sprintf("%s, table %d", title, titles[title])
		}
		l, err := s.layout(opts)
		var found []*study.Record
		if err == nil {
			found, err = build(title, s, l, opts)
		}
		if studies = append(studies, found...); err == nil {
			continue
		}
		reason, _, _ := strings.Cut(err.Error(), ";")
		leftOut = append(leftOut, fmt.Sprintf("The table at line %d was left out: %s.", s.header.line, reason))
		if len(s.rows) > largest {
			refusal, largest = err, len(s.rows)
		}
	}
	if studies == nil {
		return nil, refusal
	}
	studies[0].Notes = slices.Concat(studies[0].Notes, leftOut)
	return studies, nil
}
