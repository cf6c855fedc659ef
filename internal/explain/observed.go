package explain

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file explains a command's step by what a watcher saw of its threads.

// HeldUp says that some of a command's threads or processes keep cores idle.
type HeldUp struct {
	study.Holdup         // with at least one culprit
	Wall         float64 // of the observed run
	Time         float64 // that the run takes on the cores in question

	Forecast bool    // those cores are not the ones at hand
	Spinning float64 // the share of the cores that dearer work takes, if that is put down to a lock
	Waits    Waits   // what the curve says of the capacity, if they are blocked
}

func (d HeldUp) Cause() result.Cause {
	switch d.Kind {
	case study.Turns:
		return Lock
	case study.Phase:
		return Serial
	case study.LongTask:
		return Imbalance
	case study.Stage:
		return Producer
	case study.Blocked:
		return Waiting
	}
	return Unknown
}

// where names the culprits.
func (d HeldUp) where() (where []study.Location) {
	for _, c := range d.Culprits {
		at := study.Location{Process: cmp.Or(c.Command, c.Program), Thread: c.Thread}
		if !slices.Contains(where, at) {
			where = append(where, at)
		}
	}
	return where
}

// heldUp returns the holdups of a run. It leaves out any that a later release wrote, or a damaged file.
func heldUp(o *study.Observation) (all []HeldUp) {
	for _, h := range o.Holdups {
		d := HeldUp{Holdup: h, Wall: o.Wall, Time: timeOn(o, o.Cores, 1)}
		if d.Cause() != Unknown && len(h.Culprits) > 0 && d.Time > 0 && d.Wall > 0 && h.Lost > 0 {
			all = append(all, d)
		}
	}
	return all
}

// timeOn returns how long a run would take on so many cores, with its CPU times multiplied by pace.
func timeOn(o *study.Observation, cores int, pace float64) float64 {
	seconds := o.Idle
	for i, work := range o.Work {
		seconds += pace * work / float64(max(1, min(i+1, cores)))
	}
	return seconds
}

// observedLosses divides the idle and the wasted time. The observed run's shares are scaled to fit what the timed runs lost.
func (s *signals) observedLosses(idle, waste float64) (losses []result.Loss) {
	o := s.after.Threads
	for _, d := range heldUp(o) {
		if !s.step.Axis.Counts && o.Census.Working < 2 && d.Kind != study.Blocked {
			continue // one thread is no fault of a size's
		}
		// A server that awaits its next request looks the same as one that awaits a timer or a back end.
		briefInServer := s.to.Load != nil && d.Kind == study.Blocked && d.Seconds < d.Time/2
		if briefInServer && (d.Wait == study.ForEvents || d.Wait == study.ForSocket) {
			continue
		}
		capacity := float64(o.Cores) * d.Time
		const mostStretch = 2 // beyond which the watcher has missed something
		share := d.Lost / capacity * min(mostStretch, idle/max(d.Lost/capacity, 1-o.CPU()/capacity))
		if o.Gaps.Unseen > 0.5 && share < 2*matters {
			continue // of processes that were mostly missed, only a large part can be told from chance
		}
		// Threads spin for a lock and hand it over in the kernel before they are seen to wait.
		const seenWaiting = 0.02
		if d.Kind == study.Turns && d.Lost/capacity >= seenWaiting {
			d.Spinning, share = waste, share+waste
		}
		if d.Kind == study.Blocked && !briefInServer && !(s.growth > costlier && s.busy > 0.5) { // or the CPU may set the plateau
			d.Waits = s.waits()
		}
		if d.Kind == study.LongTask && s.slowCores() > 0 && d.Culprits[0].Thread != "" {
			losses = append(losses, result.Loss{Diagnosis: s.coresIn(WaitingForSlow), Share: share})
			continue
		}
		losses = append(losses, result.Loss{Diagnosis: d, Where: d.where(), Share: share})
	}
	return losses
}

// survivesCrowding reports whether the largest loss is one that outside load cannot
// fake. A watcher sees a thread that has lost its core as able to run, and not as waiting.
func survivesCrowding(losses []result.Loss) bool {
	if len(losses) == 0 {
		return false
	}
	d, observed := losses[0].Diagnosis.(HeldUp)
	return observed && (d.Kind == study.Blocked || d.Kind == study.Turns) && d.Seconds >= d.Time/2
}

// sameThreads reports whether a command has as many threads at each value at
// which they were counted, and whether they were counted at all.
func (s *signals) sameThreads() (same, counted bool) {
	own := s.after.Census
	if own == nil {
		return false, false
	}
	if o := s.after.Threads; own.Goroutines && o != nil {
		throughout := func(d HeldUp) bool { return d.Kind == study.Phase && d.Seconds >= full*d.Time }
		return slices.ContainsFunc(heldUp(o), throughout), true
	}
	if own.Starved {
		return false, true
	}
	// A limit on threads is not meant to change their number. It has no effect only if there is just one.
	if study.LimitsThreads(s.step.Axis.Name) {
		return own.Working <= 1, true
	}
	same, others := true, 0
	for _, i := range s.step.Line {
		if p := s.rec.Evidence.At(s.rec.Points[i].Setting); i != s.step.To && p != nil && p.Census != nil {
			wobble := own.Most / 10 // a runtime starts some of its own threads only when it needs them
			apart := max(p.Census.Most-own.Most, own.Most-p.Census.Most)
			same = same && p.Census.Working == own.Working && apart <= wobble
			others++
		}
	}
	return same && others > 0, true
}

// Timelines returns those of the runs that a record's findings come from.
func Timelines(rec *study.Record) (all []result.Timeline) {
	if rec.Evidence == nil {
		return nil
	}
	add := func(s study.Setting, o *study.Observation, forForecast bool) {
		if o != nil && !o.Gaps.Blind && o.Wall > 0 {
			all = append(all, result.Timeline{Setting: s, Seconds: o.Wall, Timeline: o.Timeline, ForForecast: forForecast})
		}
	}
	for _, p := range rec.Evidence.Profiles {
		add(p.Setting, p.Threads, false)
	}
	if w := rec.Evidence.Wide; w != nil {
		add(w.Setting, w.Observation, true)
	}
	return all
}
