//go:build unix && !linux

package proc

import "syscall"

// Outside Linux a descendant is found only while it stays in the process group.

func childAttr() *syscall.SysProcAttr { return OwnGroup() }
func adoptOrphans()                   {}
func orphans() []int                  { return nil }
func stoppedDescendant(int) int       { return 0 }

// A shrinker has nothing to do here.
type shrinker struct{}

func (shrinker) shrink() {}
