package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/stats"
)

// realBenchmarks lists benchmarks of other people's code by package, from about 1 ns to 100 ms an operation.
var realBenchmarks = []struct{ pkg, version, names string }{
	{"sync", "", "MutexUncontended Mutex MutexWork RWMutexUncontended Once Pool WaitGroupAddDone"},
	{"sync/atomic", "", "ValueRead"},
	{"expvar", "", "IntAdd MapAddSameSteadyState"},
	{"fmt", "", "SprintfInt SprintfString"},
	{"log", "", "Concurrent Println"},
	{"math/rand", "", "Int63ThreadsafeParallel Perm30"},
	{"regexp", "", "MatchParallelShared Literal"},
	{"sort", "", "SortInt64K Stable1e4"},
	{"encoding/json", "", "CodeEncoder CodeUnmarshal UnmarshalString"},
	{"image/png", "", "EncodeRGBA DecodeRGB"},
	{"github.com/patrickmn/go-cache", "v2.1.0+incompatible", "CacheGetConcurrentNotExpiring CacheSetExpiring"},
	{"github.com/google/uuid", "v1.6.0", "UUID_New Parse"},
	{"github.com/cespare/xxhash/v2", "v2.3.0", "Sum64/4KB"},
	{"github.com/sirupsen/logrus", "v1.9.3", "DummyLogger"},
	{"golang.org/x/crypto/bcrypt", "v0.60.0", "DefaultCost"},
}

// agreement sets our speedup from one thread to all against the testing package's own.
func agreement(b *bench) error {
	module := b.path("real")
	if err := os.Mkdir(module, 0o777); err != nil {
		return err
	}
	if _, err := b.output(module, "go", "mod", "init", "real"); err != nil {
		return err
	}
	var total, near, agree int
	for _, p := range realBenchmarks {
		names := slices.DeleteFunc(strings.Fields(p.names), func(name string) bool { return !b.cases.MatchString(name) })
		if len(names) == 0 {
			continue
		}
		test, err := b.compileTest(module, p.pkg, p.version)
		if err != nil {
			return err
		}
		for _, name := range names {
			ours, theirs, perOp, err := b.bothSpeedups(module, test, name)
			if err != nil {
				return err
			}
			ratio := stats.Median(ours) / stats.Median(theirs)
			within, overlap := max(ratio, 1/ratio) <= 1.15, overlaps(ours, theirs)
			total++
			count(&near, within)
			count(&agree, within || overlap)
			fmt.Printf("%-42s %9s  ours %5.2f×  go test %5.2f×  within 15%%: %-5v intervals overlap: %v\n",
				path.Base(p.pkg)+"."+name, quantity.Duration(perOp), stats.Median(ours), stats.Median(theirs), within, overlap)
		}
	}
	b.target(agree == total, "%d of %d agree within 15%% or the noise (all), and %d within 15%%", agree, total, near)
	return nil
}

// overlaps reports whether the 95% intervals of two medians do.
func overlaps(a, b []float64) bool {
	x, y := stats.MedianInterval(a, 0.95), stats.MedianInterval(b, 0.95)
	return x != nil && y != nil && x[0] <= y[1] && y[0] <= x[1]
}

// A testBinary is what go test would run, and where.
type testBinary struct{ pkg, path, dir string }

func (b *bench) compileTest(module, pkg, version string) (testBinary, error) {
	test := testBinary{pkg: pkg, path: b.path("real.test")}
	if version != "" {
		if _, err := b.output(module, "go", "get", "-t", pkg+"@"+version); err != nil {
			return test, err
		}
	}
	_, buildErr := b.output(module, "go", "test", "-c", "-vet=off", "-o", test.path, pkg)
	dir, listErr := b.output(module, "go", "list", "-f", "{{.Dir}}", pkg)
	test.dir = strings.TrimSpace(string(dir))
	return test, cmp.Or(buildErr, listErr)
}

var nanoseconds = regexp.MustCompile(`([\d.]+) ns/op`)

// bothSpeedups returns each tool's speedup in each round. Ours come between two halves of go test's.
func (b *bench) bothSpeedups(
	module string, test testBinary, name string,
) (ours, theirs []float64, perOp float64, err error) {
	const rounds = 8
	pattern := "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
	procs := []string{"1", strconv.Itoa(runtime.GOMAXPROCS(0))}
	goTest := func() error {
		for range rounds / 2 {
			var times [2]float64
			for _, i := range rand.Perm(len(procs)) {
				out, err := b.output(test.dir, test.path,
					"-test.run=^$", "-test.bench="+pattern, "-test.cpu="+procs[i], "-test.benchtime=150ms")
				m := nanoseconds.FindSubmatch(out)
				if m == nil {
					return errors.Join(err, fmt.Errorf("%s gave no result", name))
				}
				times[i], _ = strconv.ParseFloat(string(m[1]), 64)
			}
			theirs = append(theirs, times[0]/times[1])
		}
		return nil
	}
	if err := goTest(); err != nil {
		return nil, nil, 0, err
	}
	r, err := b.sweetspot(module, "bench", test.pkg, "-bench", pattern,
		"-p", "GOMAXPROCS="+strings.Join(procs, ","), "-rounds", strconv.Itoa(rounds), "-explain=false")
	if err != nil {
		return nil, nil, 0, err
	}
	one, many := r.Studies[0].Points[0], r.Studies[0].Points[1]
	for i := range min(one.N, many.N) {
		ours = append(ours, one.Samples.Values[i]/many.Samples.Values[i])
	}
	err = goTest()
	return ours, theirs, one.Median, err
}
