package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// perf returns the seconds for an operation of a perf bench, on the CPU that the probes use.
func (b *bench) perf(args ...string) (float64, error) {
	cpus, err := machine.PickCPUs(1)
	if err != nil {
		return 0, err
	}
	out, err := b.output("", append([]string{"taskset", "-c", strconv.Itoa(cpus[0]), "perf", "bench"}, args...)...)
	m := regexp.MustCompile(`([\d.]+) usecs/op`).FindSubmatch(out)
	if m == nil {
		return 0, cmp.Or(err, fmt.Errorf("perf printed no time: %s", out))
	}
	micros, err := strconv.ParseFloat(string(m[1]), 64)
	return micros / 1e6, err
}

// A reference is a rung that perf also measures.
type reference struct {
	experiment, cost string
	args             []string
	perOp            float64 // of our operations in one of perf's
}

var references = []reference{
	{"ladder", "switch/thread", []string{"sched", "pipe", "-T", "-l", "10000"}, 2},
	{"ladder", "switch/process", []string{"sched", "pipe", "-l", "10000"}, 2},
	{"latency", "syscall", []string{"syscall", "basic", "-l", "100000"}, 1},
}

func ladder(b *bench) error { return cmp.Or(b.besidePerf(), b.threeLadders()) }

// besidePerf alternates one round of the lab with perf, so that both see the machine in the same state.
func (b *bench) besidePerf() error {
	var counted []float64
	for _, ref := range references {
		var ours, theirs, ratios []float64
		for range b.repeats(21) {
			args := []string{ref.experiment, "-rounds", "1", "-warmup", "0"}
			if ref.experiment == "latency" {
				args = append(args, "-p", "working-set=4K")
			}
			r, err := b.sweetspot("", "lab", args...)
			if err != nil {
				return err
			}
			seconds, err := b.perf(ref.args...)
			if err != nil {
				return err
			}
			p := r.Studies[0].Points.Find(study.Setting{{Axis: "cost", Value: ref.cost}})
			ours, theirs, ratios = append(ours, p.Median), append(theirs, seconds/ref.perOp), append(ratios, p.Median*ref.perOp/seconds)
			for _, p := range r.Studies[0].Points {
				if len(p.Extras) > 0 && p.Extras[0].Unit == probe.Switches {
					counted = append(counted, p.Extras[0].Median)
				}
			}
		}
		ratio := stats.Median(ratios)
		b.target(math.Abs(ratio-1) <= 0.25, "%s is %s, and by perf %s (from %s to %s): %.2f of it (within 25%%)",
			ref.cost, quantity.Duration(stats.Median(ours)),
			quantity.Duration(stats.Median(theirs)),
			quantity.Duration(slices.Min(theirs)), quantity.Duration(slices.Max(theirs)), ratio)
	}
	if counted == nil {
		return errors.New("no exchange was measured")
	}
	b.target(slices.Min(counted) > 0.9, "the kernel counts %.2f to %.2f switches at one end for each round trip (1 or more)", slices.Min(counted), slices.Max(counted))
	return nil
}

func (b *bench) threeLadders() error {
	var names, unsteady []string
	costs := map[string][]float64{}
	for range 3 {
		r, err := b.sweetspot("", "lab", "ladder", "latency", "spawn")
		if err != nil {
			return err
		}
		for _, c := range r.Costs {
			if c.Value > 0 && costs[c.Name] == nil {
				names = append(names, c.Name)
			}
			costs[c.Name] = append(costs[c.Name], c.Value)
		}
	}
	for _, name := range names {
		spread := slices.Max(costs[name])/slices.Min(costs[name]) - 1
		fmt.Printf("%-24s %10.4g  %3.0f%%\n", name, costs[name], 100*spread)
		if spread > 0.25 {
			unsteady = append(unsteady, name)
		}
	}
	b.target(unsteady == nil, "three runs agree within 25%% on %d of %d rungs %v", len(names)-len(unsteady), len(names), unsteady)
	return nil
}
