package gobench

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// A Runner starts test binaries.
type Runner struct {
	Args       []string // for the test binary; placeholders stand for axes
	Procs      int      // GOMAXPROCS, where no axis sets it
	ShowOutput bool
	Secrets    target.Secrets

	launcher *proc.Launcher
	goFlags  []string // those of GOFLAGS that go test would pass on
}

// An invocation is one process of a test binary.
type invocation struct {
	pkg       *Package
	setting   study.Setting
	pattern   string
	benchtime string
	procs     int // in place of the setting's
	flags     []string
	env       []string
	timeout   time.Duration
}

// An outcome is what an invocation printed and used.
type outcome struct {
	*proc.Result
	results []measured
	failed  []string // names under "--- FAIL"
}

type measured struct {
	name       string
	iterations int
	readings   []study.Reading
}

// The lines of a binary's output that are kept: results, and signs of trouble.
// A result's figures follow a tab, and are padded only if they are short.
const (
	resultLines = iota
	troubleLines
)

var keep = []string{
	resultLines:  `Benchmark|\d\t *\S+ \S`,
	troubleLines: `^(panic|fatal error|SIGQUIT|goroutine \d+ |flag provided but not defined)|--- (FAIL|SKIP)|\.go:\d+`,
}

// invoke gives each process one GOMAXPROCS, through both the environment and
// -test.cpu. With a list of them, a b.Loop benchmark takes its first sample at the wrong one.
func (r *Runner) invoke(ctx context.Context, in invocation) (*outcome, error) {
	in.setting = r.Secrets.Reveal(in.setting)
	cpus, err := target.CPUs(in.setting)
	if err != nil {
		return nil, err
	}
	procs := strconv.Itoa(cmp.Or(in.procs, r.procs(in.setting)))
	args := slices.Concat([]string{
		in.pkg.Binary, "-test.run=^$", "-test.bench=" + in.pattern, "-test.benchtime=" + in.benchtime,
		"-test.cpu=" + procs, "-test.count=1", "-test.benchmem",
	}, r.goFlags, in.flags, target.ExpandAll(r.Args, in.setting))
	res, err := r.launcher.Run(ctx, proc.Spec{
		Args: args, Dir: cmp.Or(in.pkg.runDir, in.pkg.Dir), CPUs: cpus, Timeout: in.timeout,
		Keep: keep, Dump: true, Show: r.ShowOutput,
		Env: slices.Concat(target.Environ(in.setting), []string{"GOMAXPROCS=" + procs}, in.env),
	})
	if err != nil {
		return nil, err
	}
	o := &outcome{Result: res}
	plain := func(name string) string {
		if procs == "1" {
			return name
		}
		return strings.TrimSuffix(name, "-"+procs)
	}
	parser := benchtext.Parser{
		Failed: func(_ benchtext.Config, name string) { o.failed = append(o.failed, name) },
		Result: func(r *benchtext.Result) error {
			o.results = append(o.results, measured{plain(string(r.Name)), r.Iterations, slices.Clone(r.Readings)})
			return nil
		},
	}
	for _, line := range res.Kept[resultLines].Stdout {
		parser.Line([]byte(line)) // fails only if the callback does
	}
	return o, nil
}

// procs returns the GOMAXPROCS of a setting: its own, or its number of cores, or the default.
func (r *Runner) procs(s study.Setting) int {
	for _, name := range []string{study.Procs, study.Cores} {
		if n, err := strconv.Atoi(s.Get(name)); err == nil {
			return n
		}
	}
	return r.Procs
}

// exactly returns the pattern that matches one benchmark. The harness splits a
// pattern at slashes, and each part is a regular expression.
func exactly(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

var (
	crashLine = regexp.MustCompile(`^(panic|fatal error|SIGQUIT|flag provided)`)
	stackLine = regexp.MustCompile(`^\t(\S.*\.go:\d+)`)
)

// failure says what went wrong, or returns nil. A benchmark can fail and the binary still exit 0.
func (o *outcome) failure(pkg *Package) *study.Failure {
	if o.Fault == "" && len(o.failed) == 0 {
		return nil
	}
	lines := o.Kept[troubleLines].All()
	crash := slices.IndexFunc(lines, crashLine.MatchString)
	if crash < 0 && len(o.failed) > 0 {
		lines = slices.DeleteFunc(slices.Clone(lines), verdict.MatchString)
		return &study.Failure{Reason: "the benchmark failed", Output: strings.Join(lines[max(0, len(lines)-8):], "\n")}
	} else if crash < 0 {
		return o.Failure()
	}
	f := &study.Failure{Reason: lines[crash], TimedOut: o.TimedOut}
	if strings.HasPrefix(f.Reason, "SIGQUIT") {
		f.Reason = o.Fault
	}
	var places []string
	inMain := false // which only waits for the benchmark, unless it is what crashed
	for _, line := range lines[crash:] {
		if strings.HasPrefix(line, "goroutine ") {
			inMain = strings.HasPrefix(line, "goroutine 1 ") && strings.Contains(line, "[chan receive")
		}
		if m := stackLine.FindStringSubmatch(line); m != nil && !inMain && pkg.holds(m[1]) && len(places) < 4 {
			if place := "at " + pkg.shorten(m[1]); !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	f.Output = strings.Join(places, "\n")
	return f
}
