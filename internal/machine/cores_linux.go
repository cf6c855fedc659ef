package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
)

// A topology is how some CPUs make up cores.
type topology struct {
	order       []int // fast cores, then slow ones, and only then their further threads
	cores, slow int
}

// A coreKind orders cores from the fastest.
type coreKind int

const (
	performance coreKind = iota
	efficiency
	lowPower // Intel's third kind, which is outside the shared cache
)

func (s sysfs) topology(cpus []int) topology {
	kinds := s.kinds(cpus)
	fastest := lowPower
	for _, cpu := range cpus {
		fastest = min(fastest, kinds[cpu])
	}
	var t topology
	threads := map[string]int{} // seen so far, of each core
	sibling := map[int]int{}    // each CPU's position among the threads of its core
	for _, cpu := range cpus {
		core := cmp.Or(s.cpuFile(cpu, "topology/thread_siblings_list"), strconv.Itoa(cpu))
		sibling[cpu] = threads[core]
		if sibling[cpu] == 0 && kinds[cpu] > fastest {
			t.slow++
		}
		threads[core]++
	}
	t.order, t.cores = slices.Clone(cpus), len(threads)
	slices.SortStableFunc(t.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(sibling[a], sibling[b]), cmp.Compare(kinds[a], kinds[b]))
	})
	return t
}

func (s sysfs) cpuFile(cpu int, name string) string {
	return s.text(fmt.Sprintf("sys/devices/system/cpu/cpu%d/%s", cpu, name))
}

// kinds returns the kind of each CPU. One that it leaves out is a performance core.
func (s sysfs) kinds(cpus []int) map[int]coreKind {
	kinds := map[int]coreKind{}
	// Intel gives each kind of small core a performance-monitoring unit of its own.
	for _, cpu := range parseCPUs(s.text("sys/devices/cpu_atom/cpus")) {
		kinds[cpu] = efficiency
	}
	for _, cpu := range parseCPUs(s.text("sys/devices/cpu_lowpower/cpus")) {
		kinds[cpu] = lowPower
	}
	// Arm states each core's capacity. AMD's compact cores show only in their top frequency.
	for _, measure := range []string{"cpu_capacity", "cpufreq/cpuinfo_max_freq"} {
		if len(kinds) > 0 {
			break
		}
		const alike = 0.8 // of the fastest; cores of one kind differ by up to a tenth
		speed, fastest := map[int]float64{}, 0.0
		for _, cpu := range cpus {
			speed[cpu] = number(s.cpuFile(cpu, measure))
			fastest = max(fastest, speed[cpu])
		}
		for _, cpu := range cpus {
			if speed[cpu] > 0 && speed[cpu] < alike*fastest {
				kinds[cpu] = efficiency
			}
		}
	}
	return kinds
}

// parseCPUs reads a list as the kernel writes it: "0-3,8".
func parseCPUs(list string) []int {
	var cpus []int
	for part := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		first, last, _ := strings.Cut(part, "-")
		for cpu := int(number(first)); cpu <= int(number(cmp.Or(last, first))); cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// caches returns the bytes in each level of a CPU's data caches. The kernel knows them on every kind of processor.
func (s sysfs) caches(cpu int) map[int]int64 {
	sizes := map[int]int64{}
	for index := 0; ; index++ {
		file := func(name string) string { return s.cpuFile(cpu, fmt.Sprintf("cache/index%d/%s", index, name)) }
		if file("level") == "" {
			return sizes
		}
		if bytes, ok := quantity.Number(file("size")); ok && file("type") != "Instruction" {
			sizes[int(number(file("level")))] = int64(bytes)
		}
	}
}
