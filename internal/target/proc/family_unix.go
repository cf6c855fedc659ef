//go:build unix

package proc

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

// A family is a process with its descendants.
type family struct{ group int }

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func newFamily(p *os.Process) *family { return &family{p.Pid} }

func (f *family) signal(sig syscall.Signal) { syscall.Kill(-f.group, sig) }

// account adds the usage of the process, and of the descendants that it waited for.
func (f *family) account(state *os.ProcessState, r *Result) {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		add(r, usage)
	}
}

func add(r *Result, usage *syscall.Rusage) {
	rss := int64(usage.Maxrss)
	if runtime.GOOS != "darwin" {
		rss *= 1024
	}
	u := &r.Usage
	u.User += float64(usage.Utime.Nano()) / 1e9
	u.System += float64(usage.Stime.Nano()) / 1e9
	u.PeakRSS = max(u.PeakRSS, rss)
	u.Voluntary += int64(usage.Nvcsw)
	u.Involuntary += int64(usage.Nivcsw)
	if runtime.GOOS == "linux" { // elsewhere these count operations, not sectors
		u.DiskBytes += 512 * int64(usage.Inblock+usage.Oublock)
	}
}

// end kills the descendants that outlive the process, and adds the usage of those adopted.
func (f *family) end(r *Result) {
	// A stage of a pipeline may be a moment from ending by itself.
	for wait := time.Millisecond; f.alive(r) && wait < 20*time.Millisecond; wait *= 2 {
		time.Sleep(wait)
	}
	for deadline := time.Now().Add(5 * time.Second); f.alive(r) && time.Now().Before(deadline); {
		r.Usage.Leftover = true
		f.signal(syscall.SIGKILL)
		for _, pid := range orphans() {
			syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
}

// alive reaps the adopted descendants that have ended, and reports whether any remain.
func (f *family) alive(r *Result) bool {
	for {
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, &usage)
		switch {
		case pid > 0:
			add(r, &usage)
		case err != syscall.EINTR:
			return err == nil || syscall.Kill(-f.group, 0) == nil
		}
	}
}
