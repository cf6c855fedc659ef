package ingest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A column is a heading, and what it says of the cells below.
type column struct {
	index   int
	heading string
	words   []string
	unit    string // from the heading, or else from the cells
	numeric bool
}

var (
	runWords     = strings.Fields("run trial sample rep repeat repetition attempt try iteration iter round pass")
	timeWords    = strings.Fields("time duration elapsed latency wall walltime runtime real")
	rateWords    = strings.Fields("throughput bandwidth")
	centreWords  = strings.Fields("avg average mean median")
	machineWords = strings.Fields("machine host hostname instance")
	// Columns computed from others, or beside the point, are never chosen unasked.
	sideWords = strings.Fields("speedup efficiency utilization utilisation usage vs per min max minimum maximum stddev stdev std sd " +
		"dev error errors variance ci sys system user cpu memory rss date timestamp note notes comment comments id")
	bracketed = regexp.MustCompile(`[(\[]\s*([^()\[\]]+?)\s*[)\]]`)
)

func (c column) has(words []string) bool {
	return slices.ContainsFunc(c.words, func(w string) bool { return slices.Contains(words, w) })
}

func (s *sheet) columns() []column {
	var columns []column
	for i, heading := range s.header.cells {
		c := column{index: i, heading: heading, words: benchtext.Words(heading), unit: headingUnit(heading)}
		for _, r := range s.rows {
			if q, ok := quantity.CutCell(r.cell(i)); ok {
				c.numeric, c.unit = true, cmp.Or(c.unit, q.Unit)
			}
		}
		if heading != "" {
			columns = append(columns, c)
		}
	}
	return columns
}

// headingUnit finds the unit in headings such as "Time (ms)", "time_ms", "seconds" and "ops/sec".
func headingUnit(heading string) string {
	var candidates []string
	for _, m := range bracketed.FindAllStringSubmatch(heading, -1) {
		candidates = append(candidates, m[1])
	}
	slashed := strings.NewReplacer(" per ", "/", "_per_", "/").Replace(strings.ToLower(heading))
	words := strings.FieldsFunc(slashed, func(r rune) bool { return r == ' ' || r == '_' || r == '-' || r == ',' })
	if len(words) > 0 {
		candidates = append(candidates, words[len(words)-1])
	}
	if camel := benchtext.Words(heading); len(camel) > 1 && !strings.Contains(slashed, "/") {
		candidates = append(candidates, camel[len(camel)-1])
	}
	for _, c := range candidates {
		if _, ok := study.DirectionOf(c); ok && c != "min" {
			if at := strings.Index(strings.ToLower(heading), c); at >= 0 && len(strings.ToLower(heading)) == len(heading) {
				return heading[at : at+len(c)] // as it was written: MB/s is not mb/s
			}
			return c
		}
	}
	if slices.Contains(candidates[:max(0, len(candidates)-1)], "min") {
		return "min"
	}
	return ""
}

// seconds returns the length of a unit of time, which may be for each operation.
func seconds(name string) (float64, bool) {
	return quantity.Seconds(strings.TrimSuffix(strings.ToLower(name), "/op"))
}

// axisName returns the column's name as an axis, or "" if its heading is no concurrency setting.
func (c column) axisName() string {
	_, isTime := seconds(c.unit)
	if !c.numeric || isTime || c.unit == "%" || strings.ContainsAny(c.heading, "%/") || c.has(timeWords) || c.has(rateWords) ||
		c.has([]string{"speedup", "efficiency", "utilization", "utilisation", "usage", "busy", "per", "vs"}) {
		return ""
	}
	for _, w := range c.words {
		if w == "gomaxprocs" || w == "load" && len(c.words) == 1 || study.AxisWord(w) != "" && w != "user" && w != "cpu" {
			return c.name()
		}
	}
	return ""
}

// name returns the heading in lower case, without what it has in brackets.
func (c column) name() string {
	name := strings.ToLower(cmp.Or(strings.TrimSpace(bracketed.ReplaceAllString(c.heading, "")), c.heading))
	if name == "gomaxprocs" {
		return study.Procs
	}
	if name == study.Revision {
		return "revisions" // the plain name is kept for comparisons
	}
	return name
}

func (c column) matches(name string) bool {
	return strings.EqualFold(c.heading, name) || strings.EqualFold(c.name(), name)
}

// isRun reports whether the column is one of several repeats, as "Run 2 (s)" is.
func (c column) isRun() bool {
	return c.numeric && (c.has(runWords) || c.has(timeWords)) && !c.has(sideWords) && runNumber.MatchString(c.heading)
}

var runNumber = regexp.MustCompile(`(?i)(^|[^p\d])\d{1,2}(\D|$)`)

// direction returns which way the column improves, if its heading or unit tells.
func (c column) direction() study.Direction {
	_, isTime := seconds(c.unit)
	better, known := study.DirectionOf(c.unit)
	switch {
	case isTime:
		return study.Lower
	case known && better == study.Higher, c.has(rateWords):
		return study.Higher
	case c.has(timeWords):
		return study.Lower
	}
	return ""
}

// A layout says what each column of a sheet is for.
type layout struct {
	axes, samples, splits, outcomes []column
	others                          []column // of numbers
	metric                          study.Metric
}

func (s *sheet) layout(opts Options) (l layout, err error) {
	columns := s.columns()
	headings := make([]string, len(columns))
	for i, c := range columns {
		headings[i] = fmt.Sprintf("%q", c.heading)
	}
	ask := func(problem, flags string) error {
		return errorAt(s.header.line, "%s; give %s. The columns are %s", problem, flags, strings.Join(headings, ", "))
	}
	pick := func(keep func(column) bool) []column {
		return slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
			same := func(d column) bool { return d.index == c.index }
			return !keep(c) || slices.ContainsFunc(l.axes, same) || slices.ContainsFunc(l.samples, same)
		})
	}

	for _, name := range opts.Axes {
		found := pick(func(c column) bool { return c.matches(name) })
		if len(found) == 0 {
			return l, ask("no column is called "+name, "one of them to -axis")
		}
		l.axes = append(l.axes, found[0])
	}
	if opts.Metric != "" {
		l.samples = pick(func(c column) bool { return c.matches(opts.Metric) })
		if len(l.samples) == 0 {
			l.samples = pick(func(c column) bool { return strings.EqualFold(c.unit, opts.Metric) && !c.has(centreWords) })
		}
		if len(l.samples) == 0 {
			return l, ask("no column is called "+opts.Metric, "one of them to -metric")
		}
	}
	if len(l.axes) == 0 {
		l.axes = pick(func(c column) bool { return c.axisName() != "" && !c.isRequired(opts.Required) })
		if len(l.axes) == 0 {
			return l, ask("no heading names a concurrency setting", "the swept column to -axis and the measured one to -metric")
		}
	}
	for i, a := range l.axes {
		if slices.ContainsFunc(l.axes[:i], func(b column) bool { return b.name() == a.name() }) {
			return l, ask("two columns are called "+a.name(), "them different names")
		}
	}
	if len(l.samples) == 0 {
		l.samples = pick(column.isRun)
	}
	if len(l.samples) == 0 {
		side := slices.DeleteFunc(slices.Clone(sideWords), func(w string) bool { return w == "per" })
		l.samples = pick(func(c column) bool { return c.numeric && c.direction() != "" && !c.has(side) })
		if len(l.samples) > 1 { // what is held to a limit is not also what is sought
			l.samples = slices.DeleteFunc(l.samples, func(c column) bool { return c.isRequired(opts.Required) })
		}
		if len(l.samples) != 1 {
			return l, ask("the headings do not single out what was measured", "its column to -metric")
		}
	}
	l.metric, err = l.chooseMetric(opts.Better)
	if err != nil {
		return l, &lineError{s.header.line, err}
	}
	required := func(c column) bool { return c.isRequired(opts.Required) }
	l.outcomes = pick(func(c column) bool { return c.tellsOutcome() && !required(c) })
	splits := func(c column) bool { return !c.tellsOutcome() && !required(c) && s.splits(c, l.axes) }
	l.splits = pick(splits)
	l.others = pick(func(c column) bool { return required(c) || c.numeric && !splits(c) && !c.has(runWords) })
	if first := l.samples[0]; required(first) { // under its own name, beside that of its unit
		l.others = append(l.others, first)
	}
	return l, nil
}

func (l layout) chooseMetric(better study.Direction) (study.Metric, error) {
	c := l.samples[0]
	m := study.Metric{Unit: c.unit, Better: cmp.Or(better, c.direction())}
	if _, isTime := seconds(c.unit); isTime {
		m.Unit = study.Time.Unit
	} else if _, known := study.DirectionOf(c.unit); !known || !strings.Contains(c.unit, "/") && len(c.unit) < 3 {
		m.Unit = c.name()
	}
	if m.Better == "" {
		return study.NewMetric(m.Unit, "")
	}
	return m, nil
}

// splits reports whether a column tells workloads or machines apart, so that its rows must not be pooled.
func (s *sheet) splits(c column, axes []column) bool {
	if c.has(runWords) || c.has(sideWords) && c.numeric || c.has([]string{"date", "timestamp", "note", "notes", "comment", "comments"}) ||
		c.direction() != "" && c.numeric && !c.has([]string{"delay", "sleep"}) || c.has(centreWords) {
		return false
	}
	settings := map[string]map[string]bool{} // that occur with each of the column's values
	for _, r := range s.rows {
		key := ""
		for _, a := range axes {
			key += r.cell(a.index) + "\x00"
		}
		if value := r.cell(c.index); value != "" && value != c.heading {
			if settings[value] == nil {
				settings[value] = map[string]bool{}
			}
			settings[value][key] = true
		}
	}
	crossed := 0
	for _, seen := range settings {
		if len(seen) > 1 {
			crossed++
		}
	}
	named := c.has(machineWords) || slices.ContainsFunc(c.words, study.WorkloadWord)
	return len(settings) > 1 && (crossed == len(settings) || named && crossed > 0) || c.has(machineWords)
}
