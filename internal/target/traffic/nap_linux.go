package traffic

import (
	"time"

	"golang.org/x/sys/unix"
)

// nap sleeps for about d. Go's own timers round up to a millisecond here, which would be added to every latency.
func nap(d time.Duration) {
	length := unix.NsecToTimespec(d.Nanoseconds())
	unix.Nanosleep(&length, nil) // a signal only cuts it short
}
