package table

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/ingest/reading"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file is the third stage: it says what each column is for.

// A layout is the roles of a sheet's columns.
type layout struct {
	axes     []column
	labels   map[string]reading.Label // if the one axis has its settings inside its cells
	guessed  bool                     // nothing says that the axis is one
	measures []measure
	splits   []column
	outcomes []column
	others   []column // of numbers, kept for requirements
	unused   []column
}

// A casting is a layout in the making.
type casting struct {
	layout
	sheet     *sheet
	opts      reading.Options
	all, free []column
}

func (s *sheet) layout(opts reading.Options) (layout, error) {
	c := &casting{sheet: s, opts: opts, all: s.columns()}
	if c.free = c.all; len(c.all) == 0 {
		return c.layout, ErrNone
	}
	for _, step := range []func() error{c.takeGiven, c.findAxes, c.findMeasures} {
		if err := step(); err != nil {
			return c.layout, err
		}
	}
	required := func(col column) bool { return col.isRequired(opts.Required) }
	c.outcomes = filter(c.free, func(col column) bool { return col.tellsOutcome() && !required(col) })
	c.splits = c.take(func(col column) bool { return !col.tellsOutcome() && !required(col) && s.tellsApart(col, &c.layout) })
	c.others = c.take(func(col column) bool { return required(col) || col.numeric && !col.has(runWords) && !s.pivoted })
	c.unused = filter(c.free, func(col column) bool { return !col.tellsOutcome() })
	for _, m := range c.measures { // under its own name, beside that of its unit
		if required(m.samples[0]) || len(c.measures) > 1 {
			c.others = append(c.others, m.samples[0])
		}
	}
	return c.layout, nil
}

// take returns the free columns of which something is true, which are then free no more.
func (c *casting) take(is func(column) bool) (taken []column) {
	var left []column
	for _, col := range c.free {
		if is(col) {
			taken = append(taken, col)
		} else {
			left = append(left, col)
		}
	}
	c.free = left
	return taken
}

// takeGiven casts the columns that flags name.
func (c *casting) takeGiven() error {
	for _, name := range c.opts.Axes {
		found := c.take(func(col column) bool { return col.matches(name) })
		if len(found) == 0 {
			return c.ask("no column is called "+name, "one of them to -axis")
		}
		c.axes = append(c.axes, found...)
	}
	if c.opts.Metric == "" {
		return nil
	}
	samples := c.take(func(col column) bool { return col.matches(c.opts.Metric) })
	if len(samples) == 0 {
		samples = c.take(func(col column) bool { return strings.EqualFold(col.unit, c.opts.Metric) && !col.has(centreWords) })
	}
	if len(samples) == 0 {
		return c.ask("no column is called "+c.opts.Metric, "one of them to -metric")
	}
	if len(filter(samples, column.isRun)) == len(samples) {
		return c.addMeasures([][]column{samples})
	}
	return c.addMeasures(slices.Collect(slices.Chunk(samples, 1)))
}

// findAxes goes by the headings, then by settings inside cells, and last by a first column of counts.
func (c *casting) findAxes() error {
	if c.axes == nil {
		c.axes = c.take(func(col column) bool { return col.namesAxis() && !col.isRequired(c.opts.Required) })
	}
	for _, guess := range []bool{false, true} {
		for _, col := range c.free {
			if c.axes == nil && c.readLabels(col, guess) {
				c.axes = c.take(func(other column) bool { return other.index == col.index })
			}
		}
	}
	if c.axes == nil {
		c.axes, c.guessed = c.take(c.sheet.looksLikeCounts), true
	}
	if c.axes == nil { // rival commands, to be ranked
		c.axes, c.guessed = c.take(func(col column) bool { return col.matches("command") }), false
	}
	if c.axes == nil {
		return c.ask("no heading names a concurrency setting", "the swept column to -axis and the measured one to -metric")
	}
	for i, a := range c.axes {
		if slices.ContainsFunc(c.axes[:i], func(b column) bool { return b.name() == a.name() }) {
			return reading.ErrorAt(c.sheet.header.line, "two columns are called %s; give them different names", a.name())
		}
	}
	return nil
}

// readLabels reports whether a column's cells hold at least two settings.
func (c *casting) readLabels(col column, guess bool) bool {
	const mostLabels = 10_000
	if col.direction() != "" || col.has(sideWords) || col.has(runWords) || guess && !col.matches("command") {
		return false
	}
	cells := c.sheet.distinct(col)
	if len(cells) > mostLabels {
		return false
	}
	labels, settings := reading.Labels(cells, guess), map[string]bool{}
	for _, l := range labels {
		if l.Setting != nil {
			settings[l.Setting.Key()], c.guessed = true, l.Guessed
		}
	}
	if len(settings) > 1 {
		c.labels = labels
	}
	return len(settings) > 1
}

func (s *sheet) distinct(c column) []string {
	seen := map[string]bool{}
	for _, r := range s.rows {
		seen[r.cell(c.index)] = true
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}

// looksLikeCounts reports whether a column has no heading to speak of, and whole numbers that could be workers.
func (s *sheet) looksLikeCounts(c column) bool {
	if !c.numeric || !slices.Contains([]string{"", "n", "p", "t", "j", "c", "w"}, strings.ToLower(c.heading)) {
		return false
	}
	var counts []int
	for _, cell := range s.distinct(c) {
		n, _ := strconv.Atoi(cell)
		counts = append(counts, n)
	}
	// Row numbers start at 0.
	return len(counts) > 1 && slices.Min(counts) >= 1 && slices.Min(counts) <= 2 && slices.Max(counts) <= 1024
}

func (c *casting) findMeasures() error {
	if c.measures != nil {
		return nil
	}
	// What is held to a limit is not also what is sought, unless there is nothing else.
	free := filter(c.free, func(col column) bool { return !col.isRequired(c.opts.Required) })
	chosen := c.sheet.objectives(free)
	if chosen == nil {
		chosen = c.sheet.objectives(c.free)
	}
	if chosen == nil {
		chosen = c.sheet.objectives(c.sheet.inTitlesUnit(free))
	}
	if chosen == nil {
		speedups := filter(free, func(col column) bool {
			return col.numeric && col.has([]string{"speedup"}) && !col.has([]string{"ideal", "expected", "theoretical"})
		})
		chosen = slices.Collect(slices.Chunk(speedups, 1))
	}
	if chosen == nil {
		return c.ask("the headings do not single out what was measured", "its column to -metric")
	}
	for _, taken := range slices.Concat(chosen...) {
		c.take(func(col column) bool { return col.index == taken.index })
	}
	return c.addMeasures(chosen)
}

// inTitlesUnit returns the columns of bare numbers, in the unit that the title or the caption gives in brackets or after "in".
func (s *sheet) inTitlesUnit(free []column) (columns []column) {
	unit := ""
	for _, m := range unitInProse.FindAllStringSubmatch(s.title+" "+s.caption, -1) {
		if c := newColumn(0, "("+m[1]+m[2]+")"); c.direction() != "" {
			unit = c.unit
		}
	}
	for _, c := range free {
		if c.unit, c.bareUnit = unit, unit; unit != "" && c.numeric && !c.has(sizeWords) && !c.has(runWords) {
			columns = append(columns, c)
		}
	}
	return columns
}

var unitInProse = regexp.MustCompile(`\(([^(),]+)[),]|\bin ([\pL/]+)`)

func (c *casting) addMeasures(chosen [][]column) error {
	for _, samples := range chosen {
		m, err := newMeasure(samples, c.opts.Better)
		if err != nil {
			try := c.opts
			try.Better = study.Lower
			return &reading.LineError{Line: c.sheet.header.line, Err: &reading.Question{Problem: err.Error(), Try: try}}
		}
		c.measures = append(c.measures, m)
	}
	return nil
}

// ask refuses the sheet, with flags under which it would be read: its first column against a later one of numbers.
func (c *casting) ask(problem, flags string) error {
	problem = fmt.Sprintf("%s; give %s. The columns are %s", problem, flags, headings(c.all))
	try, axes := c.opts, c.axes
	if len(axes) == 0 || len(axes) < len(c.opts.Axes) {
		axes = slices.Concat(filter(c.all, column.namesAxis), c.all)[:1]
	}
	if try.Axes = nil; c.labels == nil {
		for _, a := range axes {
			try.Axes = append(try.Axes, a.name())
		}
	}
	numbers := filter(c.all, func(col column) bool {
		return col.numeric && !slices.ContainsFunc(axes, func(a column) bool { return a.index == col.index })
	})
	if len(numbers) == 0 {
		return reading.ErrorAt(c.sheet.header.line, "%s", problem)
	}
	measured := append(slices.Concat(c.sheet.objectives(numbers)...), numbers[len(numbers)-1])[0]
	if try.Metric = cmp.Or(measured.heading, measured.name()); measured.direction() == "" {
		try.Better = cmp.Or(try.Better, study.Lower)
	}
	return &reading.LineError{Line: c.sheet.header.line, Err: &reading.Question{Problem: problem, Try: try}}
}

func headings(columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = strconv.Quote(cmp.Or(c.heading, c.name()))
	}
	return english.List(names)
}
