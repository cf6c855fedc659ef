//go:build unix && !linux

package probe

import (
	"runtime"
	"syscall"
)

func cheapestCall() { syscall.Getppid() }

// readMemory gives the peak, which is the present size of a process that has only grown.
func readMemory() memory {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	if runtime.GOOS == "darwin" {
		return memory{resident: float64(usage.Maxrss)}
	}
	return memory{resident: 1024 * float64(usage.Maxrss)}
}
