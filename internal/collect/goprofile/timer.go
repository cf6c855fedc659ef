package goprofile

import (
	"bufio"
	"io"
	"os"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
)

// This file reads a trace's events, and follows the benchmark's timer through them.

func eachEvent(path string, f func(trace.Event)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := trace.NewReader(bufio.NewReader(file))
	for err == nil {
		var event trace.Event
		event, err = reader.ReadEvent()
		if err == nil {
			f(event)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func framesOf(s trace.Stack) (stack []gocode.Call) {
	for f := range s.Frames() {
		stack = append(stack, gocode.Call{Function: f.Func, File: f.File, Line: int(f.Line)})
	}
	return stack
}

type timerChange int

const (
	noChange    timerChange = iota
	timerBegins             // the harness calls the benchmark anew
	timerIsReset
	timerStarts
	timerStops
)

// timerChangeOf reads the start of a range. testing.B reads the memory statistics whenever
// its timer starts, stops or is reset, which stops the world and so leaves a stack in the trace.
func timerChangeOf(event trace.Event) timerChange {
	if !strings.Contains(event.Range().Name, "read mem stats") {
		return noChange
	}
	stack := framesOf(event.Stack())
	for i, f := range stack {
		switch f.Function {
		case "testing.(*B).ResetTimer":
			return timerIsReset
		case "testing.(*B).StopTimer":
			return timerStops
		case "testing.(*B).StartTimer":
			if i+1 < len(stack) && stack[i+1].Function == "testing.(*B).runN" {
				return timerBegins
			}
			return timerStarts
		}
	}
	return noChange
}

// readTimedSamples returns the CPU samples that a trace has of the last timed loop, and that loop's length.
func readTimedSamples(path string) (samples []sample, wall float64, err error) {
	const period = 0.01  // of the runtime's profiler
	var since trace.Time // that the timer has run; zero while it is stopped
	err = eachEvent(path, func(event trace.Event) {
		if event.Kind() == trace.EventStackSample && since != 0 {
			samples = append(samples, sample{framesOf(event.Stack()), period})
		}
		if event.Kind() != trace.EventRangeBegin {
			return
		}
		switch timerChangeOf(event) {
		case timerBegins, timerIsReset:
			samples, wall, since = nil, 0, event.Time()
		case timerStarts:
			since = event.Time()
		case timerStops:
			if since != 0 { // a parent benchmark stops its own timer later
				wall, since = wall+event.Time().Sub(since).Seconds(), 0
			}
		}
	})
	return samples, wall, err
}
