//go:build linux && !amd64

package threads

// olderCalls is empty here, so the kernel's function tells for any that there are.
var olderCalls map[uint64]State
