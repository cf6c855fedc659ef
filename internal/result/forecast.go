package result

import "github.com/sweetspot/sweetspot/internal/study"

// A Forecast is the speedup over one core that a larger machine would give. It was not measured.
type Forecast struct {
	Estimate
	Setting study.Setting `json:"setting,omitempty"` // of the other axes
	Basis   Basis         `json:"basis,omitempty"`
	Curve   []Estimate    `json:"curve,omitempty"` // beyond the cores at hand
	Check   *Check        `json:"check,omitempty"` // nil if there was only one core to check by

	// Where there is no speedup, either the check failed or Missing says why there was nothing to check.
	Missing string `json:"-"`
	Crowded bool   `json:"-"` // outside load disturbed what was measured

	// Wide is the setting of the run that a command's forecast comes from. Its speedups are over Over, or one core.
	Wide study.Setting `json:"observed_at,omitempty"`
	Over study.Setting `json:"over,omitempty"`
	// Locked says that threads waited for a lock in that run, which the cores at hand show only roughly.
	Locked bool `json:"-"`

	// Dragged says that dearer work clearly slowed the cores at hand, whether by the code's doing or the host's.
	Dragged bool `json:"-"`
	// WorkGrowth is how many times the work an operation is on the forecast's cores than on one.
	WorkGrowth float64 `json:"-"`

	// Emulated and Measured are what chance alone allows: for the emulated runs, and on the cores at hand.
	// Two forecasts are compared by these, since what neither can see is the same for both.
	Emulated, Measured Interval `json:"-"`
}

// Given reports whether there is a forecast, and it has a speedup.
func (f *Forecast) Given() bool { return f != nil && f.Speedup > 0 }

// An Estimate is the forecast for one number of cores.
type Estimate struct {
	Cores   int       `json:"cores"`
	Speedup float64   `json:"speedup,omitempty"`
	Range   *Interval `json:"range,omitempty"`
}

// A Basis says what a forecast rests on.
type Basis string

const (
	ByStructure    Basis = "structure"     // runs on emulated cores
	ByThreads      Basis = "threads"       // a run with a worker for each core, in which the threads were followed
	ByContention   Basis = "contention"    // the same work already costs more on the cores at hand, so no gain is forecast
	ByOneGoroutine Basis = "one-goroutine" // which does all the work
)

// A Check sets the forecast's method against the cores at hand.
type Check struct {
	Cores     int     `json:"cores"`
	Predicted float64 `json:"predicted"`
	Measured  float64 `json:"measured"`

	// CPUGrowth is that of the time for the same work, which the prediction allows for.
	CPUGrowth float64 `json:"cpu_growth,omitempty"`
	// SlowWakes says that it also had to allow for the time that this machine's idle cores take to wake.
	SlowWakes bool `json:"slow_wakes,omitempty"`
}

// A Bottleneck is one thing that limits the speedup.
type Bottleneck struct {
	Cause Cause `json:"cause"`

	// Share is the part of one core's time that more cores cannot divide, and Ceiling the speedup
	// that it alone allows. With no ceiling, it is the part of the cores at hand that it loses.
	Share   float64 `json:"share"`
	Ceiling float64 `json:"ceiling,omitempty"`

	// Gain is how much faster the forecast's cores would be without it. GainAfter is
	// the same once those before it are fixed, if they hide it.
	Gain      float64 `json:"gain,omitempty"`
	GainAfter float64 `json:"gain_after,omitempty"`

	Where     []study.Location `json:"where"`
	Diagnosis Diagnosis        `json:"-"`
}

// A ForecastChange compares a study's forecast before and after. A side that has none is zero.
type ForecastChange struct {
	Study string  `json:"study"`
	Cores int     `json:"cores"`
	Old   float64 `json:"old,omitempty"`
	New   float64 `json:"new,omitempty"`

	// Estimate is New over Old, as far as chance can be taken out. It is zero if they cannot be compared.
	Estimate float64 `json:"-"`
	// Ratio is what chance allows New over Old to be, if there are both.
	Ratio *Interval `json:"ratio,omitempty"`
	// Added are the bottlenecks that the old side did not have.
	Added []Bottleneck `json:"-"`
}

// Steady reports whether there is a forecast on both sides, and they are within a tenth of each other.
func (c ForecastChange) Steady() bool {
	return c.Ratio != nil && max(c.Old, c.New) < 1.1*min(c.Old, c.New)
}
