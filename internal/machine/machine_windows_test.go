package machine

import (
	"runtime"
	"testing"
)

func TestCPUsAreCountedAcrossGroups(t *testing.T) {
	const windows10, windows11 = 19045, 22631
	const all = ^uintptr(0)
	if !spansGroups(windows11, all, all) || spansGroups(windows11, 0xff, all) || spansGroups(windows10, all, all) {
		t.Error("only a process on Windows 11 whose affinity is whole spans the groups")
	}
}

func TestThisMachineIsCounted(t *testing.T) {
	m, cores := Describe(), physicalCores()
	if m.CPUs < runtime.NumCPU() || cores < 1 || cores > m.Threads {
		t.Errorf("got %d cores, in %+v", cores, m)
	}
}
