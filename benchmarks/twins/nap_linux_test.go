package twins

import "syscall"

// nap sleeps in the kernel, which is exact to a tenth of a millisecond where the runtime's timers are to one.
func nap(microseconds int) {
	const late = 80_000 // nanoseconds by which such a sleep overruns
	left := syscall.NsecToTimespec(max(0, int64(microseconds*slept)*1000-late))
	for syscall.Nanosleep(&left, &left) == syscall.EINTR {
	}
}
