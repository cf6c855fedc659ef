package wording

import (
	"fmt"
	"math"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Each method here words one of package explain's causes.

func (a *account) throttled(d explain.Throttled) {
	a.because("the cgroup's quota of %.3g CPUs throttles it.", d.Quota)
	a.show("The kernel held the cgroup back for %s in %s of running.",
		quantity.Duration(d.HeldBack), quantity.Duration(d.Elapsed))
	a.Advice = "Raise the container's CPU limit, or keep the concurrency at the quota to avoid the stalls."
}

func (a *account) coresBusy(d explain.CoresBusy) {
	cores := fmt.Sprintf("%g cores", d.Cores)
	if d.Cores <= 1 {
		cores = "one core"
	}
	a.Advice = fmt.Sprintf("Nothing is wrong with the concurrency on up to %s, which says little about more.", cores)
	if a.forecast {
		a.Advice = fmt.Sprintf("No limit of its own shows on up to %s. For more, see the forecast.", cores)
	}
	switch d.State {
	case explain.AllBusy:
		a.because("all %g cores are busy.", d.Cores)
	case explain.OnlyCore:
		a.because("the only core is busy.")
	case explain.WaitingForSlow:
		a.because("the last workers run on slow cores.")
		a.Advice = "Equal shares end later there, which is no fault of the code. " +
			"Many small pieces would let the fast cores take more."
	case explain.MoreToGive:
		a.Summary = fmt.Sprintf("Nothing stops it yet: it keeps all %g of the cores that it was given busy.", d.Cores)
		a.Advice = "Extend the range to find the limit."
	case explain.LessWork:
		a.Summary = "Nothing stops it yet: the cores are all busy, and it gains by doing less work."
		a.Advice = "Extend the range to find the limit."
	}
	if d.Slow > 0 {
		a.show("The machine has %d fast cores and %d slow ones, so beyond %[1]d each adds less.", d.Fast, d.Slow)
	}
	if d.Physical > 0 {
		a.show("The %d CPUs are threads of %d physical cores, so beyond %[2]d each adds little.", d.Threads, d.Physical)
	}
	if c := d.Collector; c != nil {
		a.show("The collector scales too, but takes %s of the CPU: with GOGC=%s it runs %s faster.",
			quantity.Percent(c.Share), c.GOGC, quantity.Times(c.Gain))
	}
}

func (a *account) unchanged(d explain.Unchanged) {
	if d.OneGoroutine {
		a.Summary = "One goroutine does all the work, so " + a.step.Axis + " cannot divide it."
		a.Advice = "To see how the code behaves when it is called concurrently, use b.RunParallel."
		return
	}
	a.Summary = a.step.Axis + " changes nothing: the time and the busy cores are the same throughout."
	a.show("It keeps %.2f cores busy at every value.", a.step.ToBusy)
	if d.Threads > 0 {
		a.show("It has %s at every value, in all its processes together.", english.Plural(d.Threads, "thread"))
	}
	a.Advice = "Check that the setting reaches the program, that the program works in parallel, " +
		"and that the input is large enough to be divided."
}

func (a *account) contention(d explain.Contention) {
	a.because("goroutines contend for a lock.")
	if d.Spinning > 0 {
		a.show("%s of the CPU goes to spinning for a mutex or handing it over.", quantity.Percent(d.Spinning))
	}
	if d.Waiters > 0 {
		a.show("On average %.1f goroutines are waiting for one.", d.Waiters)
	}
	if d.HolderAlone > 0 {
		a.show("Its holder runs alone %s of the time.", quantity.Percent(d.HolderAlone))
	}
	a.Advice = "Hold the lock for less time, split it into shards, or give each worker its own state and merge at the end."
}

func (a *account) waits(d explain.Waits) {
	a.because("it waits for something other than the CPU.")
	a.Advice = "More cores will not help. Raise the capacity of what it waits for, " +
		"or wait less often by batching or caching."
	if d.Overlapping {
		a.Summary = "Nothing stops it yet: it mostly waits, and the waits overlap."
		a.Advice = "Extend the range: the cores have room for more."
	}
	if d.Idle > 0 {
		a.show("No goroutine has work to do for %s of the time.", quantity.Percent(d.Idle))
	}
	if d.TracedCapacity > 0.5 {
		a.show("That implies a capacity of about %.0f at a time.", d.TracedCapacity)
	}
	if d.PlateauCapacity > 0.5 {
		a.show("The plateau implies a capacity of about %.0f at a time.", d.PlateauCapacity)
	}
	a.systemSigns(d.System)
}

func (a *account) collecting(d explain.Collecting) {
	a.because("of the garbage collector.")
	a.show("The collector takes %s of the CPU.", quantity.Percent(d.Share))
	a.Advice = "Allocate less at these lines, by reusing buffers or with a sync.Pool."
	if d.Confirmed {
		a.show("With GOGC=%s it runs %s faster.", d.GOGC, quantity.Times(d.Gain))
		a.Advice += fmt.Sprintf(" Or set GOGC=%s, if there is memory to spare.", d.GOGC)
	} else {
		a.show("It accounts for most of the growth in CPU time. %s", noSureRemedy(d))
	}
}

func noSureRemedy(d explain.Collecting) string {
	return fmt.Sprintf("GOGC=%s is no sure remedy: with it the speed changes %s.", d.GOGC, quantity.Ratio(d.Gain))
}

func (a *account) smallTasks(d explain.SmallTasks) {
	a.because("the tasks are too small: handing them over costs more than doing them.")
	a.show("Channel and scheduler code take %s of the CPU.", quantity.Percent(d.Share))
	if !math.IsNaN(d.MeanRun) {
		a.show("In the trace, a goroutine runs for %s on average before it blocks or ends.", quantity.Duration(d.MeanRun))
	}
	a.Advice = "Hand over batches instead of single items, or give each worker a range of its own."
}

func (a *account) runsAlone(d explain.RunsAlone) {
	share := quantity.Percent(d.Share)
	switch d.Role {
	case study.Parent:
		a.because("much of the work is serial.")
		a.show("The parent goroutine runs alone %s of the time.", share)
		a.Advice = "Move the serial part into the workers, or overlap it with them."
	case study.Straggler:
		a.because("the work is shared unevenly.")
		a.show("One worker runs alone %s of the time, after the rest have finished. It was started at the line shown.", share)
		a.Advice = "Cut the work into more and smaller pieces, and let workers take the next when they are free, " +
			"largest first."
	case study.Producer:
		a.because("the workers wait for one producer.")
		a.show("The sender runs alone %s of the time, while workers wait to receive.", share)
		a.Advice = "Move the producer's work into the workers, or run several producers."
	case study.Consumer:
		a.because("one goroutine consumes what all the others make.")
		a.show("The receiver runs alone %s of the time, while others wait to send.", share)
		a.Advice = "Move the consumer's work into the senders, or run several consumers."
	}
}

const dearerLines = "Nothing waits, but these lines take more CPU time for the same work. " +
	"A profile can blame the line just above or below the true one."

func (a *account) sharedLine() {
	a.because("the cores fight over a cache line.")
	a.show(dearerLines)
	a.show("That is either one variable that they all write, such as an atomic counter or an RWMutex's reader count, " +
		"or false sharing of neighbouring variables. The two look alike.")
	a.Advice = "Give each worker its own copy, padded to 128 bytes, and combine them at the end. " +
		"For a read lock, shard the data or publish immutable snapshots."
}

func (a *account) memoryBound(d explain.MemoryBound) {
	a.because("memory cannot feed the cores fast enough.")
	a.show(dearerLines)
	a.show("It holds %s, more than the caches. These figures cannot rule out a shared cache line, "+
		"if the lines write to neighbouring addresses.", quantity.Bytes(float64(d.PeakRSS)))
	a.Advice = "Move fewer bytes: use smaller types, fuse passes over the data, or work in blocks that fit the cache."
}
