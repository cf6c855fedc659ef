package goprofile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/sweetspot/sweetspot/internal/collect"
	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/study"
)

const own = "github.com/sweetspot/sweetspot/internal/collect/goprofile"

var code = gocode.Code{Packages: []string{"example.com/m/", own}, Source: func(file string) (string, []string) { return file, []string{"one", "\ttwo"} }}

// stacks is a Profiler whose profiles hold the given stacks, from the innermost call, for a second each.
type stacks []string

func (stacks) Code() gocode.Code { return code }

func (all stacks) Profile(_ context.Context, _ study.Setting, r Request) (Run, error) {
	if r.Kind == ExecutionTrace {
		return Run{}, os.WriteFile(r.Path, []byte("go 1.99 trace\x00\x00\x00"), 0o666)
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	for _, stack := range all {
		location := &profile.Location{ID: uint64(len(p.Location) + 1)}
		for name := range strings.FieldsSeq(stack) {
			p.Function = append(p.Function, &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: path.Base(name)})
			location.Line = append(location.Line, profile.Line{Function: p.Function[len(p.Function)-1], Line: 2})
		}
		p.Location = append(p.Location, location)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: []int64{1e9}})
	}
	var data bytes.Buffer
	return Run{Wall: 1, Ops: 1}, errors.Join(p.Write(&data), os.WriteFile(r.Path, data.Bytes(), 0o666))
}

func newRecorder(t *testing.T, p Profiler) *recorder {
	job := &collect.Job{
		Evidence: new(study.Evidence), Admit: func() error { return nil }, Announce: func(string, study.Setting) {},
		AwaitQuiet: func(context.Context, time.Duration) bool { return true },
	}
	return &recorder{job: job, target: p, prefix: filepath.Join(t.TempDir(), "p")}
}

func gather(t *testing.T, all stacks, kinds ...Kind) *Summary {
	return newRecorder(t, all).record(t.Context(), nil, kinds...)
}

func TestTimeIsChargedToTheUsersLine(t *testing.T) {
	for stack, want := range map[string]string{
		"runtime.procyield internal/sync.(*Mutex).lockSlow sync.(*Mutex).Lock example.com/m.Get": "lock m.Get two",
		"sync/atomic.(*Int32).Add sync.(*RWMutex).RLock example.com/m/sub.Get":                   "atomic sub.Get two",
		"runtime.futex runtime.wakep runtime.chansend example.com/m_test.Feed":                   "wake m_test.Feed two",
		"runtime.gcAssistAlloc runtime.mallocgc other.org/dep.New example.com/m.Build":           "collect m.Build two",
		"runtime.scanobject runtime.gcBgMarkWorker":                                              "collect  ",
	} {
		site := gather(t, stacks{stack}, CPUProfile).CPU.Sites[0]
		if got := fmt.Sprint(site.Activity, " ", site.Function, " ", site.Text); got != want || site.Seconds != 1 {
			t.Errorf("%s: got %q", stack, got)
		}
	}
}

func TestTheParentIsChargedWhereItDiffersFromTheWorkers(t *testing.T) {
	cpu := gather(t, stacks{"example.com/m.spin example.com/m.plan example.com/m.Bench testing.(*B).runN", "example.com/m.spin example.com/m.work"}, CPUProfile).CPU
	if len(cpu.Parent) != 1 || cpu.Parent[0].Function != "m.plan" {
		t.Errorf("got %+v", cpu.Parent)
	}
}

func TestTheHarnessesWaitsAreLeftOut(t *testing.T) {
	block := gather(t, stacks{
		"runtime.chanrecv1 testing.(*B).run1 main.main", "sync.(*WaitGroup).Wait testing.(*B).RunParallel example.com/m.Bench",
		"runtime.chansend1 example.com/m.Feed",
	}, BlockProfile).Block
	if block.Seconds() != 1 || block.Seconds(evidence.Send) != 1 {
		t.Errorf("got %+v", block)
	}
}

func TestATraceFromANewerGoIsNotedAsMissing(t *testing.T) {
	r := newRecorder(t, stacks{"example.com/m.f"})
	summary, e := r.record(t.Context(), nil, ExecutionTrace, CPUProfile), r.job.Evidence
	if len(e.Missing) != 1 || !strings.Contains(e.Missing[0], "trace") || summary.CPU == nil {
		t.Errorf("got %+v", e)
	}
}

// The traces in testdata are of the planted benchmarks, with GOMAXPROCS=2.
func TestStallsInRecordedTraces(t *testing.T) {
	planted := gocode.Code{Packages: []string{"github.com/sweetspot/sweetspot/benchmarks/planted"}, Source: code.Source}
	for name, cause := range map[string]evidence.Cause{
		"PlanThenDo": evidence.Serial, "Shards": evidence.Imbalance, "Generate": evidence.Producer, "Sequence": evidence.Lock,
	} {
		trace, err := readTrace("testdata/"+name+".trace", planted)
		if err != nil {
			t.Fatal(err)
		}
		p := Summary{Trace: trace}.Convert(study.Plan{Machine: study.Machine{CPUs: 2}})
		top := slices.MaxFunc(p.Stalls, func(a, b evidence.Stall) int { return cmp.Compare(a.Lost, b.Lost) })
		if top.Cause != cause || p.Share(top) < 0.25 || top.Frames[0].File == "" {
			t.Errorf("%s: got %+v", name, top)
		}
	}
}

// crowded is a Profiler whose first runs are disturbed.
type crowded struct {
	stacks
	disturbed, runs int
}

func (c *crowded) Profile(ctx context.Context, s study.Setting, r Request) (Run, error) {
	run, err := c.stacks.Profile(ctx, s, r)
	c.runs++
	run.Crowded = c.runs <= c.disturbed
	return run, err
}

func TestADisturbedRunIsTakenAgainOrMarked(t *testing.T) {
	for disturbed, want := range map[int]string{0: "1 false", 2: "3 false", 9: "3 true"} {
		p := &crowded{stacks: stacks{"example.com/m.Get"}, disturbed: disturbed}
		r := newRecorder(t, p)
		r.record(t.Context(), nil, CPUProfile)
		if got := fmt.Sprint(p.runs, r.job.Evidence.Crowded); got != want {
			t.Errorf("with %d disturbed: got %s, want %s", disturbed, got, want)
		}
	}
}
