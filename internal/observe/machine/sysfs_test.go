package machine

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
)

func system(files map[string]string) sysfs {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return sysfs{root}
}

func TestQuota(t *testing.T) {
	for name, c := range map[string]struct {
		files           map[string]string
		cpus, throttled float64
	}{
		"v2, set by a parent": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/cpu.max": "max 100000\n",
			"sys/fs/cgroup/a/cpu.max": "150000 100000\n", "sys/fs/cgroup/a/cpu.stat": "nr_throttled 3\nthrottled_usec 2000000\n",
		}, 1.5, 2},
		"v1, in a container": {map[string]string{
			"proc/self/cgroup": "5:memory:/docker/x\n4:cpu,cpuacct:/docker/x\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "400000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.stat": "throttled_time 500000000\n",
		}, 4, 0.5},
		"v1, unlimited": {map[string]string{
			"proc/self/cgroup": "4:cpu:/\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
		}, 0, 0},
	} {
		s := system(c.files)
		if cpus, dir := s.quota(); cpus != c.cpus || s.load(nil, dir).Throttled != c.throttled {
			t.Errorf("%s: got %v CPUs and %+v", name, cpus, s.load(nil, dir))
		}
	}
}

func TestDistinctCoresComeFirstOn128Threads(t *testing.T) {
	files := map[string]string{}
	var cpus []int
	for cpu := range 128 {
		files[fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)] = fmt.Sprintf("%d-%d\n", cpu&^1, cpu|1)
		cpus = append(cpus, cpu)
	}
	order, cores := system(files).spread(cpus)
	if cores != 64 || slices.ContainsFunc(order[:64], func(cpu int) bool { return cpu%2 == 1 }) {
		t.Errorf("got %d cores, in the order %v", cores, order)
	}
}

func TestLoadCountsOnlyTheUsableCPUs(t *testing.T) {
	s := system(map[string]string{"proc/stat": "cpu 9 9 9 9 9 9 9 9 0 0\ncpu0 900 0 0 0 0 0 0 0 0 0\ncpu1 100 0 50 7000 0 0 0 50 0 0\nintr 1\n"})
	if got := s.load([]int{1}, "").Busy; got != 2 {
		t.Errorf("got %v s, want 2", got)
	}
}
