package explain

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The rules here read profiles and the trace.

// messaging is the work of passing things between goroutines.
var messaging = []study.Activity{study.Channel, study.Scheduler, study.Wake}

// lock looks for waiters and for spinning, since a mutex that is held briefly shows only the second.
func lock(s *scene) *result.Limit {
	cpu, trace := s.after.CPU, s.after.Trace
	spinning := cpu.Share(study.Lock)
	waiters := 0.0
	if block := s.after.Block; block != nil {
		waiters = block.Seconds(study.Lock) / block.Wall
	}
	// Waiters pile up behind a holder that is merely preempted. They matter only if a core is idle meanwhile.
	starved := waiters >= 0.25 && s.busy < 0.9*s.room
	held := trace.Alone(study.Holder) >= 0.3 && !(s.busy >= 0.9*s.room)
	if spinning < 0.1 && !starved && !held || cpu.Share(study.Channel) > max(0.25, 2*spinning) {
		return nil
	}
	l := &result.Limit{
		Cause:   result.Lock,
		Summary: "It stops scaling because goroutines contend for a lock.",
		Advice:  "Hold the lock for less time, split it into shards, or give each worker its own state and merge at the end.",
		Where:   hottest(cpu.Of(study.Lock)),
	}
	if spinning >= 0.03 {
		l.Evidence = append(l.Evidence, fmt.Sprintf("%s of the CPU goes to spinning for a mutex or handing it over.", quantity.Percent(spinning)))
	}
	if waiters >= 0.05 {
		l.Evidence = append(l.Evidence, fmt.Sprintf("On average %.1f goroutines are waiting for one.", waiters))
	}
	if waits := hottest(s.after.Block.Of(study.Lock)); spinning < 0.1 && len(waits) > 0 {
		l.Where = waits
	}
	if held {
		l.Evidence = append(l.Evidence, fmt.Sprintf("Its holder runs alone %s of the time.", quantity.Percent(trace.Alone(study.Holder))))
	}
	if len(l.Where) == 0 {
		l.Where = soloLines(trace, study.Holder)
	}
	// The mutex profile names where the lock is released, which is the end of what it guards.
	if ends := hottest(s.after.Mutex.Of()); len(ends) > 0 && len(l.Where) < 3 && !slices.Contains(l.Where, ends[0]) {
		l.Where = append(l.Where, ends[0])
	}
	return l
}

func waiting(s *scene) *result.Limit {
	t := s.after.Trace
	if t == nil {
		return idle(s)
	}
	outside := []study.Activity{study.Sleep, study.Network, study.Syscall}
	if !(s.busy < 0.6*min(s.room, 1.5)) || t.Idle < 0.4*t.Wall {
		return nil
	}
	l := s.waitingLimit()
	l.Evidence = slices.Insert(l.Evidence, 0, fmt.Sprintf("No goroutine has work to do for %s of the time.", quantity.Percent(t.Idle/t.Wall)))
	// What sleeps or does I/O sets the pace. The rest queue behind it, as at a semaphore.
	l.Where = hottest(t.Waits.Of(outside...))
	if queue := hottest(t.Waits.Of(study.Send, study.Receive, study.Select, study.Cond)); len(queue) > 0 && len(l.Where) < 3 {
		l.Where = append(l.Where, queue[0])
	}
	return l
}

// WantsGCTrial reports whether the collector takes enough of a profile to be worth a run with a higher GOGC.
func WantsGCTrial(p *study.Profile) bool { return p != nil && p.CPU.Share(study.Collect) >= 0.1 }

// gcGain returns the speedup from a higher GOGC, if every pair of runs showed one.
func (s *scene) gcGain() float64 {
	if e := s.study.Evidence; e != nil && e.GC != nil && len(e.GC.Gains) > 0 && slices.Min(e.GC.Gains) > 1.03 {
		return stats.Median(e.GC.Gains)
	}
	return 0
}

// collectorHurts reports whether the collector costs much and the step fell short of its ideal.
func (s *scene) collectorHurts() bool {
	ideal := s.room / max(1, min(busy(s.from), s.room))
	return WantsGCTrial(&s.after) && s.gcGain() >= 1.15 && s.speedup < 0.9*ideal
}

// collectorGrows reports whether the collector's own cost is what the step added.
// A larger heap can lose in cache misses what it saves in cycles, so a higher GOGC may hide that.
func (s *scene) collectorGrows() bool {
	share := s.after.CPU.Share(study.Collect)
	return s.before.CPU != nil && share >= 0.4 && s.growth >= 1.5 && s.growth*share-s.before.CPU.Share(study.Collect) >= 0.6*(s.growth-1)
}

func collector(s *scene) *result.Limit {
	trial, confirmed := s.study.Evidence.GC, s.gcGain() >= 1.15
	if trial == nil || len(trial.Gains) == 0 || !confirmed && !s.collectorGrows() {
		return nil
	}
	l := &result.Limit{
		Cause:    result.GC,
		Summary:  "It stops scaling because of the garbage collector.",
		Where:    hottest(s.after.CPU.Of(study.Allocate, study.Collect)),
		Evidence: []string{fmt.Sprintf("The collector takes %s of the CPU.", quantity.Percent(s.after.CPU.Share(study.Collect)))},
		Advice:   "Allocate less at these lines, by reusing buffers or with a sync.Pool.",
	}
	if confirmed {
		l.Evidence = append(l.Evidence, fmt.Sprintf("With GOGC=%s it runs %s faster.", trial.GOGC, quantity.Times(s.gcGain())))
		l.Advice += fmt.Sprintf(" Or set GOGC=%s, if there is memory to spare.", trial.GOGC)
	} else {
		l.Evidence = append(l.Evidence, "It accounts for most of the growth in CPU time. "+noGain(trial))
	}
	return l
}

func noGain(trial *study.GCTrial) string {
	return fmt.Sprintf("GOGC=%s is no sure remedy: with it the speed changes %s.", trial.GOGC, quantity.Ratio(stats.Median(trial.Gains)))
}

func handoff(s *scene) *result.Limit {
	cpu := s.after.CPU
	share := cpu.Share(messaging...)
	// An idle thread also spins in the scheduler, so the share must be real at the smaller setting too.
	if share < 0.45 || s.before.CPU != nil && s.before.CPU.Share(messaging...) < 0.2 {
		return nil
	}
	l := &result.Limit{
		Cause:    result.Handoff,
		Summary:  "It stops scaling because the tasks are too small: handing them over costs more than doing them.",
		Where:    hottest(cpu.Of(messaging...)),
		Evidence: []string{fmt.Sprintf("Channel and scheduler code take %s of the CPU.", quantity.Percent(share))},
		Advice:   "Hand over batches instead of single items, or give each worker a range of its own.",
	}
	if t := s.after.Trace; t != nil && t.Wakes > 0 {
		l.Evidence = append(l.Evidence, fmt.Sprintf("In the trace, a goroutine runs for %s on average before it blocks or ends.",
			quantity.Duration(t.Active/float64(t.Wakes))))
	}
	return l
}

// soloCauses says what it means when one goroutine runs alone in each role.
var soloCauses = []struct {
	role                      study.Role
	cause                     result.Cause
	summary, evidence, advice string
}{
	{study.Parent, result.Serial, "much of the work is serial.",
		"The parent goroutine runs alone %s of the time.",
		"Move the serial part into the workers, or overlap it with them."},
	{study.Straggler, result.Imbalance, "the work is shared unevenly.",
		"One worker runs alone %s of the time, after the rest have finished. It was started at the line shown.",
		"Cut the work into more and smaller pieces, and let workers take the next when they are free, largest first."},
	{study.Producer, result.Producer, "the workers wait for one producer.",
		"The sender runs alone %s of the time, while workers wait to receive.",
		"Move the producer's work into the workers, or run several producers."},
	{study.Consumer, result.Serial, "one goroutine consumes what all the others make.",
		"The receiver runs alone %s of the time, while others wait to send.",
		"Move the consumer's work into the senders, or run several consumers."},
}

func alone(s *scene) *result.Limit {
	t := s.after.Trace
	// Work that is merely badly shared does not make more threads slower.
	if t == nil || t.Wakes == 0 || !(s.busy < 0.92*s.room) || s.speedup < 0.7 && s.growth > 2 {
		return nil
	}
	top, sum := soloCauses[0], 0.0
	for _, c := range soloCauses {
		if sum += t.Alone(c.role); t.Alone(c.role) > t.Alone(top.role) {
			top = c
		}
	}
	if share := t.Alone(top.role); share < 0.25 || share < 0.6*sum {
		return nil
	}
	l := &result.Limit{
		Cause: top.cause, Summary: "It stops scaling because " + top.summary, Advice: top.advice,
		Where:    soloLines(t, top.role),
		Evidence: []string{fmt.Sprintf(top.evidence, quantity.Percent(t.Alone(top.role)))},
	}
	// The trace shows where a stretch alone ends. If it is the parent's, the CPU profile shows what fills it.
	parent := &study.Spent{Sites: s.after.CPU.Parent}
	if own := hottest(parent.Sites); len(own) > 0 && parent.Seconds() >= 0.5*t.Alone(top.role)*s.after.CPU.Wall {
		switch {
		case top.role == study.Parent:
			l.Where = own
		case top.role != study.Straggler && !slices.Contains(l.Where, own[0]):
			l.Where = append(l.Where, own[0])
		}
	}
	return l
}

func soloLines(t *study.Trace, role study.Role) []study.Location {
	if t == nil {
		return nil
	}
	var sites []study.Site
	for _, solo := range t.Solos {
		if solo.Role == role {
			sites = append(sites, study.Site{Location: solo.Location, Seconds: solo.Seconds})
		}
	}
	return hottest(sites)
}

// sharing explains the same instructions taking longer with no waiting: a
// cache line that moves between cores, or memory that cannot keep up.
func sharing(s *scene) *result.Limit {
	before, after := s.before.CPU, s.after.CPU
	if before == nil || !(s.growth >= costlier && s.busy >= 0.7*s.room) {
		return nil
	}
	// Charge the timed runs' growth to lines by their shares of each profile.
	own := []study.Activity{study.Compute, study.Atomic, study.Copy}
	grown := &study.Spent{}
	for _, site := range after.Of(own...) {
		site.Seconds *= s.growth / after.Seconds()
		for _, old := range before.Of(site.Activity) {
			if old.Location == site.Location {
				site.Seconds -= old.Seconds / before.Seconds()
			}
		}
		if site.Seconds > 0 {
			grown.Sites = append(grown.Sites, site)
		}
	}
	if s.growth*after.Share(own...)-before.Share(own...) < 0.6*(s.growth-1) {
		return nil
	}
	l := &result.Limit{
		Where: hottest(grown.Sites),
		Evidence: []string{"Nothing waits, but these lines take more CPU time for the same work. " +
			"A profile can blame the line just above or below the true one."},
	}
	// Saturated memory can stop throughput from growing, but hardly makes it fall.
	falls := s.speedup < 0.85
	atomic := grown.Share(study.Atomic) >= 0.3
	large := s.to.PeakRSS > max(32<<20, s.study.Machine.L3)
	switch {
	case atomic || falls && grown.Share(study.Copy) < 0.5 || !large && s.speedup < 1 && s.growth > 1.9:
		l.Cause, l.Summary = result.CacheLine, "It stops scaling because the cores fight over a cache line."
		l.Evidence = append(l.Evidence, "That is either one variable that they all write, such as an atomic counter or an "+
			"RWMutex's reader count, or false sharing of neighbouring variables. The two look alike.")
		l.Advice = "Give each worker its own copy, padded to 128 bytes, and combine them at the end. For a read lock, shard the data or publish immutable snapshots."
	case large && s.growth >= 1.5:
		l.Cause, l.Summary = result.Memory, "It stops scaling because memory cannot feed the cores fast enough."
		l.Evidence = append(l.Evidence, fmt.Sprintf("It holds %s, more than the caches. These figures cannot rule out a "+
			"shared cache line, if the lines write to neighbouring addresses.", quantity.Bytes(float64(s.to.PeakRSS))))
		l.Advice = "Move fewer bytes: use smaller types, fuse passes over the data, or work in blocks that fit the cache."
	default:
		return nil
	}
	return l
}
