package sweep_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// A crowdedTarget's runs are disturbed, and three times slower, while crowded says so.
type crowdedTarget struct {
	*sim.Target
	crowded func() bool
	stolen  bool
}

func (c crowdedTarget) Run(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	crowded := c.crowded()
	sample, err := c.Target.Run(ctx, s, timeout)
	if crowded {
		sample.Readings[0].Value *= 3
		sample.Usage = &study.Usage{Crowded: true, Outside: 1}
		if c.stolen {
			sample.Usage.Stolen = 1
		}
	}
	return sample, err
}

func TestOutsideLoadIsWaitedOutOnlyWhileThatCanHelp(t *testing.T) {
	for name, c := range map[string]struct {
		until        time.Duration
		seenWhenIdle bool
		stolen       bool
		kept         bool // disturbed runs
		most         time.Duration
	}{
		"a burst":              {3 * time.Second, true, false, false, 7 * time.Second},
		"a burst of steal":     {2 * time.Second, false, true, false, 7 * time.Second},
		"a steady neighbour":   {time.Hour, true, false, true, 9 * time.Second},
		"steady steal":         {time.Hour, false, true, true, 7 * time.Second},
		"the run's own server": {time.Hour, false, false, true, 4 * time.Second},
	} {
		s, st := newSweep(2, study.Effort{Warmup: 1}, sim.Lookup([]float64{0.2, 0.1}))
		clock := s.Target.(*sim.Target)
		crowded := func() bool { return clock.Elapsed < c.until }
		s.Target = crowdedTarget{clock, crowded, c.stolen}
		s.Neighbours = &sweep.Neighbours{Busy: func(context.Context) bool {
			clock.Elapsed += 100 * time.Millisecond
			return c.seenWhenIdle && crowded()
		}}
		d := run(t, s, st)
		kept := slices.Max(st.Values(&st.Points[1])) > 0.2
		if d.Choice != 1 || kept != c.kept || clock.Elapsed > c.most {
			t.Errorf("%s: got %+v after %v, with %v", name, d, clock.Elapsed, st.Values(&st.Points[1]))
		}
	}
}
