package machine

import "golang.org/x/sys/windows"

// CPUTime returns the seconds that this process has spent in user and in kernel mode.
func CPUTime() (user, system float64) {
	var created, exited, k, u windows.Filetime
	windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &k, &u) // cannot fail for this process
	seconds := func(t windows.Filetime) float64 {
		return float64(uint64(t.HighDateTime)<<32|uint64(t.LowDateTime)) / 1e7
	}
	return seconds(u), seconds(k)
}
