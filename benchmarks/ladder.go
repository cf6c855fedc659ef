package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/unit"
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

func ladder(b *bench) error {
	checks := []struct {
		cost     string
		args     []string
		perOp    float64 // of our operations in one of perf's
		readings []float64
	}{
		{"switch/thread", []string{"sched", "pipe", "-T", "-l", "20000"}, 2, nil},
		{"switch/process", []string{"sched", "pipe", "-l", "20000"}, 2, nil},
		{"syscall", []string{"syscall", "basic", "-l", "200000"}, 1, nil},
	}
	var names []string
	costs := map[string][]float64{}
	var last *result.Report
	for range 3 {
		var err error
		if last, err = b.sweetspot("", "lab", "ladder", "latency", "spawn"); err != nil {
			return err
		}
		for _, c := range last.Costs {
			if c.Value > 0 && costs[c.Name] == nil {
				names = append(names, c.Name)
			}
			costs[c.Name] = append(costs[c.Name], c.Value)
		}
		for i := range 5 * len(checks) {
			c := &checks[i%len(checks)]
			seconds, err := b.perf(c.args...)
			if c.readings = append(c.readings, seconds/c.perOp); err != nil {
				return err
			}
		}
	}
	var unsteady []string
	for _, name := range names {
		values := costs[name]
		spread := slices.Max(values)/slices.Min(values) - 1
		fmt.Printf("%-24s %10.4g %10.4g %10.4g  %3.0f%%\n", name, values[0], values[1], values[2], 100*spread)
		if spread > 0.25 {
			unsteady = append(unsteady, name)
		}
	}
	b.target(unsteady == nil, "three runs agree within 25%% on %d of %d rungs %v", len(names)-len(unsteady), len(names), unsteady)
	for _, c := range checks {
		ours, theirs := stats.Median(costs[c.cost]), stats.Median(c.readings)
		b.target(math.Abs(ours/theirs-1) <= 0.25, "%s is %s, and by perf %s: %.2f of it (within 25%%)", c.cost, unit.Duration(ours), unit.Duration(theirs), ours/theirs)
	}
	var counted []float64
	for _, p := range last.Studies[0].Points {
		for _, e := range p.Extras {
			if e.Unit == probe.Switches {
				counted = append(counted, e.Median)
			}
		}
	}
	b.target(counted != nil && slices.Min(counted) > 0.9, "the kernel's count of switches at one end, for each round trip: %.2f (about 1)", counted)
	return nil
}

func lab(b *bench) error {
	cmd := exec.CommandContext(b.ctx, b.path("sweetspot"), "lab", "-journal", b.path("lab.jsonl"))
	out, err := cmd.StdoutPipe()
	start := time.Now()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	var first time.Duration
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if first == 0 && strings.HasPrefix(lines.Text(), "== ") {
			first = time.Since(start)
		} else if strings.HasPrefix(lines.Text(), "Of ") {
			fmt.Println(lines.Text())
		}
	}
	if err := cmd.Wait(); err != nil {
		return err
	}
	took := time.Since(start)
	text, err := b.output("", b.path("sweetspot"), "report", "-format", "json", b.path("lab.jsonl"))
	var r result.Report
	if err := cmp.Or(err, json.Unmarshal(text, &r)); err != nil {
		return err
	}
	var peak int64
	for _, s := range r.Studies {
		for _, p := range s.Points {
			peak = max(peak, p.PeakRSS)
		}
	}
	b.target(first > 0 && first <= 10*time.Second, "the first result after %.1f s (within 10 s)", first.Seconds())
	b.target(took <= 150*time.Second, "all %d experiments in %.0f s (about two minutes)", len(r.Experiments), took.Seconds())
	b.target(peak < 1<<30, "the largest run peaks at %s (under 1 GiB)", unit.Bytes(float64(peak)))
	return nil
}
