package result

import (
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Knee is the step at which more concurrency stopped paying. From and To are positions among a study's points.
type Knee struct {
	Axis     Axis
	From, To int
	Line     []int // all the points along the axis
}

// A Limit explains a knee.
type Limit struct {
	Diagnosis Diagnosis
	Where     []evidence.Frame // the places to look at, the likeliest first
	Step      Step
	Missing   []string // why some evidence could not be had
	Gaps      evidence.Gaps

	// Losses divide the time that the step lost among its causes, the largest first.
	Losses []Bottleneck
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

// A Bottleneck is one thing that limits the speedup, on this machine or on the forecast's.
type Bottleneck struct {
	Diagnosis Diagnosis
	Where     []evidence.Frame

	// Lost is the share of this machine's core time that it loses. It is zero for one that only a forecast shows.
	Lost float64
	// Demand is the share of one core's time that more cores cannot divide. It is zero without a forecast.
	Demand float64

	// Gain is how much faster the forecast's cores would be without it. GainAfter is
	// the same once those before it are fixed, if they hide it.
	Gain, GainAfter float64
}

// Cause returns that of its diagnosis.
func (b Bottleneck) Cause() evidence.Cause { return b.Diagnosis.Cause() }

// Ceiling returns the speedup that it alone allows, or zero if that is not known.
func (b Bottleneck) Ceiling() float64 {
	if b.Demand == 0 {
		return 0
	}
	return 1 / b.Demand
}
