//go:build !linux

package machine

import "errors"

var errAffinity = errors.New("holding a process to chosen CPUs needs Linux")

// ReadLoad reads the load counters, of which this platform has none.
func ReadLoad() Load { return Load{} }

// PickCPUs fails: only Linux can restrict a process to chosen CPUs.
func PickCPUs(n int) ([]int, error) { return nil, errAffinity }

// Pin fails: only Linux can restrict a thread to chosen CPUs.
func Pin(cpus ...int) error { return errAffinity }
