// Package ingest reads files into studies, telling the format from the content.
// It runs nothing, and drops no data without saying so.
package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/textfile"
)

// MaxSize is the largest input that is read.
const MaxSize = 256 << 20

// ErrTooLarge refuses an input over MaxSize.
var ErrTooLarge = errors.New("it is over the limit of 256 MiB; keep only the lines that matter, or split it")

// Options settle what a file leaves open.
type Options struct {
	Axes      []string        // the parts of names, or the columns, that are axes
	Metric    string          // the unit or column to judge by
	Better    study.Direction // which way the metric improves
	Required  []string        // the metrics that requirements name
	Decimal   byte            // '.' or ',', if the user has said
	Comparing bool            // it is one side of a comparison, so benchmarks are never ranked, and Align may follow
}

// A File is what one input holds.
type File struct {
	Studies []*study.Record
	Origin  *study.Origin    // if it is a journal or a saved report
	Report  *document.Report // if it is a saved report

	bench *benchReader // if it is benchmark output that may yet be aligned
}

// Align makes two files of benchmark output read a name that both have in the same way.
func Align(a, b *File) (err error) {
	if a.bench == nil || b.bench == nil {
		return nil
	}
	a.bench.others, b.bench.others = b.bench.groups, a.bench.groups
	a.Studies, err = a.bench.studies()
	if err == nil {
		b.Studies, err = b.bench.studies()
	}
	return err
}

// Latest returns the studies, with only the new side of any comparison.
func (f *File) Latest() []*study.Record {
	var studies []*study.Record
	for i, st := range f.Studies {
		if f.Report == nil || f.Report.Studies[i].Revision != study.Old {
			studies = append(studies, st.Current())
		}
	}
	return studies
}

// Read reads one input. Its errors start with name, and the line if there is one.
func Read(name string, r io.Reader, opts Options) (*File, error) {
	f, err := read(name, r, opts)
	if err == nil && f.Origin != nil {
		err = f.rejudge(opts)
	}
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, at.line, at.error)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

type lineError struct {
	line int
	error
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

func read(name string, r io.Reader, opts Options) (*File, error) {
	in := textfile.Decode(&limited{r, MaxSize})
	head, err := in.Peek(in.Size())
	if err != nil && err != io.EOF {
		return nil, err
	}
	trimmed := bytes.TrimSpace(head)
	switch {
	case len(trimmed) == 0 && err == io.EOF:
		return nil, errors.New("it is empty; give the output of go test -bench, a table, or a journal")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is a binary file, perhaps a workbook or an archive; save the sheet as CSV, or unpack it")
	case bytes.HasPrefix(trimmed, []byte("{")) && !isTestEvents(trimmed):
		data, err := io.ReadAll(in)
		if err != nil {
			return nil, err
		}
		return readJSON(name, data, opts)
	}
	binary := bytes.IndexByte(head, 0) >= 0

	// Benchmark output can be huge, so it is read as it streams. The text is
	// kept only until a result shows that it is no table.
	bench := newBenchReader(opts)
	var text []byte
	err = eachLine(in, func(n int, line []byte) error {
		if len(bench.groups) == 0 {
			text = append(append(text, line...), '\n')
		} else {
			text = nil
		}
		return bench.line(n, line)
	})
	if err != nil {
		return nil, err
	}
	var studies []*study.Record
	switch {
	case len(bench.groups) > 0:
		studies, err = bench.studies()
		if opts.Comparing {
			return &File{Studies: studies, bench: bench}, err
		}
	case binary:
		err = errors.New("it is a binary file; give text: the output of go test -bench, a table, or a journal")
	default:
		studies, err = readText(name, text, bench, opts)
	}
	return &File{Studies: studies}, err
}

func readText(name string, text []byte, bench *benchReader, opts Options) ([]*study.Record, error) {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning in it
	}
	lines := strings.Split(string(benchtext.Plain(text)), "\n")
	switch {
	case slices.ContainsFunc(lines, benchstatHeader.MatchString):
		return readBenchstat(lines, opts)
	case bytes.Contains(text, []byte("│")) && bytes.Contains(text, []byte("±")):
		return nil, errors.New("this is a summary by today's benchstat, which has lost the samples; give the files that benchstat was given")
	case len(bench.failures) > 0:
		return nil, errorAt(bench.failures[0].line, "%s failed, and there is no result to read", bench.failures[0].name)
	case slices.ContainsFunc(lines, testOutput.MatchString):
		return nil, errors.New("this output of go test has no benchmark result; run it with -bench . and check that the pattern matches")
	}
	return readTable(stem(name), lines, opts)
}

func stem(name string) string { return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) }

// limited is an io.LimitedReader that fails at its limit.
type limited struct {
	r    io.Reader
	left int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	l.left -= n
	if l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

// eachLine calls f for each line, of any length, ended by LF, CRLF or CR.
func eachLine(r io.Reader, f func(n int, line []byte) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), 2*MaxSize)
	for n := 0; scanner.Scan(); {
		for line := range bytes.SplitSeq(bytes.TrimRight(scanner.Bytes(), "\r"), []byte("\r")) {
			n++
			if err := f(n, line); err != nil {
				return err
			}
		}
	}
	return scanner.Err()
}

// newStudy returns an empty study of imported samples.
func newStudy(name string, metric study.Metric) *study.Record {
	plan := study.Plan{Name: name, Source: study.File, Objective: metric, Rule: study.DefaultRule}
	return &study.Record{Plan: plan, Stopped: study.Imported}
}

// arrange derives a study's axes from its points, and sorts both from the smallest.
func arrange(st *study.Record) {
	var axes []study.Axis
	rank := map[study.Choice]int{}
	for _, p := range st.Points {
		for _, c := range p.Setting {
			i := slices.IndexFunc(axes, func(a study.Axis) bool { return a.Name == c.Axis })
			if i < 0 {
				i, axes = len(axes), append(axes, study.Axis{Name: c.Axis})
			}
			if _, seen := rank[c]; !seen {
				rank[c], axes[i].Values = 0, append(axes[i].Values, c.Value)
			}
		}
	}
	st.Axes = study.Prioritize(axes)
	for _, a := range st.Axes {
		benchtext.Ascend(a.Values)
		for i, value := range a.Values {
			rank[study.Choice{Axis: a.Name, Value: value}] = i
		}
	}
	for i := range st.Points {
		ordered := make(study.Setting, len(st.Axes))
		for j, a := range st.Axes {
			ordered[j] = study.Choice{Axis: a.Name, Value: st.Points[i].Setting.Get(a.Name)}
		}
		st.Points[i].Setting = ordered
	}
	slices.SortStableFunc(st.Points, func(a, b study.Point) int {
		return slices.CompareFunc(a.Setting, b.Setting, func(x, y study.Choice) int { return rank[x] - rank[y] })
	})
}

func finite(v float64) bool { return !math.IsNaN(v) && math.Abs(v) <= 1e30 }
