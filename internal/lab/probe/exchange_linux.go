package probe

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/study"
)

// An end is one side of an exchange: blocking descriptors that Go's poller does not watch.
type end struct{ in, out *os.File }

func (e end) close() {
	e.in.Close()
	e.out.Close()
}

// transfer reads or writes one byte. A raw call keeps the Go scheduler out of
// the figure, and holds on to its P while it blocks: hence the spare ones.
func transfer(call, fd uintptr) error {
	var b byte
	for {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&b)), 1)
		switch {
		case errno == syscall.EINTR:
		case errno != 0:
			return errno
		case n == 0:
			return io.EOF
		default:
			return nil
		}
	}
}

const spareProcs = 4

// echo returns each byte until its input ends.
func (e end) echo() error {
	for in, out := e.in.Fd(), e.out.Fd(); ; {
		if err := transfer(syscall.SYS_READ, in); err == io.EOF {
			return nil
		} else if err := cmp.Or(err, transfer(syscall.SYS_WRITE, out)); err != nil {
			return err
		}
	}
}

// Peer is the far end of an exchange, on the standard streams.
func Peer() error {
	runtime.GOMAXPROCS(spareProcs)
	runtime.LockOSThread()
	return end{os.Stdin, os.Stdout}.echo()
}

func pipes() (near, far end, err error) {
	var there, back [2]int
	if err := syscall.Pipe2(there[:], syscall.O_CLOEXEC); err != nil {
		return near, far, err
	}
	if err := syscall.Pipe2(back[:], syscall.O_CLOEXEC); err != nil {
		return near, far, err
	}
	file := func(fd int) *os.File { return os.NewFile(uintptr(fd), "pipe") }
	return end{file(back[0]), file(there[1])}, end{file(there[0]), file(back[1])}, nil
}

func sockets() (near, far end, err error) {
	a, b, err := loopback()
	if err != nil {
		return near, far, err
	}
	detach := func(conn net.Conn) (end, error) {
		defer conn.Close()
		file, err := conn.(*net.TCPConn).File()
		if err == nil {
			err = syscall.SetNonblock(int(file.Fd()), false)
		}
		return end{file, file}, err
	}
	near, nearErr := detach(a)
	far, farErr := detach(b)
	return near, far, errors.Join(nearErr, farErr)
}

// exchange times a byte going back and forth, with both ends held to one CPU or
// each to its own. On one CPU, half a round trip is one switch and two system calls.
func exchange(b boundary, cross bool) func(Request) (study.Sample, error) {
	return func(r Request) (study.Sample, error) {
		cpus, err := machine.PickCPUs(map[bool]int{false: 1, true: 2}[cross])
		if err != nil {
			return unavailable(needsTwo)
		}
		runtime.GOMAXPROCS(spareProcs)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer machine.Pin()
		connect := pipes
		if b == tcp {
			connect = sockets
		}
		near, far, err := connect()
		if err != nil {
			return study.Sample{}, err
		}
		wait, err := startFarEnd(b, far, cpus[len(cpus)-1])
		if err != nil {
			near.close()
			return study.Sample{}, err
		}
		defer wait()
		defer near.close()
		if err := machine.Pin(cpus[0]); err != nil {
			return study.Sample{}, err
		}
		return near.measure(r)
	}
}

// startFarEnd starts the echo on the given CPU. The function that it returns waits for it to end.
func startFarEnd(b boundary, far end, cpu int) (wait func(), err error) {
	if b == thread {
		pinned, done := make(chan error, 1), make(chan struct{})
		go func() {
			runtime.LockOSThread() // never unlocked, so the pinned thread ends with the goroutine
			defer close(done)
			defer far.close()
			pinned <- machine.Pin(cpu)
			far.echo() // the near end sees any failure
		}()
		return func() { <-done }, <-pinned
	}
	defer far.close()
	if err := machine.Pin(cpu); err != nil { // for the peer to inherit
		return nil, err
	}
	peer, err := startPeer(b, far.in, far.out)
	return func() { peer.Wait() }, err
}

func (e end) measure(r Request) (study.Sample, error) {
	const batch = 100
	in, out, trips := e.in.Fd(), e.out.Fd(), 0
	before := threadSwitches()
	sample, err := repeat(r.Duration, 2*batch, func() error {
		for range batch {
			if err := cmp.Or(transfer(syscall.SYS_WRITE, out), transfer(syscall.SYS_READ, in)); err != nil {
				return err
			}
		}
		trips += batch
		return nil
	})
	perTrip := float64(threadSwitches()-before) / float64(max(trips, 1))
	sample.Readings = append(sample.Readings, study.Reading{Name: Switches, Value: perTrip})
	return sample, err
}

// threadSwitches returns how often the kernel has switched away from the calling thread.
func threadSwitches() int64 {
	var usage unix.Rusage
	unix.Getrusage(unix.RUSAGE_THREAD, &usage) // fails only for a bad argument
	return int64(usage.Nvcsw + usage.Nivcsw)
}
