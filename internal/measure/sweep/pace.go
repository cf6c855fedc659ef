package sweep

import (
	"cmp"
	"math"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// paces holds how long this sweep's runs have taken, whatever they were for.
type paces struct {
	of       map[string]*pace // by a setting's key
	runs     int
	total    time.Duration
	quickest time.Duration // from a start to its stop, of runs that did not fail
}

// A pace is one setting's.
type pace struct {
	took  []float64 // the latest runs, in seconds from start to stop
	times []float64 // their objectives; kept only if runs may be given up
	least float64   // of all those ever
	fits  bool      // the latest kept the requirements

	slowest time.Duration // of the runs that finished
}

func keepLatest(values []float64, v float64) []float64 {
	const kept = 5 // whose median ignores two wild ones
	return append(values[max(0, len(values)-kept+1):], v)
}

func (p *paces) add(plan *study.Plan, setting study.Setting, sample study.Sample, took time.Duration) {
	p.runs++
	p.total += took
	if sample.Failure != nil {
		return
	}
	if p.of == nil {
		p.of, p.quickest = map[string]*pace{}, took
	}
	p.quickest = min(p.quickest, took)
	own := p.of[setting.Key()]
	if own == nil {
		own = &pace{least: math.Inf(1)}
		p.of[setting.Key()] = own
	}
	own.took = keepLatest(own.took, took.Seconds())
	if sample.SlowerThan == 0 {
		own.slowest = max(own.slowest, took)
	}
	if value, finished := sample.Value(plan.Objective.Unit); finished && plan.Effort.GiveUp > 0 {
		var run study.Point
		sample.Untimed = false
		run.Add(sample)
		own.times, own.least = keepLatest(own.times, value), min(own.least, value)
		own.fits = judge.Overshoot(plan.Rule, &run) < 0 && !plan.OverMemory(&run)
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (p *paces) mean() time.Duration { return p.total / time.Duration(max(p.runs, 1)) }

// expected returns how long a run of a setting should take. One that is new may be as quick as any.
func (p *paces) expected(e study.Effort, setting study.Setting) time.Duration {
	own := p.of[setting.Key()]
	if own == nil {
		return p.quickest
	}
	usual := seconds(stats.Median(own.took))
	return min(usual, cmp.Or(p.giveUpAfter(e, setting), usual))
}

// giveUpAfter returns the time at which a run of a setting is to be ended as a loser, or zero.
// One that has ever finished within it is always waited for, since cutting off its slow runs would flatter it.
func (p *paces) giveUpAfter(e study.Effort, setting study.Setting) time.Duration {
	const shortest = 0.05 // seconds; any process may be held up for so long
	if e.GiveUp == 0 {
		return 0
	}
	best := math.Inf(1)
	for _, other := range p.of {
		if other.fits {
			best = min(best, stats.Median(other.times))
		}
	}
	limit := max(e.GiveUp*best, shortest)
	if own := p.of[setting.Key()]; math.IsInf(limit, 1) || own != nil && own.least <= limit {
		return 0
	}
	return seconds(limit)
}

// deadline returns how long a run of a setting may take, or zero. Another setting's runs say nothing of that.
func (p *paces) deadline(e study.Effort, setting study.Setting) time.Duration {
	var slowest time.Duration
	if own := p.of[setting.Key()]; own != nil {
		slowest = own.slowest
	}
	return target.Deadline(e.Timeout, slowest)
}
