package study

import (
	"math"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/quantity"
)

// A Plan says what to measure: one workload over its settings. It is passed by
// value, and nothing writes to its slices.
type Plan struct {
	Name    string
	By      Setting // the workload, where one name has several
	Source  Source
	Kind    Kind
	Machine Machine

	// Group names the experiment that the study is part of, if any. Such a study
	// is run to test something else, and its sweet spot is a by-product.
	Group string

	// Axes stand in the order in which "smallest" compares them. One with no values is to be searched for.
	Axes []Axis
	// Settings lists the combinations to run, from the smallest. Nil stands for all.
	Settings []Setting
	// LoadAxis is Clients or Rate, if the samples are of the built-in load.
	LoadAxis string

	Objective Metric
	Rule      Rule
	Gates     Gates
	Claims    []Claim
	Effort    Effort

	// ProfileTime is the length of a CPU profile in the untimed runs that explain the study. Zero takes none.
	ProfileTime time.Duration
	// Everywhere lists what to record at every setting, beyond what the explanation needs.
	Everywhere []Recording
	// Forecast is the number of cores for which to forecast the speedup. Zero makes no forecast.
	Forecast int
}

// A Source says where a study's samples came from.
type Source string

const (
	Command   Source = "command"
	Benchmark Source = "benchmark"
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

// A Rule says what counts as an answer.
type Rule struct {
	Tolerance    float64       `json:"tolerance"` // how far behind the best still counts as good, as a fraction
	Confidence   float64       `json:"confidence"`
	Requirements []Requirement `json:"require,omitempty"`
	MaxMemory    int64         `json:"max_memory,omitempty"` // bytes that no run may go over; zero for no limit
}

// DefaultRule asks for a setting within 5% of the best, with 95% confidence.
var DefaultRule = Rule{Tolerance: 0.05, Confidence: 0.95}

// An Effort says how long to sample.
type Effort struct {
	Warmup      int           // discarded runs of each setting
	Rounds      int           // exactly this many samples of each setting; zero to sample until decided
	Budget      time.Duration // start no round after this; zero for the default limits
	LeastRounds int           // rounds that a Budget may not cut short
	Timeout     time.Duration // for each run; zero for the default
	Isolated    bool          // no run can affect the next, so none is spent on checking that
}

// MaxSettings is the most settings that a live study may have.
const MaxSettings = 1024

// Title names the study together with its workload.
func (p Plan) Title() string { return Title(p.Name, p.By) }

// Searched returns the name of the axis that has no values yet, or "".
func (p Plan) Searched() string {
	for _, a := range p.Axes {
		if len(a.Values) == 0 {
			return a.Name
		}
	}
	return ""
}

// WithAxes returns a plan for every combination of the given axes.
func (p Plan) WithAxes(axes ...Axis) Plan {
	p.Axes, p.Settings = Prioritize(axes), nil
	return p
}

// CoresAt returns how many cores a setting could keep busy, by the machine and its limits on threads.
func (p Plan) CoresAt(s Setting) float64 {
	cores := p.Machine.Usable()
	for _, axis := range []string{Cores, Procs} {
		if n, ok := quantity.Number(slices.Concat(s, p.By).Get(axis)); ok {
			cores = min(cores, n)
		}
	}
	return cores
}

// CoresWanted is like CoresAt, but returns no more than the setting has workers, and a whole number.
func (p Plan) CoresWanted(s Setting) int {
	workers := math.Inf(1)
	for _, a := range p.Axes {
		n, _ := quantity.Number(s.Get(a.Name))
		switch {
		case !a.Concurrent() || LimitsThreads(a.Name) || p.IsLoad(a.Name) || n < 1:
		case math.IsInf(workers, 1):
			workers = n
		default:
			workers *= n // as with processes that each have threads
		}
	}
	return int(math.Ceil(min(workers, p.CoresAt(s))))
}

// OverMemory reports whether some run of a point went over the limit on memory.
func (p Plan) OverMemory(point *Point) bool {
	return p.Rule.MaxMemory > 0 && max(point.PeakRSS(), point.PeakTree) > p.Rule.MaxMemory
}
