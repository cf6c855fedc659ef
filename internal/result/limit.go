package result

import "github.com/sweetspot/sweetspot/internal/study"

// A Cause names what stops a workload from going faster. Package explain has the list.
type Cause string

// A Diagnosis is a cause, with the figures that show it.
type Diagnosis interface{ Cause() Cause }

// A Limit explains the step from one setting to the next at which more concurrency stopped paying.
type Limit struct {
	Diagnosis Diagnosis
	Where     []study.Location // the lines to look at, the likeliest first
	Step      Step
	Missing   []string   // why some evidence could not be had
	Gaps      study.Gaps // in what was seen of a command's threads

	// Losses divide the time that the step lost among its causes, the largest first.
	Losses []Loss
}

// A Loss is the part of the cores' time that one cause takes.
type Loss struct {
	Diagnosis Diagnosis
	Where     []study.Location
	Share     float64
}

// A Step is the change between two neighbouring settings. A figure that is unknown is NaN.
type Step struct {
	Axis     string
	From, To study.Setting

	Cores            float64 // that To could keep busy
	Speedup          float64
	FromBusy, ToBusy float64 // cores
	CPUGrowth        float64 // in CPU time for the same work
}
