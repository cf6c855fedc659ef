//go:build !unix

package tree

// openLimit returns how many files the process may have open.
func openLimit() int { return 1 << 20 }
