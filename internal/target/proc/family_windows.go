package proc

import (
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a process with its descendants, held in a job object that ends
// them when it is closed. Without a job it is the process alone.
type family struct {
	process *os.Process
	job     windows.Handle
	asked   atomic.Bool // to end
}

// OwnGroup returns the attributes of a process that signals to its parent's group do not reach.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func childAttr() *syscall.SysProcAttr { return OwnGroup() }
func adoptOrphans()                   {}

// Windows has no zombies, and stops no process for touching the console.

func notifyOrphans(chan<- os.Signal) {}
func reap(*Result) bool              { return false }
func (*family) endIfStopped()        {}
func (*family) wantedTerminal() bool { return false }

func newFamily(p *os.Process) *family {
	f := &family{process: p}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return f
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		p.WithHandle(func(h uintptr) { err = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	}
	if err != nil {
		windows.CloseHandle(job)
		return f
	}
	f.job = job
	return f
}

// signal ends the family whatever the signal, since Windows has no gentler way.
func (f *family) signal(syscall.Signal) {
	if f.job != 0 {
		windows.TerminateJobObject(f.job, 1)
	}
	f.process.Kill()
}

func (f *family) signalAll(sig syscall.Signal) { f.signal(sig) }

// alive reports whether any descendant remains.
func (f *family) alive(*Result) bool {
	a, _ := f.accounting()
	return a.active > 0
}

// jobAccounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Times are in units of 100 ns.
type jobAccounting struct {
	user, kernel, _, _ int64
	_, _, active, _    uint32
}

func (f *family) accounting() (a jobAccounting, ok bool) {
	ok = f.job != 0 && windows.QueryInformationJobObject(f.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&a)), uint32(unsafe.Sizeof(a)), nil) == nil
	return a, ok
}

// wait returns when the process has ended, and adds to r how that went and its CPU time.
// Windows keeps no peak resident size for a job, so none is given.
func (f *family) wait(cmd *exec.Cmd, r *Result) {
	cmd.Wait() // the outcome is in its state
	state := cmd.ProcessState
	if !state.Success() {
		r.Fault = state.String()
	}
	r.Usage.User, r.Usage.System = state.UserTime().Seconds(), state.SystemTime().Seconds()
	if a, ok := f.accounting(); ok {
		r.Usage.User, r.Usage.System = float64(a.user)/1e7, float64(a.kernel)/1e7
	}
}

func (f *family) end(r *Result) {
	r.Usage.Leftover = f.alive(r)
	if f.job != 0 {
		windows.CloseHandle(f.job)
	}
}

// A shrinker has nothing to do here.
type shrinker struct{}

func (shrinker) shrink() {}
