package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

// identical sweeps seven sub-benchmarks that are the same, and then with a gain planted in one.
func identical(b *bench) error {
	if _, err := b.output("", "go", "test", "-c", "-o", b.path("planted.test"), "./planted"); err != nil {
		return err
	}
	procs := "GOMAXPROCS=" + strconv.Itoa(runtime.GOMAXPROCS(0))
	var alarms, found, theirAlarms int
	var took [2]time.Duration
	sweeps := b.repeats(20)
	for range sweeps {
		for i, name := range []string{"Identical", "OneFaster"} {
			if !b.cases.MatchString(name) {
				continue
			}
			start := time.Now()
			r, err := b.sweetspot("", "bench", "./planted", "-bench", name, "-p", procs, "-explain=false", "-budget", []string{"10s", "40s"}[i])
			if err != nil {
				return err
			}
			took[i] += time.Since(start)
			if v := r.Studies[0].Verdict; name == "Identical" {
				count(&alarms, v.Confident && v.SweetSpot.Get("workers") != "1")
			} else {
				count(&found, v.Confident && v.SweetSpot.Get("workers") == "5")
			}
		}
		if b.cases.MatchString("benchstat") {
			differ, err := b.benchstatSeesDifference()
			count(&theirAlarms, differ)
			if err != nil {
				return err
			}
		}
	}
	b.target(20*alarms <= sweeps, "identical: a confident difference in %d of %d sweeps of %.0f s (at most 1 in 20); by benchstat, in %d",
		alarms, sweeps, took[0].Seconds()/float64(sweeps), theirAlarms)
	b.target(20*found >= 19*sweeps, "a planted 20%% gain: found with confidence in %d of %d, in %.0f s on average (at least 19 in 20)",
		found, sweeps, took[1].Seconds()/float64(sweeps))
	return nil
}

// benchstatSeesDifference takes ten samples of each in a row, as go test -count does, each as long as one of ours.
func (b *bench) benchstatSeesDifference() (bool, error) {
	out, err := b.output("", b.path("planted.test"), "-test.bench=Identical", "-test.count=10", "-test.benchtime=100ms")
	if err := cmp.Or(err, os.WriteFile(b.path("identical.txt"), out, 0o666)); err != nil {
		return false, err
	}
	out, err = b.output("", b.path("benchstat"), "-col", "/workers", b.path("identical.txt"))
	return regexp.MustCompile(`[+-][\d.]+% \(p=`).Match(out), err
}

// gated is a package whose work at GOMAXPROCS=2 is the given percentage of that at any other.
const gated = `package gated

import (
	"crypto/sha256"
	"runtime"
	"testing"
)

func BenchmarkWork(b *testing.B) {
	repeats := 100
	if runtime.GOMAXPROCS(0) == 2 {
		repeats = %d
	}
	b.RunParallel(func(pb *testing.PB) {
		for block := make([]byte, 512); pb.Next(); {
			for range repeats {
				block[0] = sha256.Sum256(block)[0]
			}
		}
	})
}
`

// commit makes a repository whose one commit is a package with the given test file, and returns its folder.
func (b *bench) commit(name, source string) (string, error) {
	dir := b.path(name)
	module := []byte("module " + name + "\n\ngo 1.26\n")
	err := errors.Join(os.Mkdir(dir, 0o777), rewrite(dir, source), os.WriteFile(filepath.Join(dir, "go.mod"), module, 0o666))
	if err == nil {
		_, err = b.output(dir, "sh", "-c",
			"git init -q && git add . && git -c user.name=gate -c user.email=gate@example.com commit -qm base")
	}
	return dir, err
}

func rewrite(dir, source string) error {
	return os.WriteFile(filepath.Join(dir, "bench_test.go"), []byte(source), 0o666)
}

func gate(b *bench) error {
	dir, err := b.commit("gated", fmt.Sprintf(gated, 100))
	if err != nil {
		return err
	}
	runs := b.repeats(20)
	var stopped [2]int
	var took [2]time.Duration
	for i, percent := range []int{100, 115} {
		if err := rewrite(dir, fmt.Sprintf(gated, percent)); err != nil {
			return err
		}
		for range runs {
			start := time.Now()
			r, err := b.sweetspot(dir, "bench", "-base", "HEAD", "-fail-slower", "5%", "-p", "GOMAXPROCS=1,2", "-explain=false", "-budget", "20s")
			if err != nil {
				return err
			}
			took[i] += time.Since(start)
			if !r.Gates[0].Passes() {
				stopped[i]++
			}
		}
	}
	b.target(20*stopped[0] <= runs, "unchanged code: stopped in %d of %d, in %.0f s on average (at most 1 in 20)",
		stopped[0], runs, took[0].Seconds()/float64(runs))
	b.target(20*stopped[1] >= 19*runs, "15%% slower at GOMAXPROCS=2: stopped in %d of %d, in %.0f s on average (at least 19 in 20)",
		stopped[1], runs, took[1].Seconds()/float64(runs))
	return nil
}
