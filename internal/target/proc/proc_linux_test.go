package proc

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{HelperArg}) {
		m.Run()
	} else if Serve(os.Stdin, os.Stdout, os.Stderr) != nil {
		os.Exit(1)
	}
}

func shell(t *testing.T, spec Spec, script string) *Result {
	t.Helper()
	var l Launcher
	defer l.Close()
	spec.Args = []string{"sh", "-c", script}
	r, err := l.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const ballast = 200 << 20

func TestPeakMemoryIsTheCommandsOwn(t *testing.T) {
	held := bytes.Repeat([]byte{1}, ballast)
	small, large := shell(t, Spec{}, "true"), shell(t, Spec{}, "dd if=/dev/zero of=/dev/null bs=200M count=1; true")
	if small.Usage.PeakRSS > ballast/2 || large.Usage.PeakRSS < ballast {
		t.Errorf("got %d and %d bytes", small.Usage.PeakRSS, large.Usage.PeakRSS)
	}
	runtime.KeepAlive(held)
}

func TestFloodsOfOutputCostNoMemory(t *testing.T) {
	r := shell(t, Spec{Digest: true, Keep: []string{"VmHWM"}}, "head -c 200M /dev/zero; head -c 200M /dev/zero >&2; echo; grep VmHWM /proc/$PPID/status; echo end >&2")
	var kib int
	if fmt.Sscanf(r.Kept[0].Stdout[0], "VmHWM: %d", &kib); kib == 0 || kib<<10 > ballast/2 || len(r.Tail) > 8<<10 || !strings.HasSuffix(r.Tail, "end") {
		t.Errorf("the helper held %d KiB, and kept a tail of %d bytes", kib, len(r.Tail))
	}
}

// The descendant stops when the kernel has counted half a second of its CPU time, however fast the machine is.
// A limit set by ulimit would not do: it goes by sampled ticks, which overcount on a busy machine.
func TestCPUTimeCoversDescendants(t *testing.T) {
	const spin = `sh -c 'while read stat </proc/$$/stat; set -- $stat; [ $((${14} + ${15})) -lt 50 ]; do :; done'; true`
	if r := shell(t, Spec{}, spin); r.Usage.CPU() < 0.45 || r.Usage.Leftover {
		t.Errorf("got %+v", r.Usage)
	}
}

func TestADaemonIsFlaggedAndEnded(t *testing.T) {
	r := shell(t, Spec{Keep: []string{`^\d+$`}}, `{ setsid sh -c 'echo $$; exec sleep 60 >/dev/null' & } | head -n 1`)
	pid, _ := strconv.Atoi(r.Kept[0].Stdout[0])
	if err := syscall.Kill(pid, 0); err != syscall.ESRCH || !r.Usage.Leftover {
		t.Errorf("process %d: %v, with %+v", pid, err, r.Usage)
	}
}

func TestOrphansAreReapedWhileTheRunGoesOn(t *testing.T) {
	const script = `orphan=$(sh -c 'true & echo $!'); for _ in $(seq 100); do [ -e /proc/$orphan ] || exit 0; sleep 0.1; done; exit 1`
	if r := shell(t, Spec{}, script); r.Fault != "" {
		t.Errorf("the orphan stayed a zombie: %s", r.Fault)
	}
}

func TestBackgroundWorkIsTimed(t *testing.T) {
	r := shell(t, Spec{Patience: time.Minute, Keep: []string{"done"}}, "(sleep 0.3; echo done) &")
	if u := r.Usage; u.Wall < 0.3 || u.Background == 0 || u.Leftover || len(r.Kept[0].Stdout) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestBackgroundWorkThatGoesOnFailsTheRun(t *testing.T) {
	r := shell(t, Spec{Patience: time.Second}, "(while :; do :; done) &")
	if f := r.Failure(); f == nil || !f.Final {
		t.Errorf("got %+v", r)
	}
}

func TestADaemonIsWaitedForOnlyOnce(t *testing.T) {
	var l Launcher
	defer l.Close()
	for _, patience := range []time.Duration{time.Second, time.Hour} {
		r, err := l.Run(t.Context(), Spec{Args: []string{"sh", "-c", "sleep 100 &"}, Patience: patience})
		if err != nil || r.Fault != "" || !r.Usage.Leftover || r.Usage.Background != 0 {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
}
