package result

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// HasLoad reports whether a study's samples are of the built-in load.
func (h *Heading) HasLoad() bool { return h.LoadAxis != "" }

// SplitLoad divides one of a study's settings into that of its server, and its load.
func (h *Heading) SplitLoad(s study.Setting) (server study.Setting, load study.Choice) {
	server = slices.DeleteFunc(slices.Clone(s), func(c study.Choice) bool { return study.SetsLoad(c.Axis) })
	return server, study.Choice{Axis: h.LoadAxis, Value: slices.Concat(s, h.Fixed, h.By).Get(h.LoadAxis)}
}

// Line returns the measured points that differ from point through on the named axis alone, from the smallest.
// Server settings are compared by the most that each carries, so each may be at a load of its own.
func (s *Study) Line(axis string, through int) []int {
	rest := s.Points[through].Setting.Without(axis)
	if s.HasLoad() && !study.SetsLoad(axis) {
		rest = rest.Without(s.LoadAxis)
	}
	var line []int
	for i := range s.Points {
		p := &s.Points[i]
		if !p.Measured() || !p.Setting.Contains(rest) {
			continue
		}
		at := slices.IndexFunc(line, func(j int) bool { return s.Points[j].Setting.Get(axis) == p.Setting.Get(axis) })
		switch {
		case at < 0:
			line = append(line, i)
		case i == through || line[at] != through && s.carriesMore(p, &s.Points[line[at]]):
			line[at] = i
		}
	}
	return line
}

// carriesMore reports whether p does better than q. One that fits is better than any that does not.
func (s *Study) carriesMore(p, q *Point) bool {
	if p.Fits() != q.Fits() {
		return p.Fits()
	}
	return s.Metric.Cost(p.Median) < s.Metric.Cost(q.Median)
}

// Widest returns the fastest of the measured points that have the most cores and threads, or -1.
// It prefers one that meets the requirements.
func (s *Study) Widest() int {
	rank := func(p *Point) []float64 {
		cores, _ := quantity.Number(p.Setting.Get(study.Cores))
		procs, _ := quantity.Number(p.Setting.Get(study.Procs))
		fits := 0.0
		if p.Breaks == nil {
			fits = 1
		}
		return []float64{cores, procs, fits, p.Speedup}
	}
	widest := -1
	for i := range s.Points {
		p := &s.Points[i]
		if p.Speedup != 0 && (widest < 0 || slices.Compare(rank(p), rank(&s.Points[widest])) > 0) {
			widest = i
		}
	}
	return widest
}
