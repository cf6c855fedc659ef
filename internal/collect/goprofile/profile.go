package goprofile

import (
	"cmp"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/evidence"
)

// A sample is some time at one stack.
type sample struct {
	stack   []gocode.Call
	seconds float64
}

func readProfile(path string) ([]sample, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(p.Sample))
	for i, s := range p.Sample {
		samples[i].seconds = float64(s.Value[len(s.Value)-1]) / 1e9
		for _, location := range s.Location {
			for _, line := range location.Line {
				call := gocode.Call{Function: line.Function.Name, File: line.Function.Filename, Line: int(line.Line)}
				samples[i].stack = append(samples[i].stack, call)
			}
		}
	}
	return samples, nil
}

// waitSites charges the samples of a block or mutex profile to the user's lines.
func waitSites(samples []sample, code gocode.Code) []evidence.Site {
	waits := ledger{}
	for _, s := range samples {
		at, harness := code.Blame(s.stack)
		if activity := classify(s.stack, waitSigns); !harness && activity != "" {
			waits[charge{at, activity}] += s.seconds
		}
	}
	return waits.sites(code)
}

// cpuSites does so for a CPU profile: for all of it, and for the part on the parent goroutine.
func cpuSites(samples []sample, code gocode.Code) (all, parent []evidence.Site) {
	inWorkers := map[string]bool{}
	for _, s := range samples {
		if !onParent(s.stack) {
			for _, f := range s.stack {
				inWorkers[f.Function] = true
			}
		}
	}
	whole, ofParent := ledger{}, ledger{}
	for _, s := range samples {
		at, _ := code.Blame(s.stack)
		at = code.StatementOf(at)
		whole[charge{at, cmp.Or(classify(s.stack, cpuSigns), evidence.Compute)}] += s.seconds
		if onParent(s.stack) {
			shared := func(f gocode.Call) bool { return inWorkers[f.Function] }
			at, _ = code.Blame(slices.DeleteFunc(slices.Clone(s.stack), shared))
			ofParent[charge{at, evidence.Compute}] += s.seconds
		}
	}
	return whole.sites(code), ofParent.sites(code)
}

// onParent reports whether a stack is that of a benchmark function, or of main.
func onParent(stack []gocode.Call) bool {
	return slices.ContainsFunc(stack, func(f gocode.Call) bool {
		return f.Function == "testing.(*B).runN" || f.Function == "runtime.main"
	})
}
