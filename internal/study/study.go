package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxSettings is the most settings that a live study may have.
const MaxSettings = 1024

// MaxRound is the highest round number that a saved study may have.
const MaxRound = 1 << 22

// A Source says where a study's samples came from.
type Source string

const (
	Command   Source = "command"
	Benchmark Source = "benchmark"
	Lab       Source = "lab"
	File      Source = "file"
)

// A Kind says what question a study asks.
type Kind string

const (
	Sweep        Kind = ""             // which setting should be used?
	Versus       Kind = "versus"       // did the code change? One axis is Revision
	Costs        Kind = "costs"        // what does each of these cost? There is nothing to choose
	Observations Kind = "observations" // how did a load that nobody set relate to throughput?
)

// A Stop says why sampling ended.
type Stop string

const (
	Decided     Stop = "decided"
	Budget      Stop = "budget"
	Rounds      Stop = "rounds"
	Interrupted Stop = "interrupted"
	Imported    Stop = "imported"
)

// A Rule says what counts as an answer.
type Rule struct {
	Tolerance  float64 `json:"tolerance"`
	Confidence float64 `json:"confidence"`
	MaxMemory  int64   `json:"max_memory,omitempty"` // bytes; zero for no limit
}

// DefaultRule asks for a setting within 5% of the best, with 95% confidence.
var DefaultRule = Rule{Tolerance: 0.05, Confidence: 0.95}

// A Warning gives a symptom, its likely cause and the remedy.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The codes of warnings on which later stages act.
const (
	RunFailed   = "failed" // a failure that belongs to no setting
	AxisGuessed = "axis-guessed"
)

// A Study is one workload over its settings.
type Study struct {
	Name       string  `json:"name"`
	Experiment string  `json:"experiment,omitempty"` // the lab experiment that it is part of
	Source     Source  `json:"source"`
	Kind       Kind    `json:"kind,omitempty"`
	Machine    Machine `json:"machine"`
	By         Setting `json:"by,omitempty"`
	Axes       []Axis  `json:"axes"` // in the order in which "smallest" compares them
	Metric     Metric  `json:"metric"`
	Rule       Rule    `json:"rule"`

	// OldMachine is where the old side of a Versus study was measured, if that was elsewhere.
	OldMachine *Machine `json:"-"`

	// Paired says that the samples were taken in interleaved rounds.
	Paired bool `json:"paired"`

	Notes    []string  `json:"notes,omitempty"` // facts that a reader needs, such as how names were read
	Warnings []Warning `json:"warnings,omitempty"`

	Points   []Point   `json:"-"` // from the smallest setting
	Stopped  Stop      `json:"-"`
	Evidence *Evidence `json:"-"`
}

// SetGrid gives s these axes, and an empty point for every combination of their values.
func (s *Study) SetGrid(axes []Axis) {
	s.Axes = Prioritize(axes)
	s.SetPoints(Grid(s.Axes))
}

// SetPoints gives s an empty point for each setting.
func (s *Study) SetPoints(settings []Setting) {
	s.Points = make([]Point, len(settings))
	for i, setting := range settings {
		s.Points[i].Setting = setting
	}
}

// Inherit gives s what an earlier record of the same study measured.
func (s *Study) Inherit(old *Study) {
	for i := range s.Points {
		if p := old.Find(s.Points[i].Setting); p != nil {
			s.Points[i] = *p
		}
	}
	s.Stopped, s.Evidence = old.Stopped, old.Evidence
}

// Validate reports whether a study read from a file holds together.
func (s *Study) Validate() error {
	if r := s.Rule; !(r.Tolerance > 0 && r.Confidence > 0 && r.Confidence < 1) {
		return errors.New("its tolerance or confidence is impossible")
	}
	if s.Paired && len(s.Points) > 2*MaxSettings {
		return fmt.Errorf("it has over %d settings", MaxSettings)
	}
	for _, p := range s.Points {
		for _, a := range s.Axes {
			if !slices.Contains(a.Values, p.Setting.Get(a.Name)) {
				return fmt.Errorf("the setting %q is not on the axis %s", p.Setting, a.Name)
			}
		}
	}
	return nil
}

// Find returns the first point that makes all the given choices, or nil.
func (s *Study) Find(part Setting) *Point {
	if i := s.Index(part); i >= 0 {
		return &s.Points[i]
	}
	return nil
}

// Index is like Find, but returns the point's position, or -1.
func (s *Study) Index(part Setting) int {
	for i := range s.Points {
		if s.Points[i].Setting.Contains(part) {
			return i
		}
	}
	return -1
}

// LastRound returns the number of the latest round that has a sample.
func (s *Study) LastRound() int {
	last := 0
	for i := range s.Points {
		if r := s.Points[i].Rounds; len(r) > 0 {
			last = max(last, r[len(r)-1])
		}
	}
	return last
}

// Baseline returns the position of the smallest setting that ran without failing, or -1.
func (s *Study) Baseline() int {
	return slices.IndexFunc(s.Points, func(p Point) bool { return p.OK() })
}

// OverMemory reports whether p broke the rule's memory limit.
func (s *Study) OverMemory(p *Point) bool {
	return s.Rule.MaxMemory > 0 && p.PeakRSS() > s.Rule.MaxMemory
}

// Slice returns the part of s in which axis has the given value, as a sweep
// over the other axes. It shares its samples with s.
func (s *Study) Slice(axis, value string) *Study {
	part := *s
	part.Kind = Sweep
	part.Axes = slices.DeleteFunc(slices.Clone(s.Axes), func(a Axis) bool { return a.Name == axis })
	part.Points = nil
	for _, p := range s.Points {
		if p.Setting.Get(axis) == value {
			p.Setting = p.Setting.Without(axis)
			part.Points = append(part.Points, p)
		}
	}
	if axis == Revision && value == Old {
		part.Evidence = nil // it describes the new code
		if s.OldMachine != nil {
			part.Machine = *s.OldMachine
		}
	}
	return &part
}

// A Machine describes where samples were taken. What is unknown is zero.
type Machine struct {
	CPU     string  `json:"cpu,omitempty"`
	CPUs    int     `json:"cpus,omitempty"`    // hardware threads that the process may use
	Cores   int     `json:"cores,omitempty"`   // physical cores among those
	Threads int     `json:"threads,omitempty"` // hardware threads in the whole machine
	Memory  int64   `json:"memory_bytes,omitempty"`
	OS      string  `json:"os,omitempty"`
	Arch    string  `json:"arch,omitempty"`
	Kernel  string  `json:"kernel,omitempty"`
	Go      string  `json:"go,omitempty"`
	Quota   float64 `json:"quota,omitempty"` // the cgroup's limit, in CPUs

	Affinity string `json:"affinity,omitempty"` // the usable CPUs, as in "0-3,8"
	Virtual  bool   `json:"virtual,omitempty"`

	// Sizes of the data caches as the CPU reports them, in bytes.
	L1 int64 `json:"l1_bytes,omitempty"`
	L2 int64 `json:"l2_bytes,omitempty"`
	L3 int64 `json:"l3_bytes,omitempty"`
}

// Parallelism returns the whole number of threads that it takes to use the machine fully.
func (m Machine) Parallelism() int { return max(1, int(math.Ceil(m.Usable()))) }

// Usable returns how many CPUs can be kept busy, given affinity and quota.
func (m Machine) Usable() float64 {
	if m.Quota > 0 {
		return min(m.Quota, float64(m.CPUs))
	}
	return float64(m.CPUs)
}
