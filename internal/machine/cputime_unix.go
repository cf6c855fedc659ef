//go:build unix

package machine

import "syscall"

// CPUTime returns the seconds that this process has spent in user and in kernel mode.
func CPUTime() (user, system float64) {
	var r syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &r) // fails only for a bad argument
	return float64(r.Utime.Nano()) / 1e9, float64(r.Stime.Nano()) / 1e9
}
