package observe

import (
	"cmp"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A sample is some time at one stack.
type sample struct {
	stack   []frame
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
				samples[i].stack = append(samples[i].stack, frame{line.Function.Name, line.Function.Filename, int(line.Line)})
			}
		}
	}
	return samples, nil
}

// waitSites charges the samples of a block or mutex profile to the user's lines.
func waitSites(samples []sample, code Code) []study.Site {
	waits := ledger{}
	for _, s := range samples {
		at, harness := code.blame(s.stack)
		if activity := classify(s.stack, waitSigns); !harness && activity != "" {
			waits[charge{at, activity}] += s.seconds
		}
	}
	return waits.sites(code)
}

// cpuSites does so for a CPU profile: for all of it, and for the part on the parent goroutine.
func cpuSites(samples []sample, code Code) (all, parent []study.Site) {
	inWorkers := map[string]bool{}
	for _, s := range samples {
		if !onParent(s.stack) {
			for _, f := range s.stack {
				inWorkers[f.function] = true
			}
		}
	}
	whole, ofParent := ledger{}, ledger{}
	for _, s := range samples {
		at, _ := code.blame(s.stack)
		at = code.statementOf(at)
		whole[charge{at, cmp.Or(classify(s.stack, cpuSigns), study.Compute)}] += s.seconds
		if onParent(s.stack) {
			at, _ = code.blame(slices.DeleteFunc(slices.Clone(s.stack), func(f frame) bool { return inWorkers[f.function] }))
			ofParent[charge{at, study.Compute}] += s.seconds
		}
	}
	return whole.sites(code), ofParent.sites(code)
}

// onParent reports whether a stack is that of a benchmark function, or of main.
func onParent(stack []frame) bool {
	return slices.ContainsFunc(stack, func(f frame) bool {
		return f.function == "testing.(*B).runN" || f.function == "runtime.main"
	})
}
