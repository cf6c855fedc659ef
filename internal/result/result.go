// Package result holds what was concluded: the model of a report, which is
// also its JSON form. Outside scripts rely on that form, so fields may be
// added but never changed. Times are seconds, and what is unknown is left out.
package result

import (
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Format is the version of the JSON form.
const Format = 1

// An Interval is a lower and an upper bound.
type Interval = [2]float64

// A Report is everything that one command concluded.
type Report struct {
	Format   int             `json:"format"`
	Command  string          `json:"command,omitempty"` // repeats the run
	Started  time.Time       `json:"started,omitzero"`
	Seed     uint64          `json:"seed,omitempty"`
	Machines []study.Machine `json:"machines"`
	Studies  []Study         `json:"studies"`

	Experiments []Experiment `json:"experiments,omitempty"`
	Claims      []Claim      `json:"claims,omitempty"`
	Costs       []Cost       `json:"costs,omitempty"`

	Changes    []Change    `json:"changes,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
	Gates      []Gate      `json:"gates,omitempty"`
}

// New returns an empty report.
func New() *Report {
	return &Report{Format: Format, Machines: []study.Machine{}, Studies: []Study{}}
}

// Add appends a study that was measured on m.
func (r *Report) Add(s Study, m study.Machine) {
	if s.Machine = slices.Index(r.Machines, m); s.Machine < 0 {
		s.Machine = len(r.Machines)
		r.Machines = append(r.Machines, m)
	}
	r.Studies = append(r.Studies, s)
}

// KeepLimits copies the limits of a saved report, whose evidence is gone, to the same studies in r.
func (r *Report) KeepLimits(saved *Report) {
	for _, old := range saved.Studies {
		for i := range r.Studies {
			if s := &r.Studies[i]; s.Title() == old.Title() && s.Metric == old.Metric && r.Machines[s.Machine] == saved.Machines[old.Machine] {
				s.Limit = old.Limit
			}
		}
	}
}

// Failed reports whether a run or an experiment failed, or a study has no setting to recommend.
func (r *Report) Failed() bool {
	skipped := len(r.Studies) > 0 // every setting was ruled out
	for i := range r.Studies {
		s := &r.Studies[i]
		if slices.ContainsFunc(s.Warnings, isFailure) {
			return true
		}
		over := 0
		for _, p := range s.Points {
			skipped = skipped && p.Failure != nil
			if p.Failure != nil && !p.Failure.Unavailable {
				return true
			}
			if p.OverMemory {
				over++
			}
		}
		if over > 0 && over == len(s.Points) {
			return true
		}
	}
	return skipped || r.Comparison != nil && slices.ContainsFunc(r.Comparison.Warnings, isFailure) ||
		slices.ContainsFunc(r.Experiments, func(e Experiment) bool { return e.Error != "" })
}

func isFailure(w study.Warning) bool { return w.Code == study.RunFailed }

// A Study is what was concluded about one workload.
type Study struct {
	Name       string        `json:"name"`
	Machine    int           `json:"machine"` // an index into Report.Machines
	By         study.Setting `json:"by,omitempty"`
	Fixed      study.Setting `json:"fixed,omitempty"` // the axes that do not vary
	Source     study.Source  `json:"source"`
	Kind       study.Kind    `json:"kind,omitempty"`
	Experiment string        `json:"experiment,omitempty"`
	Revision   string        `json:"revision,omitempty"` // study.Old or study.New, in a comparison
	Paired     bool          `json:"paired"`
	Rounds     int           `json:"rounds,omitempty"`

	Axes     []Axis          `json:"axes"`
	Metric   study.Metric    `json:"metric"`
	Points   []Point         `json:"points"`
	Verdict  *Verdict        `json:"verdict"`
	Fit      *Fit            `json:"fit,omitempty"`
	Limit    *Limit          `json:"limit,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
	Warnings []study.Warning `json:"warnings"`
}

// Title names the study with its workload.
func (s *Study) Title() string { return study.Title(s.Name, s.By) }

// Find returns the first point that makes all the given choices, or nil.
func (s *Study) Find(part study.Setting) *Point {
	for i := range s.Points {
		if s.Points[i].Setting.Contains(part) {
			return &s.Points[i]
		}
	}
	return nil
}

// A Shape describes the curve along one axis.
type Shape string

const (
	Flat    Shape = "flat"
	Worse   Shape = "worse"
	Plateau Shape = "plateau"
	Peak    Shape = "peak"
	Rising  Shape = "rising"
	Valley  Shape = "valley"
	Erratic Shape = "erratic"
)

// An Axis is a parameter that varies, and what it does along the line through the sweet spot.
type Axis struct {
	study.Axis
	Shape   Shape   `json:"shape,omitempty"`   // words have none, unless all are alike
	Effect  float64 `json:"effect,omitempty"`  // the best value over the worst
	Counts  bool    `json:"counts,omitempty"`  // it counts workers, so that ideal scaling is linear
	Summary string  `json:"summary,omitempty"` // what it contributes, if there are several
}

// A Status says how a setting fared.
type Status string

const (
	OK      Status = "ok"
	Retired Status = "retired"
	Failed  Status = "failed"
)

// A Point is what was concluded about one setting.
type Point struct {
	Setting    study.Setting  `json:"setting"`
	Status     Status         `json:"status"`
	N          int            `json:"n"`
	Median     float64        `json:"median,omitempty"`
	CI         *Interval      `json:"ci"`
	Speedup    float64        `json:"speedup,omitempty"`
	SpeedupCI  *Interval      `json:"speedup_ci"`
	Efficiency float64        `json:"efficiency,omitempty"` // speedup over the growth in workers
	BusyCores  *float64       `json:"busy_cores,omitempty"`
	CPUPerOp   float64        `json:"cpu_per_op,omitempty"`
	PeakRSS    int64          `json:"peak_rss_bytes,omitempty"`
	OverMemory bool           `json:"over_memory,omitempty"`
	Extras     []Extra        `json:"extras,omitempty"`
	Failure    *study.Failure `json:"failure,omitempty"`
	Samples    Samples        `json:"samples"`
}

// Measured reports whether p has a median that can be trusted.
func (p *Point) Measured() bool { return p != nil && p.Status != Failed && p.N > 0 }

// An Extra is a secondary figure, such as B/op.
type Extra struct {
	Unit   string    `json:"unit"`
	Median float64   `json:"median"`
	Values []float64 `json:"values"`
}

// A Verdict says which setting to use.
type Verdict struct {
	SweetSpot  study.Setting `json:"sweet_spot"` // nil if no setting can be recommended
	Fastest    study.Setting `json:"fastest"`
	Baseline   study.Setting `json:"baseline"`
	Confident  bool          `json:"confident"`
	Tolerance  float64       `json:"tolerance"`
	Confidence float64       `json:"confidence"`
	MaxMemory  int64         `json:"max_memory_bytes,omitempty"`
	Margin     *float64      `json:"margin"` // how far behind the best the sweet spot could be
	Stopped    study.Stop    `json:"stopped"`
	Shape      Shape         `json:"shape,omitempty"`
	Axis       string        `json:"axis,omitempty"` // the axis that matters most

	// Alternatives are as good as the sweet spot, and smaller on some axis.
	Alternatives []study.Setting `json:"alternatives,omitempty"`

	Summary string   `json:"summary"`
	Remarks []string `json:"remarks,omitempty"`
}

// A Fit describes throughput along one axis by a model. It never decides.
type Fit struct {
	Axis    string  `json:"axis"`
	USL     USL     `json:"usl"`
	Amdahl  *Amdahl `json:"amdahl,omitempty"`
	Summary string  `json:"summary"`
}

// USL holds the coefficients of the Universal Scalability Law.
type USL struct {
	Contention      float64   `json:"contention"`
	Coherency       float64   `json:"coherency"`
	ThroughputAt1   float64   `json:"throughput_at_1"`
	Peak            *float64  `json:"peak"`
	ContentionCI    *Interval `json:"contention_ci"`
	CoherencyCI     *Interval `json:"coherency_ci"`
	ThroughputAt1CI *Interval `json:"throughput_at_1_ci"`
	RSquared        float64   `json:"r_squared"`
}

// At returns the model's throughput at load n.
func (u USL) At(n float64) float64 {
	return u.ThroughputAt1 * n / (1 + u.Contention*(n-1) + u.Coherency*n*(n-1))
}

// Amdahl holds the fit of Amdahl's law, which is the USL without coherency.
type Amdahl struct {
	SerialFraction   float64   `json:"serial_fraction"`
	SerialFractionCI *Interval `json:"serial_fraction_ci"`
	RSquared         float64   `json:"r_squared"`
}

// A Cause is what stops a workload from going faster.
type Cause string

const (
	Cores     Cause = "cores"
	Lock      Cause = "lock"
	CacheLine Cause = "cache-line"
	Serial    Cause = "serial"
	Imbalance Cause = "imbalance"
	Producer  Cause = "producer"
	Handoff   Cause = "handoff"
	GC        Cause = "gc"
	Waiting   Cause = "waiting"
	Memory    Cause = "memory"
	Quota     Cause = "quota"
	NoEffect  Cause = "no-effect"
	Unknown   Cause = "unknown"
)

// A Limit explains the step from one setting to the next at which more concurrency stopped paying.
type Limit struct {
	Cause    Cause            `json:"cause"`
	From     study.Setting    `json:"from"`
	To       study.Setting    `json:"to"`
	Summary  string           `json:"summary"`
	Where    []study.Location `json:"where"`
	Evidence []string         `json:"evidence"`
	Advice   string           `json:"advice"`
}
