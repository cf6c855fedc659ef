//go:build unix && !linux

package proc

import "syscall"

// Outside Linux a descendant is found only while it stays in the process group.

func childAttr() *syscall.SysProcAttr { return ownGroup() }
func adoptOrphans()                   {}
func orphans() []int                  { return nil }
func shrink()                         {}
