package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/report/document"
)

// This file measures what run says of programs that are not Go benchmarks.

// A program is a shell command in which {n} is the number of workers. Its cause is model-labelled.
type program struct {
	name, command string
	cause         evidence.Cause // on two cores
	names         string         // what the limit's words must hold

	// slower is how many times as long its work is slept, to find the truth. Zero means that it cannot be.
	slower int
}

// The rules were developed against the first set. Each later one was written after they were fixed.
var firstPrograms = []program{
	{"c-even", "./first even {n}", "cores", "", 2},
	{"c-shares", "./first shares {n}", "cores", "", 2},
	{"c-mutex", "./first mutex {n}", "lock", "", 4},
	{"c-light-mutex", "./first light-mutex {n}", "cores", "", 2},
	{"c-brief-mutex", "./first brief-mutex {n}", "cores", "", 10},
	{"c-serial-start", "./first serial-start {n}", "serial", "first", 2},
	{"c-long-last", "./first long-last {n}", "imbalance", "", 4},
	{"c-queue", "./first queue {n}", "producer", "", 4},
	{"c-phases", "./first phases {n}", "cores", "", 2},
	{"py-threads", "python3 first.py threads {n}", "lock", "interpreter lock", 0},
	{"py-processes", "python3 first.py processes {n}", "cores", "", 1},
	{"py-sleeps", "python3 first.py sleeps {n}", "waiting", "sleeps", 1},
	{"java-monitor", "java First {n}", "lock", "", 1},
	{"node-promises", "node first.js {n}", "no-effect", "", 0},
	{"make-long", "make -s -f first.mk -j{n} long", "imbalance", "big.c", 2},
	{"make-link", "make -s -f first.mk -j{n} link", "serial", "link", 2},
	{"sh-pipeline", "xz -dc text.xz | zstd -1 -T{n}", "producer", "xz", 0},
	{"sh-flock", "seq 32 | xargs -P{n} -I% flock lock ./first work 12", "waiting", "file lock", 2},
	{"pigz", "pigz -p {n} -c text", "cores", "", 0},
	{"xz", "head -c 1000000 text | xz -T{n}", "imbalance", "xz", 0},
}

var secondPrograms = []program{
	{"c-rwlock", "./second rwlock {n}", "lock", "", 2},
	{"c-six-chunks", "./second six-chunks {n}", "cores", "", 1},
	{"c-skewed", "./second skewed {n}", "imbalance", "", 1},
	{"c-writer", "./second writer {n}", "producer", "", 2},
	{"c-openmp", "./second openmp {n}", "cores", "", 1},
	{"c-openmp-merge", "./second openmp-merge {n}", "serial", "last", 2},
	{"py-plain-threads", "python3 second.py threads {n}", "lock", "interpreter lock", 0},
	{"py-big-item", "python3 second.py big-item {n}", "imbalance", "", 1},
	{"py-load-first", "python3 second.py load-first {n}", "serial", "first", 1},
	{"py-asyncio", "python3 second.py asyncio {n}", "waiting", "", 1},
	{"java-reentrant", "java Second reentrant {n}", "lock", "", 1},
	{"java-pool", "java Second pool {n}", "cores", "", 1},
	{"java-parse-first", "java Second parse-first {n}", "serial", "first", 1},
	{"node-hashes", "UV_THREADPOOL_SIZE={n} node second.js hashes", "cores", "", 0},
	{"node-bundle-first", "node second.js bundle-first {n}", "serial", "first", 0},
	{"make-header", "make -s -f second.mk -j{n} generated", "serial", "generate-header", 2},
	{"make-site", "make -s -f second.mk -j{n} site", "cores", "", 2},
	{"sh-slow-lister", "for i in $(seq 40); do ./first work 12; echo $i; done | xargs -P{n} -I% ./first work 3", "producer", "", 2},
	{"sh-gzip-last", "head -c 8000000 text | zstd -1 -T{n} | zstd -d | gzip", "producer", "gzip", 0},
	{"sh-unused", "head -c 8000000 text | OMP_NUM_THREADS={n} gzip", "no-effect", "", 0},
	{"zstd", "zstd -9 -B1M -T{n} -c text", "cores", "", 0},
	{"sort", "xz -dc text.xz | LC_ALL=C sort --parallel={n} -S 1G", "serial", "", 0},
}

var thirdPrograms = []program{
	{"c-semaphore", "./third semaphore {n}", "lock", "", 2},
	{"c-solver", "./third solver {n}", "serial", "", 2},
	{"c-rate-limit", "./third rate-limit {n}", "waiting", "sleeps", 1},
	{"c-forks", "./third forks {n}", "cores", "", 2},
	{"py-hashes", "python3 third.py hashes {n}", "cores", "", 0},
	{"py-reduce", "python3 third.py reduce {n}", "serial", "main thread", 1},
	{"py-client", "python3 third.py client {n}", "waiting", "", 1},
	{"java-reader", "java Third reader {n}", "producer", "", 1},
	{"java-one-large", "java Third one-large {n}", "imbalance", "", 1},
	{"node-workers", "node third.js {n}", "cores", "", 0},
	{"make-nested", "make -s -f third.mk -j{n} release", "serial", "pack", 2},
	{"make-check", "make -s -f third.mk -j{n} check", "imbalance", "end-to-end", 2},
	{"sh-gzip-each", "seq 16 | xargs -P{n} -I% sh -c 'head -c 1000000 text | gzip'", "cores", "", 0},
	{"sh-awk-first", "awk 'BEGIN { for (i = 0; i < 2e6; i++) print sin(i) }' | zstd -1 -T{n}", "producer", "awk", 0},
	{"sh-deaf-xargs", "seq 40 | JOBS={n} xargs -I% ./first work 12", "no-effect", "", 2},
	{"xz-blocks", "head -c 8000000 text | xz -1 --block-size=256K -T{n}", "cores", "", 0},
}

// buildPrograms puts the programs in a folder with their input, and tells them how fast this CPU computes.
func (b *bench) buildPrograms() (dir string, err error) {
	dir = b.path("programs")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.CopyFS(dir, os.DirFS("programs")); err != nil {
		return dir, err
	}
	if err := os.WriteFile(filepath.Join(dir, "text"), prose(24<<20), 0o666); err != nil {
		return dir, err
	}
	const build = `for c in *.c; do gcc -O1 -pthread -fopenmp -o ${c%.c} $c || exit; done; javac *.java && xz -1 -k text`
	if _, err := b.output(dir, "sh", "-c", build); err != nil {
		return dir, err
	}
	// A version manager's wrapper would add a serial start to each run.
	python, err := b.output(dir, "python3", "-c", "import sys; print(sys.executable, end='')")
	if err != nil {
		return dir, err
	}
	os.Setenv("PATH", filepath.Dir(string(python))+string(os.PathListSeparator)+os.Getenv("PATH"))
	for variable, command := range map[string]string{
		"STEPS": "./first work {n}", "PYTHON_STEPS": "python3 work.py {n}", "JAVA_STEPS": "java Work {n}",
	} {
		for steps := 1000.0; ; {
			os.Setenv(variable, fmt.Sprint(steps))
			none, err := b.timeProgram(dir, command, 0)
			if err != nil {
				return dir, err
			}
			second, _ := b.timeProgram(dir, command, 1000)
			if took := second - none; took > 0.1 {
				os.Setenv(variable, fmt.Sprint(steps/took))
				break
			}
			steps *= 5
		}
	}
	return dir, nil
}

// prose returns lines of made-up words, which compress about as well as text does.
func prose(size int) []byte {
	r := rand.New(rand.NewPCG(1, 1))
	words := rand.NewZipf(r, 1.1, 2, 50_000)
	var text []byte
	for len(text) < size {
		text = strconv.AppendUint(text, words.Uint64()*7919, 36)
		text = append(text, "       \n"[r.IntN(8)])
	}
	return text
}

// timeProgram returns the lesser of two times, since a busy host wakes sleepers late.
func (b *bench) timeProgram(dir, command string, workers int) (float64, error) {
	least := math.Inf(1)
	for range 2 {
		start := time.Now()
		if _, err := b.output(dir, "sh", "-c", strings.ReplaceAll(command, "{n}", strconv.Itoa(workers))); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start).Seconds())
	}
	return least, nil
}

// truth returns the speedup of a program on the forecast's cores, or zero if that is not known.
func (b *bench) truth(dir string, p program) (float64, error) {
	if p.slower == 0 {
		return 0, nil
	}
	slept := fmt.Sprintf("export SLEEP=%d; %s", p.slower, p.command)
	one, err := b.timeProgram(dir, slept, 1)
	if err != nil {
		return 0, err
	}
	all, err := b.timeProgram(dir, slept, forecastCores)
	return one / all, err
}

// A commandScore counts what the reports of some programs got right.
type commandScore struct {
	runs, right, wrong   int
	known, near, covered int
}

// add scores one report, and returns a description of it.
func (s *commandScore) add(p program, truth float64, st *document.Study) string {
	cause, words := evidence.Cause("unknown"), ""
	if l := st.Limit; l != nil {
		cause, words = l.Cause, strings.Join(slices.Concat([]string{l.Summary}, l.Evidence), " ")
	}
	s.runs++
	text := "ok"
	switch {
	case cause == p.cause && strings.Contains(words, p.names):
		s.right++
	case cause == "unknown":
		text = "unknown"
	default:
		s.wrong++
		text = "WRONG:" + string(cause)
	}
	f := st.Forecast
	if truth > 0 {
		s.known++
		count(&s.near, f.Given() && within(0.25, f.Speedup, truth))
		count(&s.covered, f.Given() && f.Range[0] <= truth && truth <= f.Range[1])
	}
	if !f.Given() {
		return text + " withheld"
	}
	var causes []string
	for _, found := range st.Bottlenecks {
		causes = append(causes, string(found.Cause))
	}
	return fmt.Sprintf("%s %.2f%v", text, f.Speedup, causes)
}

func commands(b *bench) error {
	dir, err := b.buildPrograms()
	if err != nil {
		return err
	}
	for _, set := range []struct {
		about    string
		programs []program
	}{{"first set", firstPrograms}, {"second set", secondPrograms}, {"third set", thirdPrograms}} {
		var s commandScore
		for _, p := range set.programs {
			if err := b.sweepProgram(dir, p, &s); err != nil {
				return err
			}
		}
		if s.runs == 0 {
			continue
		}
		b.target(share(s.right, s.runs) >= 0.85,
			"%s: the right cause in %d of %d sweeps (at least 85%%)", set.about, s.right, s.runs)
		b.target(share(s.wrong, s.runs) <= 0.05,
			"%s: a wrong cause in %d of %d (at most 5%%)", set.about, s.wrong, s.runs)
		b.target(5*s.near >= 4*s.known,
			"%s: the forecast is within 25%% in %d of %d (at least 80%%), and its range holds the truth in %d",
			set.about, s.near, s.known, s.covered)
	}
	return nil
}

func (b *bench) sweepProgram(dir string, p program, s *commandScore) error {
	if !b.cases.MatchString(p.name) {
		return nil
	}
	truth, err := b.truth(dir, p)
	if err != nil {
		return err
	}
	fmt.Printf("%-16s %-10s truth %5.2f", p.name, p.cause, truth)
	defer fmt.Println()
	for range b.repeats(3) {
		r, err := b.sweetspot(dir, "run", "-p", "n=1,2,4", "-rounds", "3", "-forecast", strconv.Itoa(forecastCores),
			"-shell", "--", p.command)
		if err != nil {
			return err
		}
		fmt.Printf("  | %s", s.add(p, truth, &r.Studies[0]))
	}
	return nil
}
