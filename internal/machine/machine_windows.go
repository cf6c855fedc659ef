package machine

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/sweetspot/sweetspot/internal/study"
)

var kernel32 = windows.NewLazySystemDLL("kernel32.dll")

// CPUs returns how many a child process may use.
func CPUs() int {
	var own, group uintptr // masks of the CPUs in this process's first group
	masks := kernel32.NewProc("GetProcessAffinityMask")
	masks.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&own)), uintptr(unsafe.Pointer(&group)))
	if !spansGroups(windows.RtlGetVersion().BuildNumber, own, group) {
		return runtime.NumCPU() // which is of one group, of at most 64
	}
	return int(windows.GetActiveProcessorCount(windows.ALL_PROCESSOR_GROUPS))
}

// spansGroups reports whether a process may use every group. Since Windows 11
// and Server 2022 it may, unless its affinity has been narrowed.
func spansGroups(build uint32, own, group uintptr) bool {
	const server2022 = 20348
	return build >= server2022 && own == group
}

func describe(m *study.Machine) {
	v := windows.RtlGetVersion()
	m.Kernel = fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
	m.Threads = int(windows.GetActiveProcessorCount(windows.ALL_PROCESSOR_GROUPS))
	if m.Threads == m.CPUs {
		m.Cores = physicalCores()
	}
	var kib uint64
	ok, _, _ := kernel32.NewProc("GetPhysicallyInstalledSystemMemory").Call(uintptr(unsafe.Pointer(&kib)))
	if ok != 0 {
		m.Memory = int64(kib) * 1024
	}
}

// physicalCores counts those of every socket and group, or returns zero.
func physicalCores() (cores int) {
	const relationCore, sizeAt = 0, 4 // in a SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX
	list := kernel32.NewProc("GetLogicalProcessorInformationEx")
	var length uint32
	list.Call(relationCore, 0, uintptr(unsafe.Pointer(&length))) // which fails, and says how much room it needs
	records := make([]byte, length)
	ok, _, _ := list.Call(relationCore, uintptr(unsafe.Pointer(unsafe.SliceData(records))), uintptr(unsafe.Pointer(&length)))
	if ok == 0 {
		return 0
	}
	for at := uint32(0); at < length; at += binary.LittleEndian.Uint32(records[at+sizeAt:]) {
		cores++
	}
	return cores
}
