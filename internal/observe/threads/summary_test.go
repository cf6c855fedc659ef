package threads

import (
	"compress/gzip"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A recorded run is a file in testdata. TestRecord makes them.
type recorded struct {
	*Recording
	CPU float64
}

func load(t *testing.T, name string) (run recorded) {
	t.Helper()
	f, err := os.Open("testdata/" + name + ".json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err == nil {
		err = json.NewDecoder(r).Decode(&run)
	}
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// speedup is how much faster the observation's cores are than one.
func speedup(o *study.Observation) float64 {
	seconds := o.Idle
	for i, work := range o.Work {
		seconds += work / float64(i+1)
	}
	return (o.Idle + o.CPU()) / seconds
}

// The recordings are of the benchmark command's programs, with two workers on two cores.
func TestWhatKeptASecondCoreIdle(t *testing.T) {
	for _, c := range []struct {
		name    string
		kind    study.HoldupKind
		wait    study.Wait
		command string
		runtime study.Runtime
	}{
		{"c-mutex", study.Turns, "", "first mutex", ""},
		{"py-threads", study.Turns, "", "first.py threads", study.CPython},
		{"java-monitor", study.Turns, "", "java First", study.JVM},
		{"c-serial-start", study.Phase, "", "first serial-start", ""},
		{"make-link", study.Phase, "", "work 350 link", ""},
		{"make-three-steps", study.Phase, "", "work 400 pack", ""},
		{"make-long", study.LongTask, "", "big.c", ""},
		{"c-queue", study.Stage, "", "first queue", ""},
		{"sh-pipeline", study.Stage, "", "xz -dc", ""},
		{"sh-slow-lister", study.Stage, "", "work 12", ""},
		{"py-sleeps", study.Blocked, study.ForSleep, "first.py sleeps", study.CPython},
		{"sh-flock", study.Blocked, study.ForFileLock, "flock lock", ""},
	} {
		run := load(t, c.name)
		o := Summarise(run.Recording, 2, run.CPU)
		if len(o.Holdups) == 0 {
			t.Errorf("%s: no holdup", c.name)
			continue
		}
		top := o.Holdups[0]
		culprit := top.Culprits[0]
		if top.Kind != c.kind || top.Wait != c.wait || !strings.Contains(culprit.Command, c.command) || culprit.Runtime != c.runtime {
			t.Errorf("%s: got %+v", c.name, top)
		}
		if starved := c.name == "sh-slow-lister"; o.Census.Starved != starved {
			t.Errorf("%s: got %+v", c.name, o.Census)
		}
	}
}

// These had 16 workers on two cores. The truth is from the same programs with their work slept.
func TestTheSpeedupOnSixteenCores(t *testing.T) {
	for name, truth := range map[string]float64{
		"c-even-16": 15.5, "c-light-mutex-16": 6.3, "c-six-chunks-16": 5.84, "c-openmp-merge-16": 2.13,
	} {
		run := load(t, name)
		if got := speedup(Summarise(run.Recording, 16, run.CPU)); math.Abs(got/truth-1) > 0.25 {
			t.Errorf("%s: got %.2f, want about %.2f", name, got, truth)
		}
	}
}

func TestAPoolThatScalesIsNotAccused(t *testing.T) {
	run := load(t, "pigz")
	o := Summarise(run.Recording, 2, run.CPU)
	if slices.ContainsFunc(o.Holdups, func(h study.Holdup) bool { return h.Lost > 0.1*o.Wall }) {
		t.Errorf("got %+v", o.Holdups)
	}
}

// simulate records one process on 128 cores, whose threads each have a core. It looks every 2 ms.
func simulate(threads, looks int, state func(thread, look int) State) (run recorded) {
	const interval = 0.002
	run.Recording = &Recording{CPUs: 128, Processes: []Process{{Parent: noParent, Name: "job", Command: "job -j 128"}}}
	for range threads {
		run.Threads = append(run.Threads, Thread{Name: "job"})
	}
	before := make([]State, threads)
	for at := range looks {
		look := Look{At: interval * float64(at+1)}
		for thread := range threads {
			c := Change{Thread: int32(thread), State: state(thread, at)}
			if c.State == Runnable {
				c.Ran, run.CPU = interval, run.CPU+interval
			}
			if c.State != before[thread] || c.Ran > 0 {
				look.Changes = append(look.Changes, c)
			}
			before[thread] = c.State
		}
		run.Looks = append(run.Looks, look)
	}
	return run
}

func either(condition bool, then, otherwise State) State {
	if condition {
		return then
	}
	return otherwise
}

func TestHoldupsOn128Cores(t *testing.T) {
	// Thread 0 is the main one, and each run lasts for 500 looks, or one second.
	for _, c := range []struct {
		kind             study.HoldupKind
		seconds, speedup float64
		state            func(thread, look int) State
	}{
		{study.Phase, 0.4, 0.4 + 0.6*128, func(thread, look int) State {
			if thread == 0 {
				return either(look < 200, Runnable, OnJoin)
			}
			return either(look < 200, Absent, Runnable)
		}},
		{study.LongTask, 0.5, 0.5 + 0.5*128, func(thread, look int) State {
			return either(thread == 0, OnJoin, either(thread == 77 || look < 250, Runnable, Absent))
		}},
		{study.Turns, 1, 8, func(thread, look int) State { // of which eight are outside the lock at a time
			return either(thread == 0, OnJoin, either((thread+look)%16 == 0, Runnable, OnMutex))
		}},
		{study.Blocked, 0.8, 0.8 + 0.2*128, func(thread, look int) State {
			return either(thread == 0, OnJoin, either(look%5 == 0, Runnable, OnSync))
		}},
	} {
		run := simulate(129, 500, c.state)
		o := Summarise(run.Recording, 128, run.CPU)
		if len(o.Holdups) != 1 || o.Holdups[0].Kind != c.kind || math.Abs(o.Holdups[0].Seconds-c.seconds) > 0.01 {
			t.Errorf("%s: got %+v", c.kind, o.Holdups)
		}
		if got := speedup(o); math.Abs(got/c.speedup-1) > 0.01 {
			t.Errorf("%s: the speedup is %.1f, want %.1f", c.kind, got, c.speedup)
		}
		if rows := len(o.Timeline.Rows); rows == 0 || rows > mostRows+1 {
			t.Errorf("%s: the timeline has %d rows", c.kind, rows)
		}
	}
}

func TestTheTimelineShowsWhenEachThreadRan(t *testing.T) {
	run := simulate(2, 600, func(thread, look int) State {
		return either(thread == 0, either(look < 200, Runnable, OnJoin), either(look < 200, Absent, Runnable))
	})
	rows := Summarise(run.Recording, 128, run.CPU).Timeline.Rows
	for _, c := range []struct {
		row, column int
		running     float64
		alive       bool
	}{{0, 10, 1, true}, {0, 30, 0, true}, {1, 10, 0, false}, {1, 30, 1, true}} {
		if running, alive := rows[c.row].Running.At(c.column); running != c.running || alive != c.alive {
			t.Errorf("%+v: got %+v", c, rows[c.row])
		}
	}
}

func TestThinEvidenceSaysSo(t *testing.T) {
	busy := func(int, int) State { return Runnable }
	short, hidden := simulate(2, 5, busy), simulate(2, 500, func(int, int) State { return OnChild })
	hidden.CPU = 1
	for _, run := range []recorded{short, hidden} {
		if o := Summarise(run.Recording, 128, run.CPU); !o.Gaps.Blind || len(o.Holdups) > 0 {
			t.Errorf("got %+v and %+v", o.Gaps, o.Holdups)
		}
	}
	if o := Summarise(&Recording{CPUs: 2, Looks: make([]Look, 100)}, 2, 1); o != nil {
		t.Errorf("with no thread, got %+v", o)
	}
}
