package machine

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A sysfs reads Linux's /proc and /sys below some root, so that tests can supply other machines.
type sysfs struct{ root string }

func (s sysfs) text(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.root, name)) // a missing file is a missing reading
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

// load reads the counters of the given CPUs and of the cgroup in dir.
func (s sysfs) load(cpus []int, dir string) Load {
	const (
		ticksPerSecond      = 100 // USER_HZ, fixed by the kernel's ABI
		idle, iowait, steal = 4, 5, 8
		irq, softirq        = 6, 7
	)
	// The kernel times idleness exactly, but only samples the rest, and rounds each figure down to a tick.
	// So the line for the whole machine is the more exact, where that is what was asked for.
	var whole, ours Load
	listed := 0
	for line := range strings.Lines(s.text("proc/stat")) {
		f := strings.Fields(line)
		if !strings.HasPrefix(line, "cpu") || len(f) <= steal {
			break
		}
		sum := &whole
		if cpu, err := strconv.Atoi(f[0][len("cpu"):]); err == nil {
			listed++
			if !slices.Contains(cpus, cpu) {
				continue
			}
			sum = &ours
			ours.CPUs++
		}
		// Interrupts are mostly a run's own doing, and not in its CPU time.
		sum.Spare += (number(f[idle]) + number(f[iowait]) + number(f[irq]) + number(f[softirq])) / ticksPerSecond
		sum.Stolen += number(f[steal]) / ticksPerSecond
	}
	if whole.Spare == 0 { // some sandboxes show the file, with nothing counted
		ours.CPUs = 0
	} else if ours.CPUs == listed {
		ours.Spare, ours.Stolen = whole.Spare, whole.Stolen
	}
	if dir != "" {
		stat := dir + "/cpu.stat"
		ours.Throttled = number(s.field(stat, "throttled_usec"))/1e6 + number(s.field(stat, "throttled_time"))/1e9
	}
	return ours
}
