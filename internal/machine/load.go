package machine

import (
	"context"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Load is a reading of counters that only grow. Only differences mean anything. Times are seconds.
type Load struct {
	At        time.Time
	CPUs      int     // that it covers; zero if the platform has no such counters
	Spare     float64 // CPU time that no process took
	Stolen    float64 // CPU time that the hypervisor took
	Throttled float64 // for which the quota has held the cgroup back
}

// tick is the unit of the kernel's counters, in seconds, and so the most that a difference is out by.
const tick = 0.01

// Account adds to u what others did between two readings. own is the CPU time of
// everything of ours in between: the run that u describes, and whatever started it.
func Account(u *study.Usage, before, after Load, own float64) {
	u.Throttled = after.Throttled - before.Throttled
	if after.CPUs == 0 {
		return
	}
	capacity := after.At.Sub(before.At).Seconds() * float64(after.CPUs)
	u.Outside = capacity - (after.Spare - before.Spare) - own
	// The wait of a sleeping CPU to be woken counts as both idle and stolen, and took nothing from the run.
	u.Stolen = max(0, min(after.Stolen-before.Stolen, u.Outside))

	// Neighbours matter only where they take a tenth of the machine, and leave it little to spare.
	others := u.Outside - u.Stolen
	squeezed := others > 1.2*tick+0.1*capacity && own+u.Outside > 0.8*capacity
	robbed := u.Stolen > 2*tick+0.2*own
	u.Crowded = u.CPU() >= tick && (squeezed || robbed) // a shorter run cannot be told about
}

// OthersBusy watches the machine for a tenth of a second, and reports whether
// other processes take a sixth of it. The caller must have nothing running.
func OthersBusy(ctx context.Context) bool {
	const watch = 100 * time.Millisecond
	before := ReadLoad()
	select {
	case <-ctx.Done():
		return false
	case <-time.After(watch):
	}
	var u study.Usage
	Account(&u, before, ReadLoad(), 0)
	return u.Outside-u.Stolen > watch.Seconds()*float64(before.CPUs)/6
}
