package procfs

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// This file tells what a blocked thread waits for.

// calls gives the state of a thread that is blocked in a system call. Some are refined by their arguments.
var calls = map[uint64]State{
	unix.SYS_FUTEX:     OnFutex,
	unix.SYS_NANOSLEEP: OnSleep, unix.SYS_CLOCK_NANOSLEEP: OnSleep,
	unix.SYS_WAIT4: OnChild, unix.SYS_WAITID: OnChild, unix.SYS_RT_SIGSUSPEND: OnChild,
	unix.SYS_RT_SIGTIMEDWAIT: OnChild, unix.SYS_CLONE: OnChild, unix.SYS_CLONE3: OnChild,

	unix.SYS_READ: OnDiskRead, unix.SYS_READV: OnDiskRead, unix.SYS_PREAD64: OnDiskRead, unix.SYS_PREADV: OnDiskRead,
	unix.SYS_SPLICE: OnDiskRead, unix.SYS_COPY_FILE_RANGE: OnDiskRead, unix.SYS_GETDENTS64: OnDiskRead,
	unix.SYS_WRITE: OnDiskWrite, unix.SYS_WRITEV: OnDiskWrite, unix.SYS_PWRITE64: OnDiskWrite,
	unix.SYS_PWRITEV: OnDiskWrite, unix.SYS_SENDFILE: OnDiskWrite,
	unix.SYS_FSYNC: OnSync, unix.SYS_FDATASYNC: OnSync, unix.SYS_SYNC: OnSync,
	unix.SYS_SYNCFS: OnSync, unix.SYS_MSYNC: OnSync,
	unix.SYS_FLOCK: OnFileLock, unix.SYS_FCNTL: OnFileLock,

	unix.SYS_CONNECT: OnSocket, unix.SYS_ACCEPT4: OnSocket, unix.SYS_RECVFROM: OnSocket,
	unix.SYS_RECVMSG: OnSocket, unix.SYS_SENDTO: OnSocket, unix.SYS_SENDMSG: OnSocket,
	unix.SYS_PPOLL: OnEvents, unix.SYS_PSELECT6: OnEvents, unix.SYS_EPOLL_PWAIT: OnEvents,
	unix.SYS_EPOLL_PWAIT2: OnEvents, unix.SYS_IO_URING_ENTER: OnEvents,
}

func init() { maps.Copy(calls, olderCalls) }

// stateInCall goes by the line of a thread's syscall file: the call's number, and then its arguments.
func (w *watcher) stateInCall(t *thread, now time.Duration) State {
	call, first := number(t.call, 0), number(t.call, 1)
	state, listed := calls[call]
	switch {
	case !listed || t.call[0] == '-': // as in a page fault
		return w.stateInKernel(t)
	case state == OnFutex:
		if !t.process.hasWaited { // it may have been seen last before its exec
			t.process.hasWaited = true
			w.identify(t.process)
		}
		return futexState(number(t.call, 2), number(t.call, 3), number(t.call, 4), t.process.executable.musl)
	case state == OnDiskRead || state == OnDiskWrite:
		return descriptorState(t.process, first, state)
	case state == OnEvents && first == 0: // it polls nothing
		return OnSleep
	case state == OnEvents && !w.server && t.process.usesSockets(now):
		return OnSocket
	}
	return state
}

// futexState tells a mutex and a join from other waits, by the operation and the value that the thread expects.
// The value alone does not do: 2 marks a contended mutex in glibc and Rust, a thread
// that can be joined in musl and glibc 2.43, and a waiter on a condition in musl.
func futexState(operation, expected, deadline uint64, musl bool) State {
	const (
		wait, lockInherited, waitBitset = 0, 6, 9
		private, realtime               = 128, 256 // flags of the operation

		glibcLock = wait
		rustLock  = waitBitset | private
		glibcJoin = waitBitset | realtime // shared with the kernel, which wakes it

		contended     = 2
		muslWaiters   = 1 << 31 // set in a mutex's word, beside its owner's id or a small number
		leastThreadID = 64      // a word that the kernel clears holds that id until the thread ends
		mostThreadID  = 1 << 22
	)
	word := uint32(expected)
	isThreadID := word >= leastThreadID && word < muslWaiters
	switch {
	case deadline != 0:
		return OnTimedFutex
	case operation&(private-1) == lockInherited,
		word == contended && operation&^private == glibcLock && !musl,
		word == contended && operation == rustLock,
		word >= muslWaiters && word < muslWaiters+mostThreadID:
		return OnMutex
	case operation&private == 0 && isThreadID, operation == glibcJoin && word == contended:
		return OnJoin
	}
	return OnFutex
}

// descriptorState returns ifFile for a read or a write of a file on disk.
func descriptorState(p *process, fd uint64, ifFile State) State {
	var info unix.Stat_t
	// The link is read first, since asking a file server about a file can take as long as the wait itself.
	link := p.dir + "/fd/" + strconv.FormatUint(fd, 10)
	switch target := readLink(link); {
	case strings.HasPrefix(target, "pipe:"):
		return OnPipe
	case strings.HasPrefix(target, "socket:"):
		return OnSocket
	case !strings.HasPrefix(target, "/"):
		return OnEvents
	case unix.Stat(link, &info) != nil || info.Mode&unix.S_IFMT == unix.S_IFCHR:
		return OnOther
	case info.Mode&unix.S_IFMT == unix.S_IFIFO:
		return OnPipe
	}
	return ifFile
}

func readLink(path string) string {
	var start [32]byte
	n, _ := unix.Readlink(path, start[:])
	return string(start[:max(0, n)])
}

// usesSockets reports whether a process has a socket among its first descriptors, beyond the standard three.
func (p *process) usesSockets(now time.Duration) bool {
	// Each descriptor costs a system call. A client opens its sockets early, and keeps them.
	const (
		keepFor         = 50 * time.Millisecond
		mostDescriptors = 32
	)
	if p.socketsAt > 0 && now-p.socketsAt < keepFor {
		return p.hasSockets
	}
	p.socketsAt, p.hasSockets = now, false
	for fd := 3; fd < mostDescriptors && !p.hasSockets; fd++ {
		p.hasSockets = strings.HasPrefix(readLink(p.dir+"/fd/"+strconv.Itoa(fd)), "socket:")
	}
	return p.hasSockets
}

// kernelWaits are parts of the names of the kernel's functions, which change from version to version.
var kernelWaits = []struct {
	part  string
	state State
}{
	{"futex", OnFutex}, {"nanosleep", OnSleep}, {"pipe", OnPipe}, {"do_wait", OnChild}, {"sigsuspend", OnChild},
	{"poll", OnEvents}, {"select", OnEvents}, {"lock_inode_wait", OnFileLock}, {"setlk", OnFileLock},
	{"sk_wait", OnSocket}, {"unix_stream", OnSocket}, {"accept", OnSocket}, {"jbd2_log_wait", OnSync},
	{"folio_wait", OnDiskRead}, {"on_page_bit", OnDiskRead}, {"on_buffer", OnDiskRead},
}

// stateInKernel goes by the function in which a thread sleeps.
func (w *watcher) stateInKernel(t *thread) State {
	function := string(w.readFile(t.dir + "/wchan"))
	for _, known := range kernelWaits {
		if strings.Contains(function, known.part) {
			return known.state
		}
	}
	return OnOther
}
