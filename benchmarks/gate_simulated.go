package main

import (
	"cmp"
	"fmt"

	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// simulatedGate runs -fail-slower 5% on a fake clock, so its figures are the same on every machine.
func simulatedGate(b *bench) error {
	interleaved := func(c sim.Change) (float64, error) { return sim.Passed(c.PassesInterleaved, b.repeats(200)) }
	fromFiles := func(c sim.Change) (float64, error) { return sim.Passed(c.PassesFromFiles, b.repeats(1000)) }
	for _, way := range []struct {
		name      string
		passed    func(sim.Change) (float64, error)
		mostNoise float64 // to which the targets hold. Files cannot be sampled further
	}{{"bench -base", interleaved, 0.15}, {"compare", fromFiles, 0.03}} {
		fmt.Printf("%s: percent passed, of unchanged code / of code that is 15%% slower at one setting\n", way.name)
		leastUnchanged, mostSlower := 1.0, 0.0
		for _, settings := range []int{2, 8} {
			fmt.Printf("%d settings", settings)
			for _, noise := range []float64{0.01, 0.03, 0.08, 0.15} {
				unchanged, err := way.passed(sim.Change{Settings: settings, Noise: noise, Slower: 1})
				slower, errSlower := way.passed(sim.Change{Settings: settings, Noise: noise, Slower: 1.15})
				if err := cmp.Or(err, errSlower, b.ctx.Err()); err != nil {
					return err
				}
				fmt.Printf("   noise %2.0f%%: %5.1f / %3.1f", 100*noise, 100*unchanged, 100*slower)
				if noise <= way.mostNoise {
					leastUnchanged, mostSlower = min(leastUnchanged, unchanged), max(mostSlower, slower)
				}
			}
			fmt.Println()
		}
		b.target(leastUnchanged >= 0.95 && mostSlower <= 0.05,
			"%s, up to %.0f%% noise: %.1f%% of unchanged code passes (at least 95%%), and %.1f%% of slower code (at most 5%%)",
			way.name, 100*way.mostNoise, 100*leastUnchanged, 100*mostSlower)
	}
	return nil
}
