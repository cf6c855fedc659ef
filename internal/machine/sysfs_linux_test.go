package machine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// system returns a root with the given files.
func system(t *testing.T, files map[string]string) sysfs {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, strings.Replace(name, "proc/self", "proc/7", 1))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	os.Symlink("7", filepath.Join(root, "proc/self"))
	return sysfs{root}
}

func TestQuota(t *testing.T) {
	v1 := func(root, at string) string {
		return "33 25 0:28 " + root + " " + at + " rw,nosuid - cgroup cgroup rw,cpuacct,cpu\n"
	}
	for name, c := range map[string]struct {
		files           map[string]string
		cpus, throttled float64
	}{
		"v2, set by a parent": {map[string]string{
			"proc/self/cgroup":          "0::/a/b\n",
			"proc/self/mountinfo":       "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n",
			"sys/fs/cgroup/a/b/cpu.max": "max 100000\n",
			"sys/fs/cgroup/a/cpu.max":   "150000 100000\n",
			"sys/fs/cgroup/a/cpu.stat":  "nr_throttled 3\nthrottled_usec 2000000\n",
		}, 1.5, 2},
		"v1, in a container": {map[string]string{
			"proc/self/cgroup":                            "5:memory:/docker/x\n4:cpu,cpuacct:/docker/x\n",
			"proc/self/mountinfo":                         v1("/docker/x", "/sys/fs/cgroup/cpu,cpuacct"),
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "400000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.stat":          "throttled_time 500000000\n",
		}, 4, 0.5},
		"v1, mounted elsewhere": {map[string]string{
			"proc/self/cgroup":                    "4:cpuacct,cpu:/jobs/9\n",
			"proc/self/mountinfo":                 v1("/", "/dev/cpuctl"),
			"dev/cpuctl/jobs/9/cpu.cfs_quota_us":  "50000\n",
			"dev/cpuctl/jobs/9/cpu.cfs_period_us": "100000\n",
		}, 0.5, 0},
		"v1, unlimited": {map[string]string{
			"proc/self/cgroup":                    "4:cpu:/\n",
			"proc/self/mountinfo":                 v1("/", "/sys/fs/cgroup/cpu"),
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us":  "-1\n",
			"sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
		}, 0, 0},
	} {
		s := system(t, c.files)
		if cpus, dir := s.quota(); cpus != c.cpus || s.load(nil, dir).Throttled != c.throttled {
			t.Errorf("%s: got %v CPUs and %+v", name, cpus, s.load(nil, dir))
		}
	}
}

// The files are written after the layouts that Linux gives these processors.
func TestFastCoresComeFirstAndSiblingsLast(t *testing.T) {
	pairs := func(cpu int) string { return fmt.Sprintf("%d-%d", cpu&^1, cpu|1) }
	for name, c := range map[string]struct {
		cpus  int
		atoms string
		files func(cpu int) (siblings, capacity, frequency string)
		want  string // cores, slow cores, and the first CPUs taken
	}{
		"a server with 128 threads": {128, "", func(cpu int) (string, string, string) {
			return pairs(cpu), "1024", "3700000"
		}, "64 0 [0 2 4 6 8 10 12 14]"},
		"Core i7-1255U": {12, "4-11", func(cpu int) (string, string, string) {
			if cpu < 4 {
				return pairs(cpu), "1024", "4700000"
			}
			return strconv.Itoa(cpu), "1024", "3500000"
		}, "10 8 [0 2 4 5 6 7 8 9]"},
		"RK3588, whose small cores are numbered first": {8, "", func(cpu int) (string, string, string) {
			return strconv.Itoa(cpu), []string{"414", "1024"}[cpu/4], ""
		}, "8 4 [4 5 6 7 0 1 2 3]"},
		"Ryzen AI 9 HX 370": {24, "", func(cpu int) (string, string, string) {
			return fmt.Sprintf("%d,%d", cpu%12, cpu%12+12), "1024", []string{"5157000", "3289000"}[min(cpu%12/4, 1)]
		}, "12 8 [0 1 2 3 4 5 6 7]"},
		"one kind, with favoured cores": {8, "", func(cpu int) (string, string, string) {
			return strconv.Itoa(cpu), "", []string{"4900000", "5300000"}[cpu/6]
		}, "8 0 [0 1 2 3 4 5 6 7]"},
	} {
		files := map[string]string{"sys/devices/cpu_atom/cpus": c.atoms}
		var cpus []int
		for cpu := range c.cpus {
			dir := fmt.Sprintf("sys/devices/system/cpu/cpu%d/", cpu)
			files[dir+"topology/thread_siblings_list"], files[dir+"cpu_capacity"], files[dir+"cpufreq/cpuinfo_max_freq"] = c.files(cpu)
			cpus = append(cpus, cpu)
		}
		got := system(t, files).topology(cpus)
		if text := fmt.Sprint(got.cores, got.slow, got.order[:8]); text != c.want {
			t.Errorf("%s: got %s, want %s", name, text, c.want)
		}
	}
}

// A Core Ultra 7 255H has 6 performance cores, 8 efficiency cores and 2 of low power.
func TestLowPowerCoresComeLast(t *testing.T) {
	s := system(t, map[string]string{"sys/devices/cpu_atom/cpus": "6-13", "sys/devices/cpu_lowpower/cpus": "14-15"})
	got := s.topology([]int{14, 15, 4, 5, 6, 7})
	if text := fmt.Sprint(got.slow, got.order); text != "4 [4 5 6 7 14 15]" {
		t.Errorf("got %s", text)
	}
}

func TestLoadCountsOnlyTheUsableCPUs(t *testing.T) {
	s := system(t, map[string]string{
		"proc/stat": "cpu 9 9 9 901 0 0 0 51 0 0\ncpu0 900 0 0 200 0 0 0 0 0 0\ncpu1 100 0 50 700 0 0 0 50 0 0\nintr 1\n",
	})
	if got := s.load([]int{1}, ""); got != (Load{CPUs: 1, Spare: 7, Stolen: 0.5}) {
		t.Errorf("one: got %+v", got)
	}
	if got := s.load([]int{0, 1}, ""); got != (Load{CPUs: 2, Spare: 9.01, Stolen: 0.51}) {
		t.Errorf("all: got %+v", got)
	}
}

func TestARunIsCrowdedOnlyIfOthersTookWhatItWanted(t *testing.T) {
	for name, c := range map[string]struct {
		cpus                int
		own, others, stolen float64 // in one second
		want                bool
	}{
		"alone":                           {2, 1.95, 0.02, 0, false},
		"beside a busy core":              {2, 1.3, 0.7, 0, true},
		"asleep beside a busy core":       {2, 0.02, 1, 0, false},
		"with cores to spare":             {128, 16, 40, 0, false},
		"on a large machine that is full": {128, 90, 38, 0, true},
		"robbed by the host":              {2, 0.7, 0, 0.3, true},
	} {
		before := Load{At: time.Unix(0, 0), CPUs: c.cpus}
		after := Load{At: time.Unix(1, 0), CPUs: c.cpus, Stolen: c.stolen}
		after.Spare = float64(c.cpus) - c.own - c.others - c.stolen
		u := study.Usage{User: c.own}
		Account(&u, before, after, c.own)
		if u.Crowded != c.want || math.Abs(u.Outside-c.others-c.stolen) > 1e-9 {
			t.Errorf("%s: got %+v", name, u)
		}
	}
}
