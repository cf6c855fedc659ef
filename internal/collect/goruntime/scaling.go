package goruntime

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file converts a structure to evidence.

// Convert returns the evidence that a structure of one of a record's settings amounts to. The profiles may be nil.
func (s *Structure) Convert(rec *study.Record, profiles *study.Evidence) *study.Scaling {
	scaling := &study.Scaling{Setting: s.Setting}
	scaling.Cores, scaling.Trials = s.Cores, s.Trials
	for _, t := range s.Trials {
		scaling.HostCores = t.Cores
	}
	real, pauses := new(evidence.Profile), 0.0
	if one, all, swept := sweptPair(rec, s.Setting); swept {
		scaling.One, scaling.All, scaling.HostCores = rec.Points[one].Setting, rec.Points[all].Setting, threads(rec, all)
		// One real core stops the world almost for nothing, so the pauses are those of the real runs.
		real = profiles.At(scaling.All)
		if speedup := stats.Median(rec.Speedups(one, all)); speedup > 0 {
			pauses = real.Pauses / speedup
		}
	}
	if s.Sequential {
		scaling.Basis = evidence.ByOneGoroutine
		return scaling
	}
	m := newModel(s, s.Cores, false, pauses)
	if m == nil {
		scaling.Missing = cmp.Or(s.Missing, "its emulated runs are incomplete")
		return scaling
	}
	scaling.Basis, scaling.WorkGrowth = evidence.ByStructure, m.realGrowth(s.Cores)
	for _, cores := range m.sizes() {
		if cores <= s.Cores {
			scaling.Curve = append(scaling.Curve, m.project(cores))
		}
	}
	if host := newModel(s, scaling.HostCores, true, pauses); host != nil {
		scaling.Host = host.projectHost(scaling.HostCores)
	}
	scaling.Resources = slices.Concat(m.provenCandidates(), m.hotLine(), m.collectorCycle(real))
	return scaling
}

func (m *model) project(cores int) evidence.Projection {
	const (
		up   = 1.1  // the emulator's own error, as the benchmark command finds it
		down = 0.85 // that, or a lower clock: 16 real cores gave 13.6× to code that shares and allocates nothing
	)
	speedup := m.speedup(cores)
	p := evidence.Projection{Cores: cores, Speedup: speedup}
	p.Range[0] = down * m.withCycles(cycleDoubt).withMoves(moveDoubt).speedup(cores)
	p.Range[1] = up * m.withCycles(1/cycleDoubt).withMoves(1.0/moveDoubt).speedup(cores)
	p.Repeats = [2]float64{slices.Min(append(m.speedups(cores), speedup)), speedup}
	// What can go wrong grows with the cores, to all of it on the forecast's own.
	reach := float64(cores) / float64(m.Cores)
	p.Worst = speedup * (1 - reach*(1-m.worstCase()))
	// Near the ideal, what is missing may all be the emulator's doing.
	if ideal := float64(cores); nearIdeal*ideal <= speedup && speedup <= ideal {
		p.Range[1] = ideal
	}
	return p
}

// projectHost gives the run whose idle cores wake at once, and then the one in which they wake as a trace saw them do.
func (m *model) projectHost(cores int) (all []evidence.HostProjection) {
	for _, e := range m.runs(cores) {
		// Cycles and moves show as CPU time, which the check is told of. Only the collector's pauses are idle time.
		unseen := e
		unseen.Allocated = 0
		speedup := m.withMoves(0).speedupOf(unseen)
		all = append(all, evidence.HostProjection{
			Speedup: speedup, Modelled: speedup / m.speedupOf(e), OnCPU: min(1, e.Busy()), BusyOnOne: m.one.Busy(),
			WorkGrowth: m.realGrowth(cores), SlowWakes: e.SlowWakes,
		})
	}
	return all
}
