package procfs

import "golang.org/x/sys/unix"

// olderCalls are those that some other architecture lacks.
var olderCalls = map[uint64]State{
	unix.SYS_POLL: OnEvents, unix.SYS_SELECT: OnEvents, unix.SYS_EPOLL_WAIT: OnEvents,
	unix.SYS_ACCEPT: OnSocket, unix.SYS_VFORK: OnChild, unix.SYS_PAUSE: OnChild,
}
