//go:build linux && !amd64

package procfs

// olderCalls is empty here, so the kernel's function tells for any that there are.
var olderCalls map[uint64]State
