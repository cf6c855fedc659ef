// Package child is the process in which the lab takes one sample: this program,
// run again. It times its own region, so that start-up and set-up stay out.
package child

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Arg is a child's first argument. The second is its Request, in JSON.
const Arg = "__lab"

// A Request asks for a sample of a probe, or else of a workload.
type Request struct {
	Probe    *probe.Request `json:",omitempty"`
	Workload workload.Params
	Duration time.Duration // the workload is repeated until this has passed
	Allocs   bool          // also report B/op and allocs/op

	Record goprofile.Kind // what to record into Path, if anything
	Path   string
}

// A Reply is the line of JSON that a child prints.
type Reply struct {
	Sample  study.Sample
	Failure *study.Failure `json:",omitempty"`
}

// Serve plays whichever of the lab's parts args ask for. It reports false if they ask for none.
func Serve(args []string, stdin io.Reader, stdout io.Writer) (bool, error) {
	switch {
	case len(args) == 1 && args[0] == probe.PeerArg:
		return true, probe.Peer()
	case len(args) == 1 && args[0] == workload.LoadArg:
		return true, workload.Load(stdin, stdout)
	case len(args) != 2 || args[0] != Arg:
		return false, nil
	}
	var r Request
	var reply Reply
	err := json.Unmarshal([]byte(args[1]), &r)
	if err == nil && r.Probe != nil {
		reply.Sample, err = probe.Measure(*r.Probe)
	} else if err == nil {
		reply.Sample, err = r.run()
	}
	if err != nil {
		reply = Reply{Failure: &study.Failure{Reason: err.Error()}}
		errors.As(err, &reply.Failure)
	}
	return true, json.NewEncoder(stdout).Encode(reply)
}

func (r Request) run() (study.Sample, error) {
	trial, err := workload.Prepare(r.Workload)
	if err != nil {
		return study.Sample{}, err
	}
	defer trial.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	user, system := settledCPUTime()
	stop, err := r.record()
	if err != nil {
		return study.Sample{}, err
	}
	var u study.Usage
	for start := time.Now(); err == nil && (u.Ops == 0 || u.Wall < r.Duration.Seconds()); {
		var ops int
		ops, err = trial.Run()
		u.Ops, u.Wall = u.Ops+float64(ops), time.Since(start).Seconds()
	}
	if err := errors.Join(err, stop()); err != nil {
		return study.Sample{}, err
	}
	u.User, u.System = settledCPUTime()
	u.User, u.System = u.User-user, u.System-system
	sample := study.Timed(u.Wall / u.Ops)
	sample.Usage = &u
	if r.Allocs {
		runtime.ReadMemStats(&after)
		sample.Readings = append(sample.Readings,
			study.Reading{Name: "B/op", Value: float64((after.TotalAlloc - before.TotalAlloc) / uint64(u.Ops))},
			study.Reading{Name: "allocs/op", Value: float64((after.Mallocs - before.Mallocs) / uint64(u.Ops))},
		)
	}
	return sample, nil
}

// settledCPUTime first lets the other threads go to sleep, since the kernel
// books the time of a running thread only at its next tick.
func settledCPUTime() (user, system float64) {
	time.Sleep(200 * time.Microsecond)
	return machine.CPUTime()
}

// record starts the recording, and returns the function that ends it.
func (r Request) record() (stop func() error, err error) {
	if r.Record == "" {
		return func() error { return nil }, nil
	}
	file, err := os.Create(r.Path)
	if err != nil {
		return nil, err
	}
	finish := func() error { return pprof.Lookup(string(r.Record)).WriteTo(file, 0) }
	switch r.Record {
	case goprofile.CPUProfile:
		err, finish = pprof.StartCPUProfile(file), func() error { pprof.StopCPUProfile(); return nil }
	case goprofile.ExecutionTrace:
		err, finish = trace.Start(file), func() error { trace.Stop(); return nil }
	case goprofile.BlockProfile:
		runtime.SetBlockProfileRate(1)
	case goprofile.MutexProfile:
		runtime.SetMutexProfileFraction(1)
	default:
		err = fmt.Errorf("%q cannot be recorded", r.Record)
	}
	return func() error { return errors.Join(finish(), file.Close()) }, err
}
