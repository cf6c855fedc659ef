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

// hottestVariable returns the moves in each operation of the variable that moved most, and the user's lines that write to it.
func hottestVariable(l *emulator.Ledger, code gocode.Code) (moves float64, writers []evidence.Frame) {
	writes := slices.DeleteFunc(slices.Clone(l.Writes), countsIterations)
	if len(writes) == 0 {
		return 0, nil
	}
	hottest := slices.MaxFunc(writes, func(a, b emulator.Write) int { return a.Moves - b.Moves })
	for _, w := range writes {
		if at, _ := code.Blame(stackOf(w.Frames)); w.Variable == hottest.Variable && at.File != "" {
			writers = with(writers, code.Locate(at))
		}
	}
	slices.SortFunc(writers, func(a, b evidence.Frame) int { return cmp.Compare(a.Line, b.Line) })
	return float64(hottest.Moves) / float64(l.Ops), writers[:min(len(writers), evidence.MostFrames)]
}

// countsIterations reports whether a write is to the counter of RunParallel. A timed run takes
// that in large batches. An emulated one is given a count, and so may take it in every operation.
func countsIterations(w emulator.Write) bool {
	return slices.ContainsFunc(w.Frames, func(f emulator.Frame) bool { return f.Function == "testing.(*PB).Next" })
}

// mostMoves returns the run on so many cores in which the line moved most.
// What disturbs the real core parts the goroutines' clocks, and so only takes moves away.
func (m *model) mostMoves(cores int) Emulation {
	return slices.MaxFunc(m.runs(cores), func(a, b Emulation) int { return cmp.Compare(a.Moves, b.Moves) })
}

// lineTime returns the seconds for which each operation has the line on the move, on so many cores.
func (m *model) lineTime(cores int) float64 { return m.moves * m.mostMoves(cores).Moves * moveCost }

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
	e := m.mostMoves(m.Cores)
	demand := m.lineTime(m.Cores) / m.onOne()
	c := evidence.Constraint{Cause: evidence.CacheLine, Runtime: evidence.GoRuntime, Work: demand, Frames: e.Writers, Moves: e.Moves}
	return []evidence.Resource{{Constraint: c, Demand: demand, Gain: gain}}
}
