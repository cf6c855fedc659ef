package proc

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/sweetspot/sweetspot/internal/observe/machine"
)

// grace is how long a process has to end after it is asked to.
const grace = 500 * time.Millisecond

// Serve is the helper's side of a Launcher. It returns, having ended every
// process that it started, when its input closes.
func Serve(requests io.Reader, replies, stderr io.Writer) error {
	runtime.LockOSThread() // affinity and the parent-death signal belong to a thread
	adoptOrphans()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	specs := make(chan Spec)
	go func() {
		defer cancel()
		for dec := gob.NewDecoder(requests); ; {
			var spec Spec
			if dec.Decode(&spec) != nil {
				return
			}
			specs <- spec
		}
	}()

	h := helper{stderr: stderr}
	defer h.endLingering()
	for enc := gob.NewEncoder(replies); ; {
		select {
		case <-ctx.Done():
			return nil
		case spec := <-specs:
			result, err := h.run(ctx, spec)
			if err != nil {
				result = &Result{Fault: "could not be started: " + err.Error()}
			}
			if ctx.Err() != nil {
				return nil
			}
			if err := enc.Encode(result); err != nil {
				return err
			}
		}
	}
}

type helper struct {
	stderr    io.Writer
	lingering []*family
}

func (h *helper) endLingering() {
	for _, f := range h.lingering {
		f.end(new(Result))
	}
}

func (h *helper) run(ctx context.Context, spec Spec) (*Result, error) {
	cmd := exec.Command(spec.Args[0], spec.Args[1:]...)
	cmd.Dir, cmd.SysProcAttr = spec.Dir, childAttr()
	cmd.Env = append(cmd.Environ(), spec.Env...)
	out, err := newOutput(spec, h.stderr)
	if err != nil {
		return nil, err
	}
	defer out.closeWriters()
	cmd.Stdout, cmd.Stderr = out.stdout.file, out.stderr.file
	input := spec.Stdin
	if input == "" {
		input = os.DevNull
	}
	stdin, err := os.Open(input)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	cmd.Stdin = stdin

	shrink()
	before := machine.ReadLoad()
	ownUser, ownSystem := machine.CPUTime()
	if spec.CPUs != nil {
		if err := machine.Pin(spec.CPUs...); err != nil {
			return nil, err
		}
		defer machine.Pin()
	}

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := newFamily(cmd.Process)
	stopWatching := watch(ctx, f, spec)
	cmd.Wait() // the outcome is in cmd.ProcessState
	elapsed := time.Since(start).Seconds()

	r := new(Result)
	r.Usage.Wall, r.Usage.Elapsed, r.Usage.Ops = elapsed, elapsed, 1
	switch r.TimedOut = stopWatching(); {
	case r.TimedOut:
		r.Fault = fmt.Sprintf("still running after %v, so it was ended; raise -timeout if it needs longer", spec.Timeout)
	case !cmd.ProcessState.Success():
		r.Fault = cmd.ProcessState.String()
	}
	f.account(cmd.ProcessState, r)
	if spec.Linger && r.Fault == "" {
		h.lingering = append(h.lingering, f)
	} else if !spec.Linger || len(h.lingering) == 0 {
		f.end(r)
	} else {
		f.signal(syscall.SIGKILL) // spare what earlier runs left
	}

	after := machine.ReadLoad()
	user, system := machine.CPUTime()
	r.Usage.Throttled = after.Throttled - before.Throttled
	if after.Busy > 0 {
		r.Usage.Outside = after.Busy - before.Busy - r.Usage.CPU() - (user - ownUser) - (system - ownSystem)
	}
	out.finish(r, spec.Linger)
	return r, nil
}

// watch ends a family when ctx is cancelled or its time is up. The returned
// function stops watching, and reports whether the time was up.
func watch(ctx context.Context, f *family, spec Spec) func() bool {
	done, timedOut := make(chan struct{}), make(chan bool, 1)
	go func() {
		var deadline <-chan time.Time
		if spec.Timeout > 0 {
			deadline = time.After(spec.Timeout)
		}
		sig, late := syscall.SIGTERM, false
		defer func() { timedOut <- late }()
		select {
		case <-done:
			return
		case <-ctx.Done():
		case <-deadline:
			late = true
			if spec.Dump {
				sig = syscall.SIGQUIT
			}
		}
		f.signal(sig)
		select {
		case <-done:
		case <-time.After(grace):
			f.signal(syscall.SIGKILL)
		}
	}()
	return func() bool {
		close(done)
		return <-timedOut
	}
}
