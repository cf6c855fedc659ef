package machine

import (
	"golang.org/x/sys/unix"

	"github.com/sweetspot/sweetspot/internal/study"
)

// describe leaves at zero whatever sysctl does not give.
func describe(m *study.Machine) {
	if name, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		m.CPU = name
	}
	m.Kernel, _ = unix.Sysctl("kern.osrelease")
	memory, _ := unix.SysctlUint64("hw.memsize")
	cores, _ := unix.SysctlUint32("hw.physicalcpu")
	m.Memory, m.Cores, m.Threads = int64(memory), int(cores), m.CPUs
}
