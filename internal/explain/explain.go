package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const (
	full     = 0.85 // the share of the cores at which they count as all busy
	costlier = 1.35 // the growth in CPU per operation that calls for an explanation
)

// A scene is everything known about a step.
type scene struct {
	study *study.Record
	res   *result.Study
	step  Step

	from, to      *result.Point
	before, after study.Profile // the evidence at from and to; its parts may be nil

	speedup float64 // of to over from
	busy    float64 // cores, at to; NaN if unknown
	growth  float64 // in CPU per operation; NaN if unknown
	room    float64 // cores that to could keep busy
}

// A rule returns the limit that it sees, or nil.
type rule func(*scene) *result.Limit

// Limit explains the step at which a study stopped scaling, or returns nil if it has no such step.
func Limit(st *study.Record, res *result.Study) *result.Limit {
	step, ok := FindStep(st, res)
	if !ok {
		return nil
	}
	s := newScene(st, res, step)
	// The order matters: each rule may assume that those before it saw nothing.
	rules := []rule{quota, cores, noEffect, idle, unknown}
	if s.after.CPU != nil {
		rules = []rule{quota, cores, lock, waiting, collector, handoff, alone, sharing, noEffect, unknown}
	}
	var limit *result.Limit
	for i := 0; limit == nil; i++ {
		limit = rules[i](s)
	}
	if limit.Cause == result.Unknown && !step.Axis.Counts {
		return nil // a size is not expected to fill the cores, so there is nothing to explain
	}
	limit.From, limit.To = s.from.Setting, s.to.Setting
	limit.Evidence = append([]string{s.headline()}, limit.Evidence...)
	if st.Evidence != nil {
		limit.Evidence = append(limit.Evidence, st.Evidence.Missing...)
	}
	if limit.Where == nil {
		limit.Where = []study.Location{}
	}
	return limit
}

func newScene(st *study.Record, res *result.Study, step Step) *scene {
	s := &scene{study: st, res: res, step: step, from: &res.Points[step.From], to: &res.Points[step.To]}
	s.speedup, s.busy, s.growth = s.to.Speedup/s.from.Speedup, busy(s.to), math.NaN()
	if s.from.CPUPerOp > 0 && s.to.CPUPerOp > 0 {
		s.growth = s.to.CPUPerOp / s.from.CPUPerOp
	}
	s.room = room(st, st.Points[step.To].Setting)
	if n, _ := quantity.Number(s.to.Setting.Get(step.Axis.Name)); step.Axis.Counts && n > 0 {
		s.room = min(s.room, n)
	}
	if p := st.Evidence.At(st.Points[step.From].Setting); p != nil {
		s.before = *p
	}
	if p := st.Evidence.At(st.Points[step.To].Setting); p != nil {
		s.after = *p
	}
	return s
}

func (s *scene) headline() string {
	line := fmt.Sprintf("From %s to %s the speed changes %s", s.from.Setting, s.to.Setting.Get(s.step.Axis.Name), quantity.Ratio(s.speedup))
	if len(s.to.Setting) > 1 {
		line = fmt.Sprintf("From %s to %s the speed changes %s", s.from.Setting, s.to.Setting, quantity.Ratio(s.speedup))
	}
	if s.from.BusyCores != nil && s.to.BusyCores != nil {
		line += fmt.Sprintf(", busy cores go from %.2f to %.2f", *s.from.BusyCores, s.busy)
	}
	if !math.IsNaN(s.growth) {
		line += ", and CPU time for the same work changes " + quantity.Ratio(s.growth)
	}
	return line + "."
}

// total sums what the operating system saw at a point.
func (s *scene) total(point int) (sum study.Usage) {
	for _, u := range s.study.Points[point].Watched() {
		sum.Elapsed += u.Elapsed
		sum.User += u.User
		sum.System += u.System
		sum.Voluntary += u.Voluntary
		sum.Involuntary += u.Involuntary
		sum.DiskBytes += u.DiskBytes
		sum.Throttled += u.Throttled
		sum.Outside += u.Outside
	}
	return sum
}

// leastCPU returns the least CPU time that an operation took in any run at a point, or +Inf if none tells.
func (s *scene) leastCPU(point int) float64 {
	least := math.Inf(1)
	for _, u := range s.study.Points[point].Watched() {
		if u.Ops > 0 && u.CPU() > 0 {
			least = min(least, u.CPU()/u.Ops)
		}
	}
	return least
}

// hottest returns up to three of the user's lines that have a fair share of the sites' time.
func hottest(sites []study.Site) []study.Location {
	var lines []study.Site
	for _, site := range sites {
		if i := slices.IndexFunc(lines, func(l study.Site) bool { return l.Location == site.Location }); i >= 0 {
			lines[i].Seconds += site.Seconds
		} else if site.File != "" {
			lines = append(lines, site)
		}
	}
	slices.SortStableFunc(lines, func(a, b study.Site) int { return cmp.Compare(b.Seconds, a.Seconds) })
	var where []study.Location
	for _, l := range lines[:min(3, len(lines))] {
		if l.Seconds > 0 && l.Seconds >= lines[0].Seconds/5 {
			where = append(where, l.Location)
		}
	}
	return where
}
