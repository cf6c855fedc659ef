package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Changes compares the forecasts of each old side with those of the new side, which follows it.
func Changes(studies []result.Study) (changes []result.ForecastChange) {
	for i := 1; i < len(studies); i++ {
		before, after := &studies[i-1], &studies[i]
		if before.Revision == study.Old && (before.Forecast != nil || after.Forecast != nil) {
			changes = append(changes, change(before, after))
		}
	}
	return changes
}

func change(before, after *result.Study) result.ForecastChange {
	old, now := onSameCores(before.Forecast, after.Forecast)
	c := result.ForecastChange{Study: after.Title(), Cores: cmp.Or(now.Cores, old.Cores), Old: old.Speedup, New: now.Speedup}
	if old.Cores != now.Cores {
		return c
	}
	c.Estimate, c.Ratio = compareSpeedups(&old, &now)
	// Of a saved forecast, the bottlenecks are only words. A contended old side was not profiled, so it has no list.
	if c.Ratio == nil || before.Points == nil || old.Basis == evidence.ByContention {
		return c
	}
	c.Added = slices.DeleteFunc(slices.Clone(after.Bottlenecks), func(b result.Bottleneck) bool {
		return slices.ContainsFunc(before.Bottlenecks, func(a result.Bottleneck) bool { return alike(a, b) })
	})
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
		return a.Cause() == b.Cause()
	}
	return a.Cause() == b.Cause() && slices.ContainsFunc(a.Where, func(at evidence.Frame) bool {
		return at.Function == b.Where[0].Function
	})
}

// compareSpeedups returns the new forecast over the old, and what chance allows that to be.
// The estimate is zero if they cannot be compared. The interval is nil unless both have a speedup.
func compareSpeedups(old, now *result.Forecast) (estimate float64, _ *result.Interval) {
	over := func(a, b result.Interval) result.Interval { return result.Interval{a[0] / b[1], a[1] / b[0]} }
	given := old.Given() && now.Given()
	if old.Projected[0] == 0 || now.Projected[0] == 0 { // as for a command, or in a saved report
		if !given || old.Range == nil || now.Range == nil {
			return 0, nil
		}
		return now.Speedup / old.Speedup, new(over(*now.Range, *old.Range))
	}
	projected, measured := over(now.Projected, old.Projected), over(now.Measured, old.Measured)
	byProjection := now.Projected[1] / old.Projected[1]
	measuredAlike := measured[0] <= 1 && measured[1] >= 1
	if !given { // a failed check withholds a forecast, but what it would rest on can still be compared
		if measured[1] < 1 {
			return min(byProjection, math.Sqrt(measured[0]*measured[1])), nil
		}
		return byProjection, nil
	}
	// The forecasts differ by their projections, and by what contention took off each.
	ratio := now.Speedup / old.Speedup
	byContention := ratio / byProjection
	if measuredAlike { // so that may be chance
		return byProjection, &result.Interval{projected[0] * min(1, byContention), projected[1] * max(1, byContention)}
	}
	if old.Basis != evidence.ByContention && now.Basis != evidence.ByContention {
		return ratio, &result.Interval{projected[0] * byContention, projected[1] * byContention}
	}
	noise := math.Sqrt(measured[1] / measured[0])
	return ratio, &result.Interval{projected[0] * byContention / noise, projected[1] * byContention * noise}
}
