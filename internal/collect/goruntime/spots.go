package goruntime

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/collect/goruntime/emulator"
	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file finds the lines of a candidate.

// stackOf leaves out the emulator's own calls, and those by which it preempts.
func stackOf(frames []emulator.Frame) (stack []gocode.Call) {
	for _, f := range frames {
		ours := strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "runtime.mallocgc")
		if f.File != "" && !ours {
			function := strings.Replace(f.Function, ").real", ").", 1) // as it is called without the overlay
			stack = append(stack, gocode.Call{Function: function, File: f.File, Line: f.Line})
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
	hooked := slices.Contains([]string{"runtime", "sync", "sync/atomic"}, gocode.PackageOf(f.Function))
	return hooked && strings.HasPrefix(path.Base(f.File), "emulator")
}

// places returns where the lock is taken, or the goroutines are started, the costliest first.
func (g *group) places(l *emulator.Ledger, code gocode.Code) []evidence.Frame {
	cost := map[gocode.Call]float64{}
	for _, a := range g.accounts {
		at, _ := code.Blame(stackOf(a.Frames))
		if !a.Locks {
			at = g.startingLine(l, code, stackOf(a.Frames))
		}
		if at.File != "" {
			cost[at] += a.Path + a.PathWaiting + a.Occupied
		}
	}
	var where []evidence.Frame
	for _, at := range largest(cost) {
		where = append(where, code.Locate(at))
	}
	return where
}

// startingLine looks past helpers that start goroutines for their callers. It
// returns the outermost of the user's lines whose function has a closure that the goroutines run.
func (g *group) startingLine(l *emulator.Ledger, code gocode.Code, creation []gocode.Call) gocode.Call {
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
			closure, inside := strings.CutPrefix(function, f.Function+".")
			if inside && code.Owns(f.Function) && !strings.Contains(closure, ".") {
				return f
			}
		}
	}
	at, _ := code.Blame(creation)
	return at
}

// helpers are the code that is also found outside a candidate. Its caller says more than it does.
type helpers struct {
	lines  map[gocode.Call]bool
	leaves map[string]bool // the innermost functions, of which not every line need have been sampled
}

func (g *group) helpers(l *emulator.Ledger) helpers {
	h := helpers{map[gocode.Call]bool{}, map[string]bool{}}
	for _, s := range l.Samples {
		stack := stackOf(s.Frames)
		if g.covers(s) || len(stack) == 0 {
			continue
		}
		h.leaves[stack[0].Function] = true
		for _, f := range stack {
			h.lines[f] = true
		}
	}
	return h
}

// ownLines returns the innermost and the outermost of a stack's lines that are the user's, and no helper's.
func (h helpers) ownLines(stack []gocode.Call, code gocode.Code) (inner, outer gocode.Call) {
	own := slices.DeleteFunc(slices.Clone(stack), func(f gocode.Call) bool {
		return !code.Owns(f.Function) || h.lines[f] || f == stack[0] && h.leaves[f.Function]
	})
	if len(own) == 0 {
		inner, _ = code.Blame(stack)
		return inner, inner
	}
	return own[0], own[len(own)-1]
}

// A tally is what is known of the time at one line.
type tally struct {
	calls  map[string]float64 // by the function that the line was in
	asleep float64
	from   gocode.Call
}

// spots divides the time inside the candidate among the user's lines.
func (g *group) spots(l *emulator.Ledger, code gocode.Code) []evidence.Spot {
	helpers := g.helpers(l)
	spent, tallies, total := map[gocode.Call]float64{}, map[gocode.Call]*tally{}, 0.0
	for _, s := range l.Samples {
		if !g.covers(s) || atHook(s) {
			continue
		}
		time := s.Time
		if g.kind == Goroutines {
			time *= s.Idle // what they do while the other cores are busy is no loss
		}
		total += time
		stack := stackOf(s.Frames)
		at, from := helpers.ownLines(stack, code)
		if at.File == "" {
			continue
		}
		if tallies[at] == nil {
			tallies[at] = &tally{calls: map[string]float64{}, from: from}
		}
		spent[at] += time
		if i := slices.Index(stack, at); i > 0 {
			tallies[at].calls[stack[i-1].Function] += time
		}
		if s.Asleep {
			tallies[at].asleep += time
		}
	}
	var spots []evidence.Spot
	for _, at := range largest(spent) {
		t, half := tallies[at], spent[at]/2
		spot := evidence.Spot{Frame: code.Locate(at), Share: spent[at] / total, Asleep: t.asleep > half}
		for function, time := range t.calls {
			if time > half {
				spot.Calls = gocode.ShortName(function)
			}
		}
		if t.from != at {
			spot.From = code.Locate(t.from)
		}
		spots = append(spots, spot)
	}
	return spots
}

// largest returns the three lines with the most time. One with under a fifth of the first's is left out.
func largest(time map[gocode.Call]float64) []gocode.Call {
	lines := slices.SortedFunc(maps.Keys(time), func(a, b gocode.Call) int {
		return cmp.Or(cmp.Compare(time[b], time[a]), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	for i, f := range lines {
		if i == 3 || time[f] <= time[lines[0]]/5 {
			return lines[:i]
		}
	}
	return lines
}
