package main

import (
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
