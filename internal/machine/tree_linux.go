package machine

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// ReadTree reads the descendants of a process. It reports false if that is not to be seen.
func ReadTree(root int) (t Tree, ok bool) {
	all, _ := procfs.AllProcs() // with none, the root is not found
	children := map[int][]procfs.ProcStat{}
	for _, p := range all {
		stat, err := p.Stat()
		if err != nil {
			continue // it has just ended
		}
		children[stat.PPID] = append(children[stat.PPID], stat)
		if stat.PID == root {
			t.User, t.System, t.RootCPU, ok = tick*float64(stat.CUTime), tick*float64(stat.CSTime), stat.CPUTime(), true
		}
	}
	for queue := children[root]; len(queue) > 0; queue = queue[1:] {
		stat := queue[0]
		t.User += tick * float64(int(stat.UTime)+stat.CUTime)
		t.System += tick * float64(int(stat.STime)+stat.CSTime)
		t.pids = append(t.pids, stat.PID)
		queue = append(queue, children[stat.PID]...)
	}
	return t, ok
}

// Memory returns the bytes that the largest process has held at its peak, and that all
// hold now, with shared pages counted once. It stalls them, so it is not for a timed moment.
func (t Tree) Memory() (largest, all int64) {
	for _, pid := range t.pids {
		p, err := procfs.NewProc(pid)
		if err != nil {
			continue
		}
		status, _ := p.NewStatus() // one that has ended holds nothing
		held := status.VmRSS
		if rollup, err := p.ProcSMapsRollup(); err == nil {
			held = rollup.Pss
		}
		largest, all = max(largest, int64(status.VmHWM)), all+int64(held)
	}
	return largest, all
}

// Commands returns the processes' command lines, sorted.
func (t Tree) Commands() string {
	var lines []string
	for _, pid := range t.pids {
		args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // it may have ended
		lines = append(lines, string(args))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
