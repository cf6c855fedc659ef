package machine

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// quota returns the tightest CPU limit on this process's cgroup and its
// ancestors, and the folder that sets it. It is zero if there is none.
func (s sysfs) quota() (cpus float64, dir string) {
	for _, at := range s.cpuGroups() {
		limit, period, unified := strings.Cut(s.text(at+"/cpu.max"), " ")
		if !unified {
			limit, period = s.text(at+"/cpu.cfs_quota_us"), s.text(at+"/cpu.cfs_period_us")
		}
		q := number(limit) / number(period)
		if number(period) > 0 && q > 0 && (cpus == 0 || q < cpus) {
			cpus, dir = q, at
		}
	}
	return cpus, dir
}

// cpuGroups returns the folders of the cgroups that can limit this process's CPU time, wherever they are mounted.
func (s sysfs) cpuGroups() []string {
	proc, err := procfs.NewFS(filepath.Join(s.root, "proc"))
	if err != nil {
		return nil
	}
	self, err := proc.Self()
	if err != nil {
		return nil
	}
	groups, _ := self.Cgroups() // what cannot be read sets no limit
	mounts, _ := self.MountInfo()
	var dirs []string
	for _, m := range mounts {
		_, hasCPU := m.SuperOptions["cpu"]
		for _, g := range groups {
			v1 := m.FSType == "cgroup" && hasCPU && slices.Contains(g.Controllers, "cpu")
			v2 := m.FSType == "cgroup2" && g.HierarchyID == 0
			if !v1 && !v2 {
				continue
			}
			// In a container the group's own folder, or an ancestor's, may be all that is mounted.
			below := path.Clean("/" + strings.TrimPrefix(g.Path, m.Root))
			for ; below != "/"; below = path.Dir(below) {
				dirs = append(dirs, path.Join(m.MountPoint, below))
			}
			dirs = append(dirs, m.MountPoint)
		}
	}
	return dirs
}
