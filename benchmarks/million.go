package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/sweetspot/sweetspot/internal/quantity"
)

// writeResults writes so many lines of benchmark output, over five values of GOMAXPROCS.
func writeResults(path string, lines, samples int) error {
	text := []byte("goos: linux\ngoarch: amd64\npkg: example.com/large\n")
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range lines {
		setting := i / samples
		procs := 2 << (setting % 5)
		text = fmt.Appendf(text, "BenchmarkDecode/size=%d-%d   \t 1000000\t %9.1f ns/op\t     128 B/op\t       2 allocs/op\n",
			setting/5, procs, 8000/math.Sqrt(float64(procs))*math.Exp(0.03*rng.NormFloat64()))
	}
	return os.WriteFile(path, text, 0o666)
}

func million(b *bench) error {
	for _, samples := range []int{1000, 20} {
		large, small := b.path("large.txt"), b.path("small.txt")
		if err := errors.Join(writeResults(large, 1e6, samples), writeResults(small, 1e5, samples)); err != nil {
			return err
		}
		ours, tenth := command("report", b.path("sweetspot"), "report", large), command("a tenth", b.path("sweetspot"), "report", small)
		theirs := command("benchstat", b.path("benchstat"), large)
		if err := b.interleave(3, ours, tenth, theirs); err != nil {
			return err
		}
		fmt.Printf("%d studies, with %d samples of each setting:\n", 1_000_000/5/samples, samples)
		b.target(ours.over(theirs) >= 1, "%s against benchstat's %s: %.2f× as fast (at least 1×)", quantity.Duration(ours.median()), quantity.Duration(theirs.median()), ours.over(theirs))
		b.target(ours.peak <= theirs.peak, "%s against benchstat's %s (no more)", quantity.Bytes(float64(ours.peak)), quantity.Bytes(float64(theirs.peak)))
		b.target(tenth.over(ours) <= 13, "ten times the input takes %.1f times as long (about 10)", tenth.over(ours))
	}
	return nil
}

// tables sets CSV against benchmark text with the same samples, and reports a grid that is nearly all gaps.
func tables(b *bench) error {
	rng := rand.New(rand.NewPCG(1, 1))
	dense, sparse := []byte("size,threads,time (ns),bytes,allocs\n"), []byte("threads,buffer,seconds\n")
	for i := range 1_000_000 {
		threads := 2 << (i / 1000 % 5)
		dense = fmt.Appendf(dense, "%d,%d,%.1f,128,2\n", i/5000, threads, 8000/math.Sqrt(float64(threads))*math.Exp(0.03*rng.NormFloat64()))
	}
	for range 50_000 {
		sparse = fmt.Appendf(sparse, "%d,%d,%.3f\n", 1+rng.IntN(100_000), 1+rng.IntN(100_000), 1+rng.Float64())
	}
	report := func(name string) *contender { return command(name, b.path("sweetspot"), "report", b.path(name)) }
	text, csv, gaps := report("large.txt"), report("large.csv"), report("sparse.csv")
	err := errors.Join(writeResults(b.path(text.name), 1e6, 1000),
		os.WriteFile(b.path(csv.name), dense, 0o666), os.WriteFile(b.path(gaps.name), sparse, 0o666))
	if err := cmp.Or(err, b.interleave(3, text, csv, gaps)); err != nil {
		return err
	}
	b.target(text.over(csv) <= 2, "a million CSV rows take %s: %.2f× as long as benchmark lines (at most 2×)", quantity.Duration(csv.median()), text.over(csv))
	b.target(gaps.median() < 2 && gaps.peak < 200<<20, "50,000 sparse rows take %s and %s (under 2 s and 200 MiB)",
		quantity.Duration(gaps.median()), quantity.Bytes(float64(gaps.peak)))
	return nil
}
