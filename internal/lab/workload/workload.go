// Package workload holds the code that the lab's sweeps time. Each workload is
// also an ordinary benchmark of this package. It knows nothing of sweeps or claims.
package workload

import (
	"embed"
	"fmt"
	"runtime/debug"
	"sync"
)

// Source holds this package's files, so that a report can quote a line where there is no checkout.
//
//go:embed *.go
var Source embed.FS

// Params choose a workload and its size. Each workload reads the fields that it documents.
type Params struct {
	Name    string
	Variant string `json:",omitempty"`
	Workers int    `json:",omitempty"` // zero for the plain sequential function
	Buffer  int    `json:",omitempty"`
	Size    int    `json:",omitempty"`
	Path    string `json:",omitempty"`
	Want    uint64 `json:",omitempty"` // the sequential result, where it is too slow to compute each time
}

// A Trial is a workload whose set-up is done.
type Trial struct {
	// Run does the work once, and returns the number of operations. It fails if
	// its result is not the sequential one, which also keeps the work from being optimised away.
	Run   func() (ops int, err error)
	Close func()
}

var workloads = map[string]func(Params) (Trial, error){
	"matrix": matrix, "sum": sum, "sort": bubble, "search": search, "pingpong": pingpong, "buffer": buffer,
	"hash": hash, "counter": counter, "write": write, "serve": serve, "pool": pooled,
}

// Prepare does a workload's set-up.
func Prepare(p Params) (Trial, error) {
	prepare := workloads[p.Name]
	if prepare == nil {
		return Trial{}, fmt.Errorf("there is no workload %q", p.Name)
	}
	t, err := prepare(p)
	if t.Close == nil {
		t.Close = func() {}
	}
	if err != nil {
		t.Close()
	}
	return t, err
}

func expect[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("the result is %v, where the sequential one is %v", got, want)
	}
	return nil
}

// inParts divides the range from 0 to n evenly, and calls f on each part in a goroutine of its own.
func inParts(n, parts int, f func(part, from, to int)) {
	var wg sync.WaitGroup
	for part := range parts {
		wg.Go(func() { f(part, part*n/parts, (part+1)*n/parts) })
	}
	wg.Wait()
}

// stopGC turns the collector off, short of a limit that keeps a long run from
// exhausting memory. It returns the function that turns it on again.
func stopGC(live int) func() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(int64(live)+384<<20)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// spin is a chain of dependent arithmetic, of about a nanosecond a step.
func spin(seed uint64, steps int) uint64 {
	for range steps {
		seed = (seed ^ seed>>29) * 0x9e3779b97f4a7c15
	}
	return seed
}
