package observe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/observe/emulator"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file finds what kept the cores of an emulated run idle, and its lines.

// A group is the accounts of one suspect: an origin of goroutines, or all the places that take one lock.
type group struct {
	kind     study.SuspectKind
	accounts []emulator.Account
	lost     float64
}

func (g *group) has(key uint32) bool {
	return slices.ContainsFunc(g.accounts, func(a emulator.Account) bool { return a.Key == key })
}

// worstSuspect returns what lost the most time on the critical path, of those
// with no key in tried. It finds none if that is too little to be worth a run.
func worstSuspect(
	l *emulator.Ledger, cores int, code Code, tried []uint32,
) (s study.Suspect, keys []uint32, found bool) {
	const leastLost = 0.08 // of the run
	worst := &group{lost: leastLost * l.Elapsed}
	for _, g := range groups(l, code) {
		isNew := g.kind == study.Outside || !slices.ContainsFunc(tried, g.has)
		if g.kind == study.Mutex || g.kind == study.Semaphore {
			g.lost *= 2 // much of a lock's loss is on the path of a goroutine that jumps its queue
		}
		if isNew && g.lost > worst.lost && !g.isHarness(l, code) && !g.isNearlyEven(cores) {
			worst = g
		}
	}
	if worst.accounts == nil {
		return s, nil, false
	}
	s = study.Suspect{Kind: worst.kind, Elapsed: perOp(l, l.Elapsed), Work: perOp(l, l.Work())}
	for _, a := range worst.accounts {
		keys = append(keys, a.Key)
		if worst.kind == study.Outside {
			a.Path = a.PathWaiting
		}
		s.Path += perOp(l, a.Path)
		s.Active += perOp(l, a.Active)
		s.Occupied += perOp(l, a.Occupied)
		s.Beside += perOp(l, a.Beside)
		s.Sends += float64(a.Sends) / float64(l.Ops)
		s.Most, s.Capacity = max(s.Most, a.Most), max(s.Capacity, a.Capacity)
	}
	s.Where, s.Inside = worst.places(l, code), worst.spots(l, code)
	return s, keys, true
}

func groups(l *emulator.Ledger, code Code) []*group {
	var origins, locks []*group
	for _, a := range l.Accounts {
		if !a.Locks {
			origins = append(origins,
				&group{study.Goroutines, []emulator.Account{a}, a.Lost},
				&group{study.Outside, []emulator.Account{a}, a.LostWaiting})
			continue
		}
		// Two places take the same lock if they last took one address, or are one line reached in two ways.
		at, _ := code.blame(stackOf(a.Frames))
		sameLock := func(b emulator.Account) bool {
			other, _ := code.blame(stackOf(b.Frames))
			return a.Address == b.Address || at.file != "" && at == other
		}
		joined := &group{study.Mutex, []emulator.Account{a}, a.Lost}
		if a.Capacity > 0 {
			joined.kind = study.Semaphore
		}
		var others []*group
		for _, g := range locks {
			if slices.ContainsFunc(g.accounts, sameLock) {
				joined.accounts, joined.lost = append(joined.accounts, g.accounts...), joined.lost+g.lost
			} else {
				others = append(others, g)
			}
		}
		locks = append(others, joined)
	}
	return append(origins, locks...)
}

// stackOf leaves out the emulator's own calls, and those by which it preempts.
func stackOf(frames []emulator.Frame) (stack []frame) {
	for _, f := range frames {
		ours := strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "runtime.mallocgc")
		if f.File != "" && !ours {
			stack = append(stack, frame{strings.Replace(f.Function, ").real", ").", 1), f.File, f.Line})
		}
	}
	return stack
}

// atHook reports whether a sample was taken on entering one of the emulator's functions.
// A goroutine that has been asked to stop does so at the next call, so these get more than their share.
func atHook(s emulator.Sample) bool {
	if len(s.Frames) == 0 {
		return false
	}
	f := s.Frames[0]
	hooked := slices.Contains([]string{"runtime", "sync", "sync/atomic"}, packageOf(f.Function))
	return hooked && strings.HasPrefix(path.Base(f.File), "emulator")
}

// covers reports whether a sample was taken inside the suspect.
func (g *group) covers(s emulator.Sample) bool {
	switch g.kind {
	case study.Goroutines:
		return g.has(s.Origin) && !s.Asleep
	case study.Outside:
		return g.has(s.Origin) && s.Asleep
	}
	return g.has(s.Lock)
}

// isNearlyEven reports whether the goroutines fill the cores, and end too close together
// for the emulator to tell that from its own ticks and a noisy host.
func (g *group) isNearlyEven(cores int) bool {
	const twoTicks = 300e3
	a := g.accounts[0]
	if g.kind != study.Goroutines || a.Most < cores {
		return false
	}
	even := a.Occupied / float64(a.Most)
	return a.Active-even < min(even, twoTicks*float64(a.Spells))
}

// isHarness reports whether the goroutines are idle by the harness's doing: they are
// those of RunParallel, which shares out evenly what there is, or the one that starts them.
func (g *group) isHarness(l *emulator.Ledger, code Code) bool {
	if g.kind != study.Goroutines {
		return false
	}
	if creation := stackOf(g.accounts[0].Frames); len(creation) > 0 {
		return creation[0].function == "testing.(*B).RunParallel"
	}
	samples, ofHarness := 0, 0
	for _, s := range l.Samples {
		if !g.covers(s) {
			continue
		}
		samples++
		if _, harness := code.blame(stackOf(s.Frames)); harness {
			ofHarness++
		}
	}
	return 2*ofHarness >= samples
}

// places returns where the lock is taken, or the goroutines are started, the costliest first.
func (g *group) places(l *emulator.Ledger, code Code) []study.Location {
	cost := map[frame]float64{}
	for _, a := range g.accounts {
		at, _ := code.blame(stackOf(a.Frames))
		if !a.Locks {
			at = g.startingLine(l, code, stackOf(a.Frames))
		}
		if at.file != "" {
			cost[at] += a.Path + a.PathWaiting + a.Occupied
		}
	}
	var where []study.Location
	for _, at := range largest(cost) {
		where = append(where, code.locate(at))
	}
	return where
}

// startingLine looks past helpers that start goroutines for their callers. It
// returns the outermost of the user's lines whose function has a closure that the goroutines run.
func (g *group) startingLine(l *emulator.Ledger, code Code, creation []frame) frame {
	running := map[string]bool{}
	for _, s := range l.Samples {
		if g.has(s.Origin) {
			for _, f := range s.Frames {
				running[f.Function] = true
			}
		}
	}
	for _, f := range slices.Backward(creation) {
		for function := range running {
			closure, inside := strings.CutPrefix(function, f.function+".")
			if inside && code.owns(f.function) && !strings.Contains(closure, ".") {
				return f
			}
		}
	}
	at, _ := code.blame(creation)
	return at
}

// spots divides the time inside the suspect among the user's lines. A line that
// is also found outside it is that of a shared helper, and its caller is charged.
func (g *group) spots(l *emulator.Ledger, code Code) []study.Spot {
	shared := map[string]bool{} // the innermost functions, of which not every line need have been sampled
	sharedLines := map[frame]bool{}
	for _, s := range l.Samples {
		if stack := stackOf(s.Frames); !g.covers(s) && len(stack) > 0 {
			for _, f := range stack {
				sharedLines[f] = true
			}
			shared[stack[0].function] = true
		}
	}
	type detail struct {
		calls  map[string]float64
		asleep float64
		from   frame
	}
	spent, details, total := map[frame]float64{}, map[frame]*detail{}, 0.0
	for _, s := range l.Samples {
		if !g.covers(s) || atHook(s) {
			continue
		}
		time := s.Time
		if g.kind == study.Goroutines {
			time *= s.Idle // what they do while the other cores are busy is no loss
		}
		total += time
		stack := stackOf(s.Frames)
		own := slices.DeleteFunc(slices.Clone(stack), func(f frame) bool {
			return !code.owns(f.function) || sharedLines[f] || f == stack[0] && shared[f.function]
		})
		at, _ := code.blame(stack)
		from := at
		if len(own) > 0 {
			at, from = own[0], own[len(own)-1]
		}
		if at.file == "" {
			continue
		}
		if details[at] == nil {
			details[at] = &detail{calls: map[string]float64{}, from: from}
		}
		spent[at] += time
		if i := slices.Index(stack, at); i > 0 {
			details[at].calls[stack[i-1].function] += time
		}
		if s.Asleep {
			details[at].asleep += time
		}
	}
	var spots []study.Spot
	for _, at := range largest(spent) {
		d := details[at]
		spot := study.Spot{Location: code.locate(at), Share: spent[at] / total, Asleep: d.asleep > spent[at]/2}
		for function, time := range d.calls {
			if time > spent[at]/2 {
				spot.Calls = shortName(function)
			}
		}
		if d.from != at {
			spot.From = code.locate(d.from)
		}
		spots = append(spots, spot)
	}
	return spots
}

// largest returns the three lines with the most time. One with under a fifth of the first's is left out.
func largest(time map[frame]float64) []frame {
	lines := slices.SortedFunc(maps.Keys(time), func(a, b frame) int {
		return cmp.Or(cmp.Compare(time[b], time[a]), cmp.Compare(a.file, b.file), a.line-b.line)
	})
	for i, f := range lines {
		if i == 3 || time[f] <= time[lines[0]]/5 {
			return lines[:i]
		}
	}
	return lines
}
