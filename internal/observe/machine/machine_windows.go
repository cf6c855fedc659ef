package machine

import (
	"fmt"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/windows"

	"github.com/sweetspot/sweetspot/internal/study"
)

func describe(m *study.Machine) {
	v := windows.RtlGetVersion()
	m.Kernel = fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
	m.Threads = int(windows.GetActiveProcessorCount(windows.ALL_PROCESSOR_GROUPS))
	if m.Threads == m.CPUs && cpuid.CPU.LogicalCores == m.CPUs {
		m.Cores = cpuid.CPU.PhysicalCores
	}
	var kib uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := installed.Call(uintptr(unsafe.Pointer(&kib))); ok != 0 {
		m.Memory = int64(kib) * 1024
	}
}
