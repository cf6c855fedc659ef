package judge

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/judge/race"
	"github.com/sweetspot/sweetspot/internal/study"
)

// SweetSpot asks which is the smallest setting within the tolerance of the best.
// Its zero value is ready for use.
type SweetSpot struct {
	race *race.Race // as of the latest call, so that each round is played once
}

// A Decision is the answer to SweetSpot.
type Decision struct {
	Choice, Fastest int // positions among the points; -1 if no setting is eligible
	Confident       bool
	Margin          float64 // how far behind the best the choice could be; +Inf if unknown
	Retired         []int
}

const (
	// medianSamples is the fewest samples whose median survives one wild run.
	medianSamples = 3
	// confidentRounds is the fewest rounds for confidence. Three can retire
	// every rival, but with that few, noise could do the same.
	confidentRounds = 5
	// headlineRounds is the fewest that give a 95% interval. The baseline and
	// the sweet spot share that many, so that the headline speedup has one.
	headlineRounds = 6
)

func (q *SweetSpot) update(rec *study.Record) *race.Race {
	if q.race == nil {
		q.race = race.Replay(rec)
	} else {
		q.race = q.race.Update(rec)
	}
	return q.race
}

// Needs marks the settings that the race needs, and those that the report's figures do.
func (q *SweetSpot) Needs(rec *study.Record, needs []bool) {
	r := q.update(rec)
	own := r.Needs()
	for i, p := range rec.Points {
		// Even a setting that breaks a requirement gets a median.
		own[i] = own[i] || p.Failure == nil && p.N < medianSamples
	}
	base := rec.Baseline()
	choice, _ := r.Choice()
	if base >= 0 && choice >= 0 && len(rec.Ratios(&rec.Points[base], &rec.Points[choice])) < headlineRounds {
		own[base], own[choice], own[r.Incumbent()] = true, true, true
	}
	// A retired setting gets its looks beside the others' rounds, and any that it lacks at the end.
	ending := !slices.Contains(own, true)
	for i := range own {
		if ending && r.Provisional(i) || !ending && r.Due(i) {
			own[i], own[r.Incumbent()] = true, true
		}
	}
	for i := range needs {
		needs[i] = needs[i] || own[i]
	}
}

// Leader returns the setting that would be recommended now, or nil.
func (q *SweetSpot) Leader(rec *study.Record) study.Setting {
	choice, _ := q.update(rec).Choice()
	if choice < 0 {
		return nil
	}
	return rec.Points[choice].Setting
}

// Answer decides the sweet spot from the samples so far.
func (q *SweetSpot) Answer(rec *study.Record) Decision { return q.answer(newView(rec)) }

func (q *SweetSpot) answer(v *view) Decision {
	var d Decision
	if v.Paired {
		d = q.answerByRace(v)
	} else {
		d = v.answerByRanks()
	}
	if v.hasGaps() || len(v.Points) == 1 || v.orderMatters() {
		d.doubt()
	}
	return d
}

// doubt withdraws all that the decision claims beyond its medians.
func (d *Decision) doubt() { d.Confident, d.Margin = false, math.Inf(1) }

func (q *SweetSpot) answerByRace(v *view) Decision {
	r := q.update(v.Record)
	d := Decision{Fastest: r.Incumbent()}
	d.Choice, d.Confident = r.Choice()
	if d.Choice < 0 {
		return d
	}
	d.Margin = r.Margin(d.Choice)
	for i := range v.Points {
		if r.Retired(i) {
			d.Retired = append(d.Retired, i)
		}
		// A sweep that ended as decided took the looks, though a saved report keeps only the timed ones.
		if r.Provisional(i) && v.Stopped != study.Decided {
			d.doubt()
		}
	}
	if len(v.field()) > 1 && v.Points[d.Choice].N < confidentRounds {
		d.doubt()
	}
	return d
}
