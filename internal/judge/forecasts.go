package judge

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// forecastChanges compares the forecasts of each old side with those of the new side, which follows it.
func forecastChanges(studies []result.Study) (changes []result.ForecastChange) {
	for i := 1; i < len(studies); i++ {
		before, after := &studies[i-1], &studies[i]
		if before.Revision != study.Old || before.Forecast == nil || after.Forecast == nil {
			continue
		}
		old, now := before.Forecast, after.Forecast
		c := result.ForecastChange{Study: after.Title(), Cores: now.Cores, Old: old.Speedup, New: now.Speedup}
		if old.Given() && now.Given() && old.Cores == now.Cores {
			c.Ratio = forecastRatio(old, now)
			// The old side was not profiled, so what only a profile shows may have been there too.
			c.Added = slices.DeleteFunc(slices.Clone(after.Bottlenecks), func(b result.Bottleneck) bool {
				unseen := b.Ceiling == 0 && old.Basis == result.ByContention
				return unseen || slices.ContainsFunc(before.Bottlenecks, func(a result.Bottleneck) bool { return alike(a, b) })
			})
		}
		changes = append(changes, c)
	}
	return changes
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

// forecastRatio returns what chance allows the new forecast over the old to be.
func forecastRatio(old, now *result.Forecast) *result.Interval {
	over := func(a, b result.Interval) result.Interval { return result.Interval{a[0] / b[1], a[1] / b[0]} }
	contended := func(f *result.Forecast) bool { return f.Basis == result.ByContention }
	spread := func(f *result.Forecast) result.Interval {
		if contended(f) {
			return f.Measured
		}
		return f.Emulated
	}
	ratio := over(spread(now), spread(old))
	// Where the cores at hand gave both sides the same, it may be chance that only one counts as contended.
	measured := over(now.Measured, old.Measured)
	if contended(old) != contended(now) && measured[0] <= 1 && measured[1] >= 1 {
		emulated := over(now.Emulated, old.Emulated)
		ratio = result.Interval{min(ratio[0], emulated[0]), max(ratio[1], emulated[1])}
	}
	return &ratio
}

// forecastGate fails a study only if its forecast fell by more than the limit, whatever chance did.
func forecastGate(limit float64, changes []result.ForecastChange) result.Gate {
	t := tally{}
	for _, c := range changes {
		outcome, ratio := result.Undecided, 0.0
		if c.Ratio != nil {
			ratio = c.New / c.Old
			if c.Ratio[1] < 1-limit {
				outcome = result.Fails
			} else if c.Ratio[0] >= 1-limit {
				outcome = result.Holds
			}
		}
		t.add(outcome, result.GateCase{Study: c.Study, Ratio: ratio})
	}
	return t.gate(result.FailForecast, limit)
}
