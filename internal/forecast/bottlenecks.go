package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// bottlenecks returns the resources that can be reported, in the order in which they showed.
func bottlenecks(resources []evidence.Resource) (found []result.Bottleneck) {
	for _, r := range resources {
		if r.Valid() && study.Usable(r.Demand) {
			found = append(found, result.Bottleneck{
				Diagnosis: result.Constrained{Constraint: r.Constraint, Forecast: true}, Where: r.Where(),
				Demand: r.Demand, Gain: r.Gain, GainAfter: r.GainAfter,
			})
		}
	}
	return found
}

// rank sorts bottlenecks by what fixing each would gain, the most first.
func rank(found []result.Bottleneck) []result.Bottleneck {
	// Gains that differ by less than a projection's noise are a tie, which the greater demand wins.
	const alike = 1.05
	gain := func(b result.Bottleneck) float64 { return cmp.Or(b.Gain, math.MaxFloat32) }
	slices.SortStableFunc(found, func(a, b result.Bottleneck) int {
		if max(gain(a), gain(b)) < alike*min(gain(a), gain(b)) {
			return cmp.Compare(b.Demand, a.Demand)
		}
		return cmp.Compare(gain(b), gain(a))
	})
	if len(found) > 0 {
		found[0].GainAfter = 0
	}
	return found
}

// inflating are the causes that make the same work take more CPU time.
var inflating = []evidence.Cause{evidence.Lock, evidence.CacheLine, evidence.Memory, evidence.GC, evidence.Handoff}

// behindContention puts first the measured bottleneck that inflates the CPU time, without which the
// workload would be so much faster. The projected ones matter only after it.
func behindContention(measured, projected []result.Bottleneck, gain float64) []result.Bottleneck {
	for i, b := range projected {
		projected[i].Gain, projected[i].GainAfter = 0, max(b.Gain, b.GainAfter)
	}
	at := slices.IndexFunc(measured, func(b result.Bottleneck) bool { return slices.Contains(inflating, b.Cause()) })
	if at < 0 {
		return nil // whatever inflates it has no name, and fixing any other would gain nothing
	}
	first := measured[at]
	if first.Cause() == evidence.Handoff {
		return []result.Bottleneck{first} // batches would be another program, of which the projection says nothing
	}
	if same := slices.IndexFunc(projected, func(b result.Bottleneck) bool { return b.Cause() == first.Cause() }); same >= 0 {
		gain *= max(1, projected[same].GainAfter)
		first = projected[same] // which knows more of it, such as a lock's holder
		projected = slices.Delete(projected, same, same+1)
	}
	first.Gain, first.GainAfter = max(1, gain), 0
	return append([]result.Bottleneck{first}, projected...)
}
