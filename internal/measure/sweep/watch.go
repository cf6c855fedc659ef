package sweep

import (
	"context"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// This file takes the untimed runs in which a target's threads are followed.

// observing returns a run that observes for a machine of so many cores, if the sweep can.
func (s *Sweep) observing(cores int) target.Run {
	if s.Watch == nil {
		return s.Target.Run
	}
	return func(ctx context.Context, setting study.Setting, timeout time.Duration) (study.Sample, error) {
		return s.Watch(ctx, setting, cores, timeout)
	}
}

// observed gives point i an untimed run, which is observed if it can be.
func (s *Sweep) observed(ctx context.Context, rec *study.Record, i int) error {
	s.points[i].observed = true
	return s.untimed(ctx, rec, i, s.observing(rec.CoresWanted(rec.Points[i].Setting)))
}

// checkMemory sees to it that, under a limit on memory, the setting which would
// be recommended has been observed. A timed run shows only its largest process.
func (s *Sweep) checkMemory(ctx context.Context, rec *study.Record) error {
	for s.Watch != nil && rec.Rule.MaxMemory > 0 {
		i := new(judge.SweetSpot).Answer(rec).Choice
		if i < 0 || s.points[i].observed || rec.Points[i].PeakTree > 0 {
			break
		}
		s.notify(Progress{Phase: Observing, Setting: rec.Points[i].Setting})
		if err := s.observed(ctx, rec, i); err != nil {
			return err
		}
	}
	return nil
}

// WatchOnce follows Run with one more run of any setting, as on so many cores.
// It leaves the record as it is, so a failure is only that sample's.
func (s *Sweep) WatchOnce(ctx context.Context, rec *study.Record, setting study.Setting, cores int) (study.Sample, error) {
	s.notify(Progress{Phase: Observing, Setting: setting})
	return s.run(ctx, &rec.Plan, request{setting: setting, how: s.observing(cores)})
}
