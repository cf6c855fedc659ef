package probe

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A probe wants a process to itself, so only those that stay within one are run here. The lab's own tests run the rest.
func TestAProbeGivesACostAndLeavesNothingBehind(t *testing.T) {
	for _, name := range []string{"switch/goroutine", "cycle", "chase", "atomic", "mutex", "syscall", "file-write", "start/goroutine"} {
		dir, procs := t.TempDir(), runtime.GOMAXPROCS(0)
		sample, err := Measure(Request{Name: name, Duration: time.Millisecond, Size: 64 << 10, Dir: dir})
		if f, ok := errors.AsType[*study.Failure](err); ok && f.Unavailable && f.Reason != "" {
			continue
		}
		seconds, _ := sample.Value(study.Time.Unit)
		if left, _ := os.ReadDir(dir); err != nil || !study.Usable(seconds) || len(left) > 0 || runtime.GOMAXPROCS(0) != procs {
			t.Errorf("%s: got %v, %v, and left %v", name, sample, err, left)
		}
	}
}

func TestAnUnknownProbeIsAnErrorAndNotAMissingFeature(t *testing.T) {
	_, err := Measure(Request{Name: "teleport"})
	if _, isFailure := errors.AsType[*study.Failure](err); err == nil || isFailure {
		t.Errorf("got %v", err)
	}
}

func TestTheTimeIsForOneOperationAfterTheWarmUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cost := time.Hour // of the first batch alone
		sample, err := repeat(time.Second, 100, func() error {
			time.Sleep(cost)
			cost = 200 * time.Millisecond
			return nil
		})
		if seconds, _ := sample.Value(study.Time.Unit); err != nil || seconds != 0.002 {
			t.Errorf("got %v, %v", seconds, err)
		}
	})
}
