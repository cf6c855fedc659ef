package judge

import (
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Windows counts CPU time in ticks of 1/64 s, so a short run reads as none, or as more than it took.
const (
	windowsTick = 1.0 / 64
	fewestTicks = 20 // over which such readings average out
)

// typicalCPU returns the busy cores and the CPU time for an operation, if the runs tell.
func (v *view) typicalCPU(p *study.Point) (busyCores *float64, perOp float64) {
	var busy, costs []float64
	var sum study.Usage
	for _, u := range p.Watched() {
		if u.Wall <= 0 {
			continue
		}
		sum.Wall, sum.User, sum.Ops = sum.Wall+u.Wall, sum.User+u.CPU(), sum.Ops+u.Ops
		busy = append(busy, u.CPU()/u.Wall)
		if u.Ops > 0 {
			costs = append(costs, u.CPU()/u.Ops)
		}
	}
	if len(busy) == 0 {
		return nil, 0
	}
	typical := stats.Median(busy)
	// A server or a benchmark's loop may sleep throughout, but no process starts without CPU time.
	wholeProcess := (v.Source == study.Command || v.Source == study.File) && p.Watched()[0].Load == nil
	if v.Machine.CountsInTicks() || wholeProcess && typical == 0 {
		return pooledCPU(sum, p.Typical != nil)
	}
	if len(costs) > 0 {
		perOp = stats.Median(costs)
	}
	return &typical, perOp
}

// pooledCPU is typicalCPU for the sum of coarse readings, or for one that already stands for many.
func pooledCPU(sum study.Usage, isSummary bool) (busyCores *float64, perOp float64) {
	const least = fewestTicks * windowsTick
	if sum.CPU() == 0 || sum.Wall < least && !isSummary {
		return nil, 0
	}
	if sum.Ops > 0 && (sum.CPU() >= least || isSummary) {
		perOp = sum.CPU() / sum.Ops
	}
	return new(sum.CPU() / sum.Wall), perOp
}
