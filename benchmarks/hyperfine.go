package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// hyperfine runs it at its defaults, without a shell, and returns the median of each command.
func (b *bench) hyperfine(args ...string) ([]float64, error) {
	file := b.path("hyperfine.json")
	if _, err := b.output("", append([]string{"hyperfine", "-N", "--export-json", file}, args...)...); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var export struct{ Results []struct{ Median float64 } }
	err = json.Unmarshal(data, &export)
	var medians []float64
	for _, r := range export.Results {
		medians = append(medians, r.Median)
	}
	return medians, err
}

// sleepers sweeps real processes along each simulated curve, with each tool in turn.
func sleepers(b *bench) error {
	const values, tolerance = "0,1,2,3,4,5,6", 0.05
	var sweeps, ours, theirs, confident int
	var ourTime, theirTime, ourClear, theirClear time.Duration
	for range b.repeats(2) {
		for _, curve := range sim.Curves() {
			if !b.cases.MatchString(curve.Name) {
				continue
			}
			times, sleeper := curve.Times(7), []string{b.path("sleeper"), "{n}"}
			for _, t := range times {
				sleeper = append(sleeper, fmt.Sprintf("%.6f", t))
			}
			start := time.Now()
			r, err := b.sweetspot("", "run", append([]string{"-p", "n=" + values, "--"}, sleeper...)...)
			if err != nil {
				return err
			}
			took, verdict := time.Since(start), r.Studies[0].Verdict
			medians, err := b.hyperfine("-L", "n", values, strings.Join(sleeper, " "))
			if err != nil {
				return err
			}
			ourTime, theirTime, sweeps = ourTime+took, theirTime+time.Since(start)-took, sweeps+1
			if !curve.NearTie {
				ourClear, theirClear = ourClear+took, theirClear+time.Since(start)-took
			}
			choice, _ := strconv.Atoi(verdict.SweetSpot.Get("n"))
			rival := slices.IndexFunc(medians, func(m float64) bool { return m <= slices.Min(medians)*(1+tolerance) })
			count(&ours, sim.Right(times, choice, tolerance))
			count(&theirs, sim.Right(times, rival, tolerance))
			count(&confident, verdict.Confident)
			fmt.Printf("%-8s sweetspot chose %d in %4.1f s, hyperfine %d in %4.1f s\n", curve.Name, choice, took.Seconds(), rival, (time.Since(start) - took).Seconds())
		}
	}
	b.target(share(ours, sweeps) >= 0.95, "right in %d of %d, and confident in %d (at least 95%% right); the 5%% rule on hyperfine's medians: %d", ours, sweeps, confident, theirs)
	b.target(3*ourTime <= theirTime, "%.1f s a sweep against hyperfine's %.1f s: %.2f of its time (at most a third)",
		ourTime.Seconds()/float64(sweeps), theirTime.Seconds()/float64(sweeps), ourTime.Seconds()/theirTime.Seconds())
	b.target(8*ourClear <= theirClear, "on the clear curves: 1/%.1f of its time (at most an eighth)", theirClear.Seconds()/ourClear.Seconds())
	return nil
}

func overhead(b *bench) error {
	const rounds = 500
	var ours, theirs, between []float64
	for range b.repeats(5) {
		start := time.Now()
		r, err := b.sweetspot("", "run", "-p", "N=1", "-rounds", strconv.Itoa(rounds), "--", "true")
		if err != nil {
			return err
		}
		between = append(between, time.Since(start).Seconds()/rounds-r.Studies[0].Points[0].Median)
		medians, err := b.hyperfine("true")
		if err != nil {
			return err
		}
		ours, theirs = append(ours, r.Studies[0].Points[0].Median), append(theirs, medians[0])
	}
	a, h := stats.Median(ours), stats.Median(theirs)
	b.target(math.Abs(a-h) <= 0.3e-3, "true takes %s, and by hyperfine %s (within 0.3 ms)",
		quantity.Duration(a), quantity.Duration(h))
	own := stats.Median(between)
	b.target(own < 2e-3, "a run costs %s beyond its own time (under 2 ms)", quantity.Duration(own))

	r, err := b.sweetspot("", "run", "-p", "program=dd,true", "-rounds", "10", "--", "{program}", "if=/dev/zero", "of=/dev/null", "bs=500M", "count=1")
	if err != nil {
		return err
	}
	large, small := r.Studies[0].Points[0].PeakRSS, r.Studies[0].Points[1].PeakRSS
	b.target(small < 10<<20 && large > 500e6, "its peak memory reads %s between runs of %s (under 10 MiB)",
		quantity.Bytes(float64(small)), quantity.Bytes(float64(large)))
	return nil
}
