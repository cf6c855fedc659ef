//go:build !amd64 || purego

package lanes

func accelerated() []*Kernel { return nil }
