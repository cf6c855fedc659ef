package machine

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sweetspot/sweetspot/internal/study"
)

var host = sysfs{"/"}

// usable is the affinity with which the process started.
var usable = sync.OnceValue(func() []int {
	var set unix.CPUSet
	var cpus []int
	if unix.SchedGetaffinity(0, &set) == nil {
		for cpu := 0; len(cpus) < set.Count(); cpu++ {
			if set.IsSet(cpu) {
				cpus = append(cpus, cpu)
			}
		}
	}
	return cpus
})

var layout = sync.OnceValue(func() topology { return host.topology(usable()) })

var quota = sync.OnceValues(host.quota)

func describe(m *study.Machine) {
	m.CPU = cmp.Or(host.field("proc/cpuinfo", "model name"), m.CPU)
	m.Threads = strings.Count("\n"+host.text("proc/cpuinfo"), "\nprocessor")
	m.Memory = 1024 * int64(number(strings.TrimSuffix(host.field("proc/meminfo", "MemTotal"), " kB")))
	m.Kernel = host.text("proc/sys/kernel/osrelease")
	m.Affinity = formatCPUs(usable())
	m.Cores, m.SlowCores = layout().cores, layout().slow
	m.Quota, _ = quota()
	if order := layout().order; len(order) > 0 {
		sizes := host.caches(order[0])
		m.L1, m.L2, m.L3 = cmp.Or(sizes[1], m.L1), cmp.Or(sizes[2], m.L2), cmp.Or(sizes[3], m.L3)
	}
}

// ReadLoad reads the load counters.
func ReadLoad() Load {
	_, dir := quota()
	l := host.load(usable(), dir)
	l.At = time.Now()
	return l
}

// PickCPUs returns n of the usable CPUs, on distinct physical cores first, and of those the fast ones.
func PickCPUs(n int) ([]int, error) {
	order := layout().order
	if n < 1 || n > len(order) {
		return nil, fmt.Errorf("this process may use 1 to %d CPUs, not %d", len(order), n)
	}
	return order[:n], nil
}

// Pin holds the calling thread, and the processes that it starts, to the given
// CPUs, or with none frees it again. The caller must be locked to its thread.
func Pin(cpus ...int) error {
	if all := usable(); len(cpus) == 0 {
		cpus = all
	}
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinity(0, &set))
}
