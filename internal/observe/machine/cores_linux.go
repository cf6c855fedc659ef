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

func (s sysfs) topology(cpus []int) topology {
	slow := s.slowCPUs(cpus)
	var t topology
	threads := map[string]int{} // seen so far, of each core
	rank := map[int]int{}
	for _, cpu := range cpus {
		core := cmp.Or(s.cpuFile(cpu, "topology/thread_siblings_list"), strconv.Itoa(cpu))
		rank[cpu] = 2 * threads[core]
		if slices.Contains(slow, cpu) {
			rank[cpu]++
		}
		if rank[cpu] == 1 {
			t.slow++
		}
		threads[core]++
	}
	t.order, t.cores = slices.Clone(cpus), len(threads)
	slices.SortStableFunc(t.order, func(a, b int) int { return rank[a] - rank[b] })
	return t
}

func (s sysfs) cpuFile(cpu int, name string) string {
	return s.text(fmt.Sprintf("sys/devices/system/cpu/cpu%d/%s", cpu, name))
}

// slowCPUs returns those of cpus that are of a slower kind than the fastest among them.
func (s sysfs) slowCPUs(cpus []int) []int {
	// Intel gives its small cores a performance-monitoring unit of their own.
	if atoms := parseCPUs(s.text("sys/devices/cpu_atom/cpus")); len(atoms) > 0 {
		slow := slices.DeleteFunc(slices.Clone(cpus), func(cpu int) bool { return !slices.Contains(atoms, cpu) })
		if len(slow) == len(cpus) {
			return nil
		}
		return slow
	}
	// Arm states each core's capacity. AMD's compact cores show only in their top frequency.
	for _, measure := range []string{"cpu_capacity", "cpufreq/cpuinfo_max_freq"} {
		const alike = 0.8 // of the fastest; cores of one kind differ by up to a tenth
		speed, fastest := map[int]float64{}, 0.0
		for _, cpu := range cpus {
			speed[cpu] = number(s.cpuFile(cpu, measure))
			fastest = max(fastest, speed[cpu])
		}
		fastOrUnknown := func(cpu int) bool { return speed[cpu] == 0 || speed[cpu] >= alike*fastest }
		if slow := slices.DeleteFunc(slices.Clone(cpus), fastOrUnknown); len(slow) > 0 {
			return slow
		}
	}
	return nil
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
