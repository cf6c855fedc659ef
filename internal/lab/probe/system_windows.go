package probe

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// cheapestCall asks whether this process has ended. Asking for its number would not enter the kernel.
func cheapestCall() { windows.WaitForSingleObject(windows.CurrentProcess(), 0) }

var memoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

func readMemory() memory {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, faults  uint32
		peak, working uintptr
		_             [6]uintptr
	}
	memoryInfo.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return memory{resident: float64(counters.working)}
}
