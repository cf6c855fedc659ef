// Package probe measures what single operations cost, from a CPU cycle to a
// virtual machine. Each probe wants a process to itself, needs no privileges,
// and leaves nothing behind. It knows nothing of claims or reports.
package probe

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Request names a probe.
type Request struct {
	Name     string
	Duration time.Duration // of the timed loop
	Size     int           `json:",omitempty"` // a working set in bytes, or a count to park
	Dir      string        `json:",omitempty"` // for temporary files
}

// Units of the readings that are not times.
const (
	Resident  = "bytes"         // of memory for each
	Switches  = "switches/trip" // that the kernel counted, at one end of an exchange
	Reserved  = "reserved"      // bytes of address space for each
	CrowdTime = "crowd-sec"     // to start Crowd goroutines
	CrowdSize = "crowd-bytes"   // that they keep resident
)

// Environ is what a probing process and its peers need in their environment.
// A signal would cut a raw system call short, only to preempt a thread that has a CPU to spare.
var Environ = []string{"GODEBUG=asyncpreemptoff=1", "GOGC=off"}

var probes = map[string]func(Request) (study.Sample, error){
	"switch/coroutine":       coroutineSwitch,
	"switch/goroutine":       goroutineSwitch(false),
	"switch/goroutine-multi": goroutineSwitch(true),
	"switch/thread":          exchange(thread, false),
	"switch/thread-cross":    exchange(thread, true),
	"switch/process":         exchange(process, false),
	"switch/process-cross":   exchange(process, true),
	"switch/container":       exchange(container, false),
	"switch/container-cross": exchange(container, true),
	"switch/tcp":             exchange(tcp, false),
	"switch/vm":              vmSwitch,
	"cycle":                  cycle,
	"chase":                  chase,
	"atomic":                 atomicAdd,
	"mutex":                  mutexPair,
	"syscall":                systemCall,
	"file-write":             fileWrite,
	"start/goroutine":        startGoroutine,
	"start/thread":           startThread,
	"start/process":          startProcess(process),
	"start/container":        startProcess(container),
	"start/vm":               startVM,
	"resident/goroutine":     residentGoroutines,
	"resident/thread":        residentThreads,
}

// A boundary is what separates the two ends of an exchange.
type boundary int

const (
	thread boundary = iota
	process
	container
	tcp
)

// Measure takes one sample, in seconds or in bytes. If the platform rules the
// probe out, the error is a *study.Failure that says so.
func Measure(r Request) (study.Sample, error) {
	probe := probes[r.Name]
	if probe == nil {
		return study.Sample{}, fmt.Errorf("there is no probe %q", r.Name)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	return probe(r)
}

func unavailable(format string, args ...any) (study.Sample, error) {
	return study.Sample{}, &study.Failure{Reason: fmt.Sprintf(format, args...), Unavailable: true}
}

// repeat calls batch, which does ops operations, once to warm up and then for
// the given time. It returns the mean time of an operation.
func repeat(d time.Duration, ops int, batch func() error) (study.Sample, error) {
	err := batch()
	start, batches := time.Now(), 0
	for ; err == nil && (batches == 0 || time.Since(start) < d); batches++ {
		err = batch()
	}
	return study.Timed(time.Since(start).Seconds() / float64(batches*ops)), err
}
