package observe

import (
	"cmp"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/sweetspot/sweetspot/internal/study"
)

// accounts hold the time of a whole profile, and of its parent goroutine.
type accounts struct{ all, parent ledger }

// addProfile adds a profile's time, multiplied by sign.
func (a accounts) addProfile(path string, kind study.Recording, code Code, sign float64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	stacks := make([][]frame, len(p.Sample))
	inWorkers := map[string]bool{}
	for i, sample := range p.Sample {
		for _, location := range sample.Location {
			for _, line := range location.Line {
				stacks[i] = append(stacks[i], frame{line.Function.Name, line.Function.Filename, int(line.Line)})
			}
		}
		if !onParent(stacks[i]) {
			for _, f := range stacks[i] {
				inWorkers[f.function] = true
			}
		}
	}
	for i, sample := range p.Sample {
		stack, seconds := stacks[i], sign*float64(sample.Value[len(sample.Value)-1])/1e9
		at, harness := code.blame(stack)
		if kind != study.CPUProfile {
			if activity := classify(stack, waitSigns); !harness && activity != "" {
				a.all[charge{at, activity}] += seconds
			}
			continue
		}
		a.all[charge{at, cmp.Or(classify(stack, cpuSigns), study.Compute)}] += seconds
		if onParent(stack) {
			at, _ = code.blame(slices.DeleteFunc(stack, func(f frame) bool { return inWorkers[f.function] }))
			a.parent[charge{at, study.Compute}] += seconds
		}
	}
	return nil
}

// onParent reports whether a stack is that of a benchmark function, or of main.
func onParent(stack []frame) bool {
	return slices.ContainsFunc(stack, func(f frame) bool {
		return f.function == "testing.(*B).runN" || f.function == "runtime.main"
	})
}
