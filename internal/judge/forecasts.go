package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// forecastChanges compares the forecasts of each old side with those of the new side, which follows it.
func forecastChanges(studies []result.Study) (changes []result.ForecastChange) {
	for i := 1; i < len(studies); i++ {
		before, after := &studies[i-1], &studies[i]
		if before.Revision == study.Old && (before.Forecast != nil || after.Forecast != nil) {
			changes = append(changes, forecastChange(before, after))
		}
	}
	return changes
}

func forecastChange(before, after *result.Study) result.ForecastChange {
	old, now := onSameCores(before.Forecast, after.Forecast)
	c := result.ForecastChange{Study: after.Title(), Cores: cmp.Or(now.Cores, old.Cores), Old: old.Speedup, New: now.Speedup}
	if old.Cores != now.Cores {
		return c
	}
	c.Estimate, c.Ratio = forecastRatio(&old, &now)
	if c.Ratio != nil && before.Points != nil { // of a saved forecast, the bottlenecks are only words
		// The old side may not have been profiled, and what only a profile shows may have been there too.
		c.Added = slices.DeleteFunc(slices.Clone(after.Bottlenecks), func(b result.Bottleneck) bool {
			unseen := b.Ceiling == 0 && old.Basis == result.ByContention
			return unseen || slices.ContainsFunc(before.Bottlenecks, func(a result.Bottleneck) bool { return alike(a, b) })
		})
	}
	return c
}

// onSameCores returns two forecasts for the largest machine that both have a figure for, if there is one.
func onSameCores(before, after *result.Forecast) (old, now result.Forecast) {
	old, now = *cmp.Or(before, &old), *cmp.Or(after, &now)
	if old.Cores == now.Cores {
		return old, now
	}
	for _, e := range slices.Backward(old.Curve) {
		if i := slices.IndexFunc(now.Curve, func(n result.Estimate) bool { return n.Cores == e.Cores }); i >= 0 {
			return result.Forecast{Estimate: e}, result.Forecast{Estimate: now.Curve[i]}
		}
	}
	return old, now
}

// alike reports whether two bottlenecks have one cause in one function. A change moves line numbers.
func alike(a, b result.Bottleneck) bool {
	if len(a.Where) == 0 || len(b.Where) == 0 {
		return a.Cause == b.Cause
	}
	return a.Cause == b.Cause && slices.ContainsFunc(a.Where, func(at study.Location) bool {
		return at.Function == b.Where[0].Function
	})
}

// forecastRatio returns the new forecast over the old, and what chance allows that to be.
// The estimate is zero if they cannot be compared. The interval is nil unless both have a speedup.
func forecastRatio(old, now *result.Forecast) (estimate float64, _ *result.Interval) {
	over := func(a, b result.Interval) result.Interval { return result.Interval{a[0] / b[1], a[1] / b[0]} }
	given := old.Given() && now.Given()
	if old.Emulated[0] == 0 || now.Emulated[0] == 0 { // as for a command, or in a saved report
		if !given || old.Range == nil || now.Range == nil {
			return 0, nil
		}
		return now.Speedup / old.Speedup, new(over(*now.Range, *old.Range))
	}
	emulated, measured := over(now.Emulated, old.Emulated), over(now.Measured, old.Measured)
	byEmulation := now.Emulated[1] / old.Emulated[1]
	measuredAlike := measured[0] <= 1 && measured[1] >= 1
	if !given { // a failed check withholds a forecast, but what it would rest on can still be compared
		if measured[1] < 1 {
			return min(byEmulation, math.Sqrt(measured[0]*measured[1])), nil
		}
		return byEmulation, nil
	}
	contended := func(f *result.Forecast) bool { return f.Basis == result.ByContention }
	spread := func(f *result.Forecast) result.Interval {
		if contended(f) {
			return f.Measured
		}
		return f.Emulated
	}
	ratio := over(spread(now), spread(old))
	// Where the host's cores gave both sides the same, it may be chance that only one counts as contended.
	if contended(old) != contended(now) && measuredAlike {
		return byEmulation, &result.Interval{min(ratio[0], emulated[0]), max(ratio[1], emulated[1])}
	}
	return now.Speedup / old.Speedup, &ratio
}

// forecastGate fails a study only if its forecast fell by more than the limit, whatever chance did.
func forecastGate(limit float64, changes []result.ForecastChange) result.Gate {
	t := tally{}
	for _, c := range changes {
		outcome := result.Undecided
		if c.Ratio != nil && c.Ratio[1] < 1-limit {
			outcome = result.Fails
		} else if c.Ratio != nil && c.Ratio[0] >= 1-limit {
			outcome = result.Holds
		}
		lost := c.Old > 0 && c.Estimate == 0 // it may have fallen by any amount
		t.add(outcome, result.GateCase{Study: c.Study, Ratio: c.Estimate, Beyond: lost || c.Estimate > 0 && c.Estimate < 1-limit})
	}
	return t.gate(result.FailForecast, limit)
}
