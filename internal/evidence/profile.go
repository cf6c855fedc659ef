package evidence

import (
	"cmp"
	"os"

	"github.com/google/pprof/profile"

	"github.com/sweetspot/sweetspot/internal/study"
)

// addProfile adds a profile's time to l, multiplied by sign.
func (l ledger) addProfile(path string, kind Kind, code Code, sign float64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	for _, sample := range p.Sample {
		var stack []frame
		for _, location := range sample.Location {
			for _, line := range location.Line {
				stack = append(stack, frame{line.Function.Name, line.Function.Filename, int(line.Line)})
			}
		}
		at, harness := code.blame(stack)
		activity := classify(stack, waitSigns)
		if kind == CPU {
			activity = cmp.Or(classify(stack, cpuSigns), study.Compute)
		} else if harness || activity == "" {
			continue
		}
		nanoseconds := sample.Value[len(sample.Value)-1]
		l[charge{at, activity}] += sign * float64(nanoseconds) / 1e9
	}
	return nil
}
