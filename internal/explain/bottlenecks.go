package explain

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// worthFixing is the least gain for which something is called a bottleneck. Emulated runs differ by half as much.
const worthFixing = 1.15

// A Held lock, or a semaphore, lets only so many goroutines work at once.
type Held struct {
	Share   float64 // of one core's time that is spent inside
	Holders int     // that it admits, or that its shards did
	Channel bool
	Inside  *study.Spot // where most of that time goes, if anywhere
	Asleep  bool        // most of it is sleep or I/O
}

func (d Held) Cause() result.Cause {
	if d.Asleep && d.Channel && d.Holders > 1 {
		return Waiting // it stands for the capacity of what is waited for
	}
	return Lock
}

// OneGoroutine does a part of the work by itself.
type OneGoroutine struct {
	Stage bool // the others work meanwhile. Otherwise it is a phase, in which they wait
	Feeds bool // it is a stage that sends work on
}

func (d OneGoroutine) Cause() result.Cause {
	if d.Feeds {
		return Producer
	}
	return Serial
}

// FewTasks says that some goroutines do not fill the cores.
type FewTasks struct {
	Most   int  // that run at once
	Uneven bool // one outlasts the others
}

func (FewTasks) Cause() result.Cause { return Imbalance }

// Sleeps says that the work waits for sleep or I/O that more cores do not overlap.
type Sleeps struct{}

func (Sleeps) Cause() result.Cause { return Waiting }

// Pauses says that the collector stops every core.
type Pauses struct{}

func (Pauses) Cause() result.Cause { return GC }

// bottlenecks returns what limits the emulated machine, by what fixing each would gain.
func (m *model) bottlenecks(e *study.Evidence, l *result.Limit) []result.Bottleneck {
	found := m.provenSuspects()
	seconds := m.onOne() / m.speedup(m.Cores)
	if gain := seconds / (seconds - m.pauses); gain >= worthFixing {
		share := m.pauses / m.onOne()
		found = append(found, result.Bottleneck{
			Cause: GC, Diagnosis: Pauses{}, Share: share, Ceiling: 1 / share, Gain: gain, Where: allocations(e, l),
		})
	}
	// Gains that differ by less than the emulator's noise are a tie, which the lower ceiling wins.
	const alike = 1.05
	slices.SortStableFunc(found, func(a, b result.Bottleneck) int {
		if max(a.Gain, b.Gain) < alike*min(a.Gain, b.Gain) {
			return cmp.Compare(a.Ceiling, b.Ceiling)
		}
		return cmp.Compare(b.Gain, a.Gain)
	})
	if len(found) > 0 {
		found[0].GainAfter = 0
	}
	return found
}

func allocations(e *study.Evidence, l *result.Limit) []study.Location {
	if l == nil || e.At(l.Step.To) == nil {
		return nil
	}
	return hottest(e.At(l.Step.To).CPU.Of(study.Allocate, study.Collect))
}

// provenSuspects returns the suspects whose relief made some run faster.
func (m *model) provenSuspects() (found []result.Bottleneck) {
	base := m.speedup(m.Cores)
	upTo := func(n int) float64 { // with the first n relieved
		var relieved []int
		for i := range n {
			relieved = append(relieved, i)
		}
		return m.speedup(m.Cores, relieved...)
	}
	for i, s := range m.Suspects {
		b := m.describe(s)
		alone, after := m.speedup(m.Cores, i)/base, upTo(i+1)/upTo(i)
		if s.Kind == study.Outside {
			after = s.Elapsed / max(s.Elapsed-s.Path, s.Work/float64(m.Cores))
			alone = 1
			if upTo(i) < worthFixing*base { // nothing before it mattered
				alone = after
			}
		}
		proven := max(alone, after) >= worthFixing
		if second := m.speedup(m.Cores, 1); i == 0 && second > 0 {
			// Of two that are equally tight, the first shows only when the second has been relieved.
			// And if the second's relief leaves it nothing to gain, it was only a symptom of that.
			proven = upTo(2) >= worthFixing*second
		}
		if !proven || !(b.Share > 0) {
			continue
		}
		b.Gain = max(1, alone)
		if after >= worthFixing*b.Gain {
			b.GainAfter = after
		}
		found = append(found, b)
	}
	return found
}

// describe returns a suspect as a bottleneck, without its gain.
func (m *model) describe(s study.Suspect) result.Bottleneck {
	// One core's time, at the speed of the run in which the suspect showed.
	onCPU := min(1, m.one.Busy())
	whole := m.onOne() * (1 - onCPU + onCPU/m.atOnesPace(m.Cores, s.Work))
	b := result.Bottleneck{Share: s.Path / whole}
	width := s.Occupied / s.Active // goroutines inside at once, on average
	// The next operation's goroutine can start while the last one's is ending.
	single := s.Most <= 1 || s.Most == 2 && width < 1.02
	switch {
	case s.Kind == study.Outside:
		b.Diagnosis, b.Where = Sleeps{}, spotLines(s.Inside)
	case s.Kind != study.Goroutines:
		d := held(s, whole)
		b.Diagnosis, b.Where = d, s.Where
		b.Share = max(b.Share, d.Share/float64(d.Holders))
	case single:
		const overlapping = 0.2 // of what could overlap. A phase does so only while it starts the workers
		d := OneGoroutine{Stage: s.Beside >= overlapping*min(s.Occupied, s.Work-s.Occupied)}
		d.Feeds = d.Stage && s.Sends > 0.5
		b.Share = s.Occupied / whole
		b.Diagnosis, b.Where = d, spotLines(s.Inside)
	default:
		const even = 0.8 // of the goroutines are at work, on average
		b.Diagnosis = FewTasks{Most: s.Most, Uneven: width < even*float64(s.Most)}
		b.Where = s.Where
		if lines := spotLines(s.Inside); len(lines) > 0 && !slices.Contains(s.Where, lines[0]) {
			b.Where = append(slices.Clip(s.Where), lines[0])
		}
	}
	if len(b.Where) == 0 {
		b.Where = s.Where
	}
	b.Share = min(b.Share, 1)
	b.Cause, b.Ceiling = b.Diagnosis.Cause(), 1/b.Share
	return b
}

func held(s study.Suspect, whole float64) Held {
	d := Held{Holders: max(1, s.Most), Channel: s.Kind == study.Semaphore}
	d.Share = min(1, max(s.Occupied, s.Path)/whole)
	if d.Holders > 1 {
		d.Share = s.Occupied / whole // which passes 1 if it is waits that overlap even on one core
	}
	asleep := 0.0
	for _, spot := range s.Inside {
		if spot.Asleep {
			asleep += spot.Share
		}
	}
	d.Asleep = asleep > 0.5
	if len(s.Inside) > 0 {
		d.Inside = &s.Inside[0]
	}
	return d
}

// spotLines returns the lines of some spots, and then the one from which the first is reached.
func spotLines(spots []study.Spot) (where []study.Location) {
	for _, spot := range spots[:min(len(spots), mostLines-1)] {
		where = append(where, spot.Location)
	}
	if len(spots) > 0 && spots[0].From.File != "" && !slices.Contains(where, spots[0].From) {
		where = append(where, spots[0].From)
	}
	return where
}

// behindContention puts first what already makes the work dearer. What the emulator found matters only after it.
func (m *model) behindContention(f *result.Forecast, l *result.Limit) []result.Bottleneck {
	later := m.provenSuspects()
	measured := slices.DeleteFunc(measuredBottlenecks(l), func(b result.Bottleneck) bool {
		return !slices.Contains([]result.Cause{Lock, CacheLine, Memory, GC, Handoff}, b.Cause)
	})
	for i := range later {
		later[i].Gain, later[i].GainAfter = 0, max(later[i].Gain, later[i].GainAfter)
	}
	if len(measured) == 0 {
		return later
	}
	first, fixed := measured[0], m.speedup(m.Cores)
	sameLock := slices.IndexFunc(later, func(b result.Bottleneck) bool { return b.Cause == Lock })
	switch {
	case first.Cause == Handoff:
		return measured[:1] // batches would be another program, of which these runs say nothing
	case first.Cause == Lock && sameLock >= 0:
		first, fixed = later[sameLock], fixed*later[sameLock].GainAfter
		later = slices.Delete(later, sameLock, sameLock+1)
	}
	first.Gain, first.GainAfter = max(1, fixed/f.Speedup), 0
	return append([]result.Bottleneck{first}, later...)
}

// measuredBottlenecks returns what the measured step lost a noticeable share of the cores to.
func measuredBottlenecks(l *result.Limit) (found []result.Bottleneck) {
	if l == nil || l.Diagnosis.Cause() == Unknown {
		return nil
	}
	for _, loss := range l.Losses {
		waits, _ := loss.Diagnosis.(Waits)
		if held, observed := loss.Diagnosis.(HeldUp); observed {
			waits = held.Waits
		}
		if cause := loss.Diagnosis.Cause(); cause != Cores && !waits.Overlapping {
			found = append(found, result.Bottleneck{Cause: cause, Diagnosis: loss.Diagnosis, Share: loss.Share, Where: loss.Where})
		}
	}
	return found
}
