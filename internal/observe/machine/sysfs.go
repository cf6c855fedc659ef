package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A sysfs reads Linux's /proc and /sys below some root, so that tests can supply other machines.
type sysfs struct{ fs.FS }

func (s sysfs) text(name string) string {
	data, _ := fs.ReadFile(s, name) // a missing file is a missing reading
	return strings.TrimSpace(string(data))
}

// field returns what follows key on the first line of a file that starts with it.
func (s sysfs) field(name, key string) string {
	for line := range strings.Lines(s.text(name)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			return strings.Trim(rest, " \t\n:")
		}
	}
	return ""
}

func number(s string) float64 {
	v, _ := strconv.ParseFloat(s, 64)
	return v
}

// spread orders cpus so that distinct physical cores come first, and counts those cores.
func (s sysfs) spread(cpus []int) (order []int, cores int) {
	seen := map[string]int{}
	nth := map[int]int{} // each CPU's place among the threads of its core
	for _, cpu := range cpus {
		core := s.text(fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))
		core = cmp.Or(core, strconv.Itoa(cpu))
		nth[cpu] = seen[core]
		seen[core]++
	}
	order = slices.Clone(cpus)
	slices.SortStableFunc(order, func(a, b int) int { return nth[a] - nth[b] })
	return order, len(seen)
}

// quota returns the tightest CPU limit on this process's cgroup and its
// ancestors, and the folder that sets it. It is zero if there is none.
func (s sysfs) quota() (cpus float64, dir string) {
	for line := range strings.Lines(s.text("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "cpu") {
			continue
		}
		// In a container the group's own folder may be mounted as the root; the walk up finds it.
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			at := path.Join("sys/fs/cgroup", fields[1], group)
			limit, period, _ := strings.Cut(s.text(at+"/cpu.max"), " ")
			if fields[1] != "" {
				limit, period = s.text(at+"/cpu.cfs_quota_us"), s.text(at+"/cpu.cfs_period_us")
			}
			if q := number(limit) / number(period); number(period) > 0 && q > 0 && (cpus == 0 || q < cpus) {
				cpus, dir = q, at
			}
			if group == "/" {
				break
			}
		}
	}
	return cpus, dir
}

// load reads the counters of the given CPUs and of the cgroup in dir.
func (s sysfs) load(cpus []int, dir string) Load {
	const ticksPerSecond = 100 // USER_HZ, fixed by the kernel's ABI
	var l Load
	for line := range strings.Lines(s.text("proc/stat")) {
		if !strings.HasPrefix(line, "cpu") {
			break
		}
		f := strings.Fields(line)
		if cpu, err := strconv.Atoi(f[0][3:]); err == nil && len(f) > 8 && slices.Contains(cpus, cpu) {
			const user, nice, system, steal = 1, 2, 3, 8
			l.Busy += (number(f[user]) + number(f[nice]) + number(f[system]) + number(f[steal])) / ticksPerSecond
		}
	}
	if dir != "" {
		stat := dir + "/cpu.stat"
		l.Throttled = number(s.field(stat, "throttled_usec"))/1e6 + number(s.field(stat, "throttled_time"))/1e9
	}
	return l
}
