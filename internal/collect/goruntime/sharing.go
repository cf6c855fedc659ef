package goruntime

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/collect/goruntime/emulator"
	"github.com/sweetspot/sweetspot/internal/evidence"
)

// This file models the cache line of the hottest atomic variable as a resource.
//
// Only one core at a time can write to a line, so the cores queue for it. The emulator sees
// the Add methods of sync/atomic's types, and through them the readers of an RWMutex, and a WaitGroup.

// moveCost is the seconds that a line takes to go from one core to another, and moveDoubt the factor by which
// that may be off. The published figures of a Graviton2 give 13 ns for a bare counter, and 46 ns with work in between.
const moveCost, moveDoubt = 25e-9, 2

// writers returns the user's lines that write to a run's hottest variable.
func writers(l *emulator.Ledger, code gocode.Code) (frames []evidence.Frame) {
	for _, stack := range l.Writers {
		if at, _ := code.Blame(stackOf(stack)); at.File != "" {
			frames = with(frames, code.Locate(at))
		}
	}
	slices.SortFunc(frames, func(a, b evidence.Frame) int { return cmp.Compare(a.Line, b.Line) })
	return frames
}

// lineTime returns the seconds for which each operation of a run has the line on the move.
func (m *model) lineTime(e Emulation) float64 { return m.moves * e.Moves * moveCost }

// queued returns the seconds between operations on so many cores, if those would be free seconds
// apart but that each also needs a resource for demand seconds. It is exact mean-value analysis.
func queued(free, demand float64, cores int) float64 {
	own := free * float64(cores) // that a core takes over an operation
	apart, waiting := free, 0.0
	for n := 1.0; demand > 0 && n <= float64(cores); n++ {
		residence := demand * (1 + waiting)
		apart = (own + residence) / n
		waiting = residence / apart
	}
	return apart
}

// withMoves returns a model in which a line takes so many times as long to move.
func (m *model) withMoves(times float64) *model {
	other := *m
	other.moves = times
	return &other
}

// hotLine returns the line as a resource, if it matters.
func (m *model) hotLine() []evidence.Resource {
	gain := m.withMoves(0).speedup(m.Cores) / m.speedup(m.Cores)
	if gain < evidence.WorthFixing {
		return nil
	}
	e := m.runs(m.Cores)[0]
	demand := m.lineTime(e) / m.onOne()
	c := evidence.Constraint{Cause: evidence.CacheLine, Runtime: evidence.GoRuntime, Work: demand, Frames: e.Writers, Moves: e.Moves}
	return []evidence.Resource{{Constraint: c, Demand: demand, Gain: gain}}
}
