package result

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// IsLoad reports whether the named axis sets a study's load, and not its server.
func (h *Heading) IsLoad(axis string) bool { return study.Plan{LoadAxis: h.LoadAxis}.IsLoad(axis) }

// Line returns the measured points that differ from point through on the named axis alone, from the smallest.
// Server settings are compared by the most that each carries, so each may be at a load of its own.
func (s *Study) Line(axis string, through int) []int {
	rest := s.Points[through].Setting.Without(axis)
	if s.LoadAxis != "" && !s.IsLoad(axis) {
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
