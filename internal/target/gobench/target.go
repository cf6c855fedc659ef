package gobench

import (
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/ingest/benchtext"
	"github.com/sweetspot/sweetspot/internal/observe"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// A Benchtime is how long the timed loop of a sample runs: a time, a count, or if both are zero the default.
type Benchtime struct {
	Duration   time.Duration
	Iterations int
}

// defaultBenchtime is short, because many short rounds resolve more than a few long ones.
const defaultBenchtime = 100 * time.Millisecond

// ParseBenchtime reads "250ms" or "100x", as go test does.
func ParseBenchtime(s string) (b Benchtime, err error) {
	if count, ok := strings.CutSuffix(s, "x"); ok {
		b.Iterations, err = strconv.Atoi(count)
	} else {
		b.Duration, err = time.ParseDuration(s)
	}
	if err != nil || b.Iterations <= 0 && b.Duration <= 0 {
		return b, fmt.Errorf("-benchtime %s: give a time such as 200ms, or a count such as 100x", s)
	}
	return b, nil
}

// A Target runs one family of benchmarks.
type Target struct {
	target.Stateless
	Runner    *Runner
	Package   *Package
	Base      *Package // the old side of a Versus study
	Members   []benchtext.Member
	By        study.Setting
	Unit      string // of the metric
	Benchtime Benchtime

	plans  map[string]*plan // by setting
	counts []int            // the iteration counts in use
}

// A plan is how one setting is run. The iteration count is fixed, so that a run
// of two iterations has the same set-up and can be subtracted. (At one, a b.N
// benchmark would run its set-up once and not twice.)
type plan struct {
	iterations int
	perOp      float64
	setup      study.Usage // zero if operations are too slow to spare a run
	firstTwo   float64     // the timed part of that run, which is often slower than later operations
}

// slowOp is the time from which one operation makes a sample.
const slowOp = 0.25

// Run takes one sample. The first run of a setting also finds its iteration count.
func (t *Target) Run(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	p := t.plans[s.Key()]
	if p == nil {
		return t.calibrate(ctx, s, timeout)
	}
	m, u, err := t.once(ctx, s, invocation{benchtime: times(p.iterations), timeout: timeout})
	if err != nil {
		return study.Sample{}, err
	}
	return t.sample(m, p.loop(m, u))
}

// Close ends the launcher, which starts again for the next study.
func (t *Target) Close(context.Context) error { return t.Runner.launcher.Close() }

func times(n int) string { return strconv.Itoa(n) + "x" }

// member returns the benchmark that a setting stands for, or "" if there is none.
func (t *Target) member(s study.Setting) string {
	if i := slices.IndexFunc(t.Members, func(m benchtext.Member) bool { return s.Contains(m.Setting) }); i >= 0 {
		return t.Members[i].Name
	}
	return ""
}

func (t *Target) once(ctx context.Context, s study.Setting, in invocation) (measured, study.Usage, error) {
	name := t.member(s)
	if name == "" {
		return measured{}, study.Usage{}, &study.Failure{Unavailable: true, Reason: "there is no such benchmark"}
	}
	in.pkg, in.setting, in.pattern = t.Package, slices.Concat(t.By, s), exactly(name)
	for _, c := range t.Members[0].Setting {
		in.setting = in.setting.Without(c.Axis) // a "cores" in a name is the benchmark's own affair
	}
	if t.Base != nil && s.Get(study.Revision) == study.Old {
		in.pkg = t.Base
	}
	o, err := t.Runner.invoke(ctx, in)
	if err != nil {
		return measured{}, study.Usage{}, err
	}
	if f := o.failure(in.pkg); f != nil {
		return measured{}, study.Usage{}, f
	}
	// A benchmark that sets GOMAXPROCS itself is printed with that suffix.
	at := slices.IndexFunc(o.results, func(m measured) bool { return m.name == name || strings.HasPrefix(m.name, name+"-") })
	if at < 0 {
		return measured{}, study.Usage{}, &study.Failure{Unavailable: true,
			Reason: name + " gave no result: at this setting it skips itself, or has another name"}
	}
	return o.results[at], o.Usage, nil
}

func (m measured) reading(name string) (float64, bool) {
	at := slices.IndexFunc(m.readings, func(r study.Reading) bool { return r.Unit == name })
	if at < 0 {
		return 0, false
	}
	return m.readings[at].Value, true
}

// sample keeps every finite figure of a result line. The objective must be among them.
func (t *Target) sample(m measured, u study.Usage) (study.Sample, error) {
	value, reported := m.reading(t.Unit)
	sample := study.NewSample(t.Unit, value)
	sample.Usage = &u
	var units []string
	for _, r := range m.readings {
		units = append(units, r.Unit)
		if r.Unit != t.Unit && !math.IsNaN(r.Value) && !math.IsInf(r.Value, 0) {
			sample.Readings = append(sample.Readings, r)
		}
	}
	if !reported {
		reason := fmt.Sprintf("it reports no %s; give -metric one of %s", t.Unit, english.List(units))
		return sample, &study.Failure{Reason: reason}
	}
	return sample, nil
}

func (t *Target) calibrate(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	want := t.Benchtime.Duration
	if want == 0 {
		want = defaultBenchtime
	}
	in := invocation{benchtime: (want / 2).String(), timeout: timeout}
	if t.Benchtime.Iterations > 0 {
		in.benchtime = times(t.Benchtime.Iterations)
	}
	m, u, err := t.once(ctx, s, in)
	if err != nil {
		return study.Sample{}, err
	}
	p := new(plan)
	var timed bool
	p.perOp, timed = m.reading(study.Time.Unit)
	if !timed || !(p.perOp > 0) {
		p.perOp = u.Elapsed / float64(max(1, m.iterations))
	}
	least := 1
	if p.perOp < slowOp {
		least = 4
		for range 2 { // noise only adds, so the cheaper of two runs is nearer the truth
			m, setup, err := t.once(ctx, s, invocation{benchtime: "2x", timeout: timeout})
			if err != nil {
				return study.Sample{}, err
			}
			if p.setup.Elapsed == 0 || setup.CPU() < p.setup.CPU() {
				perOp, _ := m.reading(study.Time.Unit)
				p.setup, p.firstTwo = setup, 2*perOp
			}
		}
	}
	seconds := want.Seconds()
	if t.Benchtime.Duration == 0 {
		seconds = max(seconds, min(1, 2*p.setup.CPU())) // or the set-up's noise would swamp the loop
		// With only a few operations for each thread, cores would idle while the last ones end.
		seconds = max(seconds, min(1, 8*float64(t.Runner.procs(slices.Concat(t.By, s)))*p.perOp))
	}
	p.iterations = t.Benchtime.Iterations
	if p.iterations == 0 {
		p.iterations = t.share(max(least, int(min(seconds/p.perOp, 1e9))))
	}
	if t.plans == nil {
		t.plans = map[string]*plan{}
	}
	t.plans[s.Key()] = p
	u.Wall, u.User, u.System, u.Ops = 0, 0, 0, 0 // this run ramped up, so its CPU time describes no loop
	return t.sample(m, u)
}

// share returns a count already in use if one is near n. The time for an
// operation can depend on the count, so like settings should have the same.
func (t *Target) share(n int) int {
	for _, used := range t.counts {
		if used < 2*n && n < 2*used {
			return used
		}
	}
	t.counts = append(t.counts, n)
	return n
}

// loop turns the usage of a process into that of its timed loop, where that can be told apart.
func (p *plan) loop(m measured, whole study.Usage) study.Usage {
	u := whole
	u.Ops = float64(p.iterations)
	if p.setup.Elapsed > 0 {
		u.Ops -= 2
	}
	span := whole.Elapsed - p.setup.Elapsed
	u.Wall = span
	if perOp, ok := m.reading(study.Time.Unit); ok {
		u.Wall = perOp*float64(p.iterations) - p.firstTwo
	}
	u.User, u.System = whole.User-p.setup.User, whole.System-p.setup.System
	// The kernel divides CPU time between the two modes only roughly, but their sum is exact.
	if u.System < 0 {
		u.User, u.System = u.User+u.System, 0
	} else if u.User < 0 {
		u.User, u.System = 0, u.User+u.System
	}
	u.User, u.System = max(u.User, 0), max(u.System, 0)
	untimed := span - u.Wall // spent with the timer stopped, or in set-up that grows with b.N
	if u.Ops <= 0 || u.Wall < p.setup.Elapsed/4 || untimed > 0.3*(u.Wall+p.setup.Elapsed) {
		u.Wall, u.User, u.System, u.Ops = 0, 0, 0, 0
	}
	return u
}

var profileFlags = map[study.Recording]string{
	study.CPUProfile: "-test.cpuprofile=", study.BlockProfile: "-test.blockprofile=",
	study.MutexProfile: "-test.mutexprofile=", study.ExecutionTrace: "-test.trace=",
}

// Profile makes an extra run of the new code.
func (t *Target) Profile(ctx context.Context, s study.Setting, r observe.Request) (observe.Run, error) {
	const timeout = 10 * time.Minute
	if t.Base != nil {
		s = s.With(study.Revision, study.New)
	}
	if t.plans[s.Key()] == nil {
		if _, err := t.calibrate(ctx, s, timeout); err != nil {
			return observe.Run{}, err
		}
	}
	p := t.plans[s.Key()]
	n := 2
	if r.Duration > 0 {
		n = int(min(max(r.Duration.Seconds()/p.perOp, float64(min(4, p.iterations))), 1e9))
	}
	in := invocation{benchtime: times(n), env: r.Env, timeout: timeout}
	if r.Kind != "" {
		in.flags = []string{profileFlags[r.Kind] + r.Path}
	}
	m, _, err := t.once(ctx, s, in)
	perOp, timed := m.reading(study.Time.Unit)
	if !timed || !(perOp > 0) {
		perOp = p.perOp
	}
	run := observe.Run{Wall: perOp * float64(n), Ops: float64(n)}
	run.Setup = n > 8 && p.setup.Elapsed-3*p.perOp > 0.05*run.Wall
	return run, err
}

// Code says that the package's module is the user's code.
func (t *Target) Code() observe.Code {
	p := t.Package
	code := observe.Code{Packages: []string{p.ImportPath}}
	if p.Module != nil {
		code.Packages = append(code.Packages, p.Module.Path+"/")
	}
	code.Source = func(file string) (string, []byte) {
		shown := p.shorten(file)
		if shown != file {
			file = filepath.Join(p.Dir, shown)
		}
		text, _ := os.ReadFile(file) // without it, the report has only the line's number
		return shown, text
	}
	return code
}

// holds reports whether a file named in a stack is part of the package's module.
func (p *Package) holds(file string) bool { return p.shorten(file) != file }

// shorten returns a file of the package's module relative to the package, and any other as it is.
func (p *Package) shorten(file string) string {
	root, prefix := p.Dir, p.ImportPath
	if p.Module != nil && p.Module.Dir != "" {
		root, prefix = p.Module.Dir, p.Module.Path
	}
	for _, start := range []string{filepath.ToSlash(root), prefix} { // -trimpath gives the second
		if rest, ok := strings.CutPrefix(file, start+"/"); ok {
			if rel, err := filepath.Rel(p.Dir, filepath.Join(root, rest)); err == nil {
				return path.Clean(filepath.ToSlash(rel))
			}
		}
	}
	return file
}
