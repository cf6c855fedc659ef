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
	// Level 0 is the fastest kind of core. An Intel Mac has no other.
	if fast, err := unix.SysctlUint32("hw.perflevel0.physicalcpu"); err == nil && fast < cores {
		m.SlowCores = int(cores - fast)
	}
}
