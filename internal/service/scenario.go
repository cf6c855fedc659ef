package service

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

// RunTime is the length of a scenario, learning included.
const RunTime = 5 * time.Second

// A Scenario is a workload, with what a self-sizing pool must reach on it.
type Scenario struct {
	Name      string
	Capacity  int
	Later     int // the capacity from halfway, if it changes
	Times     Times
	Overloads bool
	Pace      time.Duration // the producer's pause before each task

	Share       float64 // of the best fixed limit's throughput
	Least, Most float64 // bounds on the mean limit over the last 2 s
}

// Scenarios returns the workloads that wait. Their calls take the given times, but for the heavy-tailed one.
func Scenarios(times Times, mean time.Duration) []Scenario {
	var all []Scenario
	for _, k := range []int{4, 24, 100} {
		name := fmt.Sprintf("capacity %d", k)
		all = append(all, Scenario{Name: name, Capacity: k, Times: times, Share: 0.9, Most: 1.5*float64(k) + 2})
	}
	for _, k := range []int{8, 40} {
		all = append(all, Scenario{Name: fmt.Sprintf("overload above %d", k), Capacity: k, Times: times, Overloads: true,
			Share: 0.85, Least: 0.7 * float64(k), Most: 1.3 * float64(k)})
	}
	return append(all,
		Scenario{Name: "heavy tail, capacity 24", Capacity: 24, Times: HeavyTailed, Share: 0.85, Most: 48},
		Scenario{Name: "capacity 12, then 48", Capacity: 12, Later: 48, Times: times, Share: 0.8, Most: 96},
		Scenario{Name: "capacity 48, then 12", Capacity: 48, Later: 12, Times: times, Share: 0.8, Most: 24},
		Scenario{Name: "slow producer", Capacity: math.MaxInt, Times: times, Pace: time.Millisecond,
			Share: 0.98, Most: 2*float64(mean/time.Millisecond) + 2},
	)
}

// Drive hands the scenario's tasks to submit for the given time, and returns how many had ended by then.
func (sc Scenario) Drive(d time.Duration, seed uint64, submit func(task func())) int64 {
	s := New(sc.Capacity, sc.Times, sc.Overloads, seed)
	if sc.Later > 0 {
		defer time.AfterFunc(d/2, func() { s.Resize(sc.Later) }).Stop()
	}
	return Drive(d, sc.Pace, s.Call, submit)
}

// Drive hands work to submit for the given time, and returns how many calls of it had ended by then.
func Drive(d, pace time.Duration, work func(), submit func(task func())) int64 {
	var ended atomic.Int64
	deadline := time.Now().Add(d)
	task := func() {
		work()
		if !time.Now().After(deadline) {
			ended.Add(1)
		}
	}
	for time.Now().Before(deadline) {
		time.Sleep(pace)
		submit(task)
	}
	return ended.Load()
}
