// Package machine reads the host: CPU, caches, affinity, quota and outside
// load. It changes nothing but the affinity of the calling thread.
package machine

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Describe returns what is known of this machine.
func Describe() study.Machine {
	m := study.Machine{
		CPU:     strings.TrimSpace(cpuid.CPU.BrandName),
		CPUs:    CPUs(),
		OS:      runtime.GOOS,
		Arch:    runtime.GOARCH,
		Go:      runtime.Version(),
		Virtual: cpuid.CPU.VM(),
		L1:      int64(max(cpuid.CPU.Cache.L1D, 0)),
		L2:      int64(max(cpuid.CPU.Cache.L2, 0)),
		L3:      int64(max(cpuid.CPU.Cache.L3, 0)),
	}
	describe(&m)
	return m
}

// formatCPUs writes ascending CPU numbers as the kernel does: "0-3,8".
func formatCPUs(cpus []int) string {
	var parts []string
	for i := 0; i < len(cpus); i++ {
		first := cpus[i]
		for i+1 < len(cpus) && cpus[i+1] == cpus[i]+1 {
			i++
		}
		if cpus[i] == first {
			parts = append(parts, strconv.Itoa(first))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", first, cpus[i]))
		}
	}
	return strings.Join(parts, ",")
}
