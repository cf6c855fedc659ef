package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/stats"
)

// This file sets forecasts against speedups that were published for 16 real cores.

// A published benchmark has its speedup there. A stand-in also has the nanoseconds that it took on one core.
type published struct {
	pkg, name string
	speedup   float64
	onOne     float64
}

const (
	xsync    = "github.com/puzpuzpuz/xsync/v2@v2.3.1"
	standins = "./standins"
)

var publishedSpeedups = []published{
	// From BENCHMARKS.md of puzpuzpuz/xsync: a Graviton2, with Go 1.19.
	{xsync, "Counter", 7.38, 0},
	{xsync, "AtomicInt64", 0.59, 0},
	{xsync, "IntegerMapOf_WarmUp/reads=100%", 16, 0},
	{xsync, "IntegerMapOf_WarmUp/reads=99%", 13.03, 0},
	{xsync, "IntegerMapOf_WarmUp/reads=75%-reads", 6.01, 0},
	{xsync, "QueueProdConsWork100", 2.33, 0},
	{xsync, "ChanProdConsWork100", 0.34, 0},
	{xsync, "RBMutexWorkWrite100000", 14.85, 0},
	{xsync, "RWMutexWorkWrite100000", 1.30, 0},

	// From 33TU/json-experiment: a Ryzen 9 9950X3D, with Go 1.26. The cost of the collector's cycle is fitted to these.
	{standins, "Encode/append", 13.65, 2576},
	{standins, "Encode/marshal", 5.63, 3405},
	{standins, "Encode/std", 6.69, 13102},
	{standins, "Encode/stream", 10.17, 10660},
	{standins, "Encode/sonic", 4.97, 4785},
	{standins, "Encode/sonicInto", 7.89, 4246},
}

func (p published) pattern() string {
	return "^Benchmark" + strings.ReplaceAll(p.name, "/", "$/^") + "$"
}

// matchTime gives a stand-in as many steps as bring it to the published time, or none if allocating takes longer here.
func (b *bench) matchTime(p published) error {
	const probe = 4000 // steps, which take some microseconds
	var took [2]float64
	for i, steps := range []int{0, probe} {
		os.Setenv("STANDIN_STEPS", strconv.Itoa(steps))
		out, err := b.output("", "go", "test", p.pkg, "-bench", p.pattern(), "-cpu", "1", "-benchtime", "200ms")
		m := nsPerOp.FindSubmatch(out)
		if err != nil || m == nil {
			return fmt.Errorf("%s gave no time: %v %s", p.name, err, out)
		}
		took[i], _ = strconv.ParseFloat(string(m[1]), 64)
	}
	steps := probe * (p.onOne - took[0]) / (took[1] - took[0])
	return os.Setenv("STANDIN_STEPS", strconv.Itoa(max(0, int(steps))))
}

// A manycoreScore counts what some forecasts got right.
type manycoreScore struct {
	sweeps, near, amdahlNear, covered int
	spans                             []float64 // the top of each range over its bottom
}

// add scores one forecast, and returns a description of it. One that is withheld counts as a miss.
func (s *manycoreScore) add(f *document.Forecast, truth float64) string {
	const near = 0.3 // the machines and the Go versions are not ours
	s.sweeps++
	count(&s.amdahlNear, within(near, amdahl(f.Check), truth))
	if !f.Given() {
		return "withheld: " + f.Withheld
	}
	count(&s.near, within(near, f.Speedup, truth))
	count(&s.covered, f.Range[0] <= truth && truth <= f.Range[1])
	s.spans = append(s.spans, f.Range[1]/f.Range[0])
	return fmt.Sprintf("%5.2f (%.2f-%.2f)", f.Speedup, f.Range[0], f.Range[1])
}

func manycore(b *bench) error {
	var s manycoreScore
	for _, p := range publishedSpeedups {
		if !b.cases.MatchString(p.name) {
			continue
		}
		if p.onOne > 0 {
			if err := b.matchTime(p); err != nil {
				return err
			}
		}
		r, err := b.sweetspot("", "bench", p.pkg, "-bench", p.pattern(), "-budget", "3s", "-forecast", strconv.Itoa(forecastCores))
		if err != nil {
			return err
		}
		f := r.Studies[0].Forecast
		if f == nil {
			return fmt.Errorf("%s has no forecast", p.name)
		}
		fmt.Printf("%-36s published %5.2f  Amdahl %5.2f  forecast %s", p.name, p.speedup, amdahl(f.Check), s.add(f, p.speedup))
		for _, found := range r.Studies[0].Bottlenecks {
			fmt.Printf(" [%s]", found.Cause)
		}
		fmt.Println()
	}
	span := stats.Median(slices.Clone(s.spans))
	b.target(share(s.near, s.sweeps) >= 0.8,
		"within 30%% of the published speedup for %d of %d (at least 80%%); Amdahl's law for %d", s.near, s.sweeps, s.amdahlNear)
	b.target(share(s.covered, s.sweeps) >= 0.85 && span < 2,
		"the range holds it for %d of %d (at least 85%%), and spans %.1f× in the median (under 2)", s.covered, s.sweeps, span)
	return nil
}
