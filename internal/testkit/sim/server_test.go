package sim

import (
	"strings"
	"testing"
)

func TestServersAreTunedToTheirCapacityAndNeverBeyondTheLimit(t *testing.T) {
	few, many := strings.Fields("1 2 4 8"), strings.Fields("16 32 64 128 256")
	for name, c := range map[string]struct {
		model   Model
		workers []string
		right   string
	}{
		"queueing": {Queueing(4), few, "4"}, "shedding": {Shedding(2), few, "2"}, "collapsing": {Collapsing(4), few, "4"},
		"128 cores": {Queueing(128), many, "128"}, "tempting": {Tempting(8, 1.3*LatencyLimit), few, "4"},
	} {
		const sweeps = 20
		decided := 0
		for seed := range uint64(sweeps) {
			rec, d, err := TuneServer(c.model, c.workers, 0.01, seed)
			if err != nil || d.Choice < 0 {
				t.Fatalf("%s, seed %d: no choice: %v", name, seed, err)
			}
			choice := rec.Points[d.Choice].Setting
			if truth := c.model.Truth(choice); choice.Get("workers") != c.right || truth.P99 >= LatencyLimit || truth.Errors >= 0.01 {
				t.Errorf("%s, seed %d: chose %s, which gives %+v", name, seed, choice, truth)
			}
			if d.Confident {
				decided++
			}
		}
		if decided < sweeps*3/4 {
			t.Errorf("%s: only %d of %d are confident", name, decided, sweeps)
		}
	}
}
