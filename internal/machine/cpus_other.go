//go:build !windows

package machine

import "runtime"

// CPUs returns how many a child process may use.
func CPUs() int { return runtime.NumCPU() }
