package pool

import (
	"bytes"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
)

// Go tells which goroutine is running, and what each waits for, only in the text of a stack trace.
// This file reads that. Were its form to change, nested tasks would be rescued only by a stall.

type goroutineID uint64

// leadingID reads the number after "goroutine " at the start of text, or returns zero.
func leadingID(text []byte) (id goroutineID) {
	text, found := bytes.CutPrefix(text, []byte("goroutine "))
	for ; found && len(text) > 0 && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
		id = 10*id + goroutineID(text[0]-'0')
	}
	return id
}

// traces holds buffers that fit one goroutine's trace, of which the runtime prints at most 100 frames.
var traces = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func ownID() goroutineID {
	own, _ := ownIDs()
	return own
}

// ownIDs returns that of the calling goroutine, and of the one that started it.
func ownIDs() (own, creator goroutineID) {
	buffer := traces.Get().(*[32 << 10]byte)
	defer traces.Put(buffer)
	trace := buffer[:runtime.Stack(buffer[:], false)]
	if _, origin, found := bytes.Cut(trace, []byte("\ncreated by ")); found {
		_, origin, _ = bytes.Cut(origin, []byte(" in "))
		creator = leadingID(origin)
	}
	return leadingID(trace), creator
}

// A wait says how likely a goroutine is to be waiting for another of the same program.
type wait int

const (
	working   wait = iota // it runs, sleeps, or waits for the network or the kernel
	parked                // in a receive or a select, which may be on a timer
	entangled             // in a send, or on a lock or a WaitGroup
)

// waitOf reads one goroutine's trace.
func waitOf(trace []byte) wait {
	_, state, _ := bytes.Cut(trace, []byte("["))
	is := func(prefix string) bool { return bytes.HasPrefix(state, []byte(prefix)) }
	switch {
	case bytes.Contains(trace, []byte("\nnet/http.")), bytes.Contains(trace, []byte("\ngoogle.golang.org/grpc")):
		return working // a client waits in a select for its answer
	case is("chan send"), is("sync."):
		return entangled
	case is("chan receive"), is("select"):
		return parked
	}
	return working
}

// leastWait returns the least wait among some goroutines, whose ids are ascending. It stops the world for a moment.
func leastWait(ids []goroutineID) wait {
	const usualTrace = 2 << 10
	buffer := make([]byte, usualTrace*runtime.NumGoroutine())
	size := runtime.Stack(buffer, true)
	for size == len(buffer) {
		buffer = make([]byte, 4*len(buffer))
		size = runtime.Stack(buffer, true)
	}
	least := entangled
	for trace := range bytes.SplitSeq(buffer[:size], []byte("\n\n")) {
		if _, wanted := slices.BinarySearch(ids, leadingID(trace)); wanted {
			least = min(least, waitOf(trace))
		}
	}
	return least
}

// withWork returns how many goroutines of the process, besides the caller, are running or ready to run.
func withWork() int {
	samples := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()+samples[1].Value.Uint64()) - 1
}
