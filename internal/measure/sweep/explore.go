package sweep

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/judge/surface"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Where there are too many settings to race, a model chooses which to try, one
// run at a time. Those runs only pick the finalists, which are raced on fresh ones.

const (
	gridRuns  = 4 // for each setting; with fewer, racing them all does worse than a search
	smallGrid = 8 // settings, which are too few to learn a shape from

	searchShare  = 0.8 // of the limits or the budget; the rest is for the race
	polishShare  = 0.5 // of the search, after which it keeps near the best
	descentShare = 0.9 // of the search, after which it looks for smaller settings that are as good
	mostSearched = 120 // runs; more make the model slow, and do better in the race
	mostRaced    = 5   // finalists
)

// A pilot is a run that was taken to see how many would fit.
type pilot struct {
	setting study.Setting
	sample  study.Sample
}

// Explores reports whether a model chooses among a plan's settings, as far as can be told before any run.
func Explores(plan study.Plan) bool {
	e := plan.Effort
	switch {
	case plan.Kind != study.Sweep || plan.LoadAxis != "":
		return false
	case plan.Searched() != "":
		return plan.SearchesSeveral() || e.Limited()
	}
	return e.Rounds == 0 && e.MaxRuns > 0 && float64(e.MaxRuns/(1+e.RunsAtStart)) < samplesForGrid(plan)
}

// samplesForGrid returns the fewest samples with which all of a plan's settings are raced.
func samplesForGrid(plan study.Plan) float64 {
	settings := len(plan.Grid())
	if settings > smallGrid {
		return float64(gridRuns * settings)
	}
	return float64(settings)
}

// ShouldExplore is like Explores, but goes by the study's share of the limits. That may take one run to tell.
func (s *Sweep) ShouldExplore(ctx context.Context, plan study.Plan) (bool, error) {
	s.begin()
	isGrid := plan.Kind == study.Sweep && plan.LoadAxis == "" && plan.Searched() == ""
	if !isGrid || s.Limits == nil || plan.Effort.Rounds > 0 {
		return Explores(plan), nil
	}
	needed := samplesForGrid(plan)
	if s.samplesLeft(plan.Effort) < needed || plan.Effort.MaxTime == 0 || needed <= smallGrid {
		return s.samplesLeft(plan.Effort) < needed, nil
	}
	e := newExploration(s, &study.Record{Plan: plan})
	setting := e.space.Settings[e.next()]
	sample, err := e.run(ctx, setting)
	if err != nil {
		return false, unlessCutShort(ctx, err)
	}
	s.pilot = &pilot{setting, sample}
	return sample.Failure != nil || s.samplesLeft(plan.Effort) < needed, nil
}

// Explore adds runs to a record's Explored, and then the finalists to its points.
// Its axes must all have values. Being cut short is no error.
func (s *Sweep) Explore(ctx context.Context, rec *study.Record) error {
	s.begin()
	e := newExploration(s, rec)
	var err error
	if s.pilot != nil {
		err = e.keep(s.pilot.setting, s.pilot.sample)
	}
	for e.update(); err == nil && e.progress() < 1; e.update() {
		next := e.next()
		if next < 0 {
			break
		}
		var sample study.Sample
		sample, err = e.run(ctx, e.space.Settings[next])
		if err == nil {
			err = e.keep(e.space.Settings[next], sample)
		}
	}
	rec.Enter(e.finalists())
	rec.Axes = trimmed(rec)
	rec.GridSize = len(rec.Grid())
	rec.Stopped = study.Decided
	if stop, cut := cutShort(ctx, err); cut {
		rec.Stopped = stop
	} else if s.Limits != nil {
		rec.Stopped = study.Limit
	}
	return unlessCutShort(ctx, err)
}

type exploration struct {
	sweep  *Sweep
	rec    *study.Record
	space  *surface.Space
	model  *surface.Model
	runs   int // those of earlier sweeps included
	number int // of the latest run
}

func newExploration(s *Sweep, rec *study.Record) *exploration {
	e := &exploration{sweep: s, rec: rec, space: surface.NewSpace(rec.Axes, rec.Grid())}
	e.model = surface.NewModel(e.space)
	for _, p := range rec.Explored {
		const anotherDay = 1000 // runs, over which the model takes the machine's speed to have changed
		e.runs += p.N + p.FailedRuns + p.GivenUp
		if p.N > 0 {
			e.number = max(e.number, p.Rounds[p.N-1]+anotherDay)
		}
	}
	return e
}

func (e *exploration) update() {
	if e.runs > 0 {
		e.model.Update(judge.Trials(e.rec, e.space))
	}
}

// progress returns how much of the search is done, from 0 to 1.
func (e *exploration) progress() float64 {
	const (
		runsPerAxis, runsPerSetting = 20, 3
		usualTime                   = 10 * time.Minute // with no budget or limit
		leastRace                   = 4                // runs: two finalists, twice
	)
	s, effort, axes := e.sweep, e.rec.Effort, max(e.space.Dimensions(), 1)
	enough := min(mostSearched, runsPerSetting*len(e.space.Settings))
	if s.Limits == nil || axes == 1 {
		enough = min(enough, runsPerAxis*axes)
	}
	done := float64(e.runs) / float64(enough)
	if e.runs < 2 {
		return done
	}
	share := s.Limits.spent()
	if s.samplesLeft(effort) < leastRace-1 {
		share = 0 // there will be no race to keep them for
	}
	switch {
	case effort.Budget > 0:
		share = max(share, float64(s.elapsed())/float64(effort.Budget))
	case s.Limits == nil:
		share = min(float64(s.elapsed())/float64(usualTime), 2*done*searchShare) // a slow job gets half the runs
	}
	return max(done, share/searchShare)
}

// next returns the position of the setting to run, or -1 if none is worth it.
func (e *exploration) next() int {
	allowed := e.allowed()
	opening := 2*e.space.Dimensions() + 1 // runs that are spread out, before the model is believed
	next := -1
	switch progress := e.progress(); {
	case e.runs == 0 && e.rec.Effort.SmallestFirst:
		return allowed[0]
	case e.runs == 0:
		return e.space.Middle(allowed)
	case e.runs < opening && progress < 0.4:
		next = e.model.Farthest(allowed)
	case progress >= descentShare:
		next = e.model.Smaller(allowed, e.rec.Rule.Tolerance)
	}
	if next < 0 && e.progress() > polishShare {
		next = e.model.Beside(allowed)
	}
	if next < 0 {
		next = e.model.Promising(allowed)
	}
	return next
}

// allowed leaves out the counts of workers, on an axis that the user gave no
// values, that could swamp the machine: over four times both its CPUs and the best so far.
func (e *exploration) allowed() (settings []int) {
	var best study.Setting
	if i := e.model.Best(); i >= 0 {
		best = e.space.Settings[i]
	}
	most := map[string]float64{}
	for _, a := range e.rec.Axes {
		if a.SearchedTo > 0 && a.Concurrent() {
			own, _ := quantity.Number(best.Get(a.Name))
			most[a.Name] = 4 * max(own, float64(e.rec.Machine.CPUs), 1)
		}
	}
	for i, setting := range e.space.Settings {
		tooMany := func(c study.Choice) bool {
			limit, limited := most[c.Axis]
			if !limited {
				return false
			}
			count, _ := quantity.Number(c.Value)
			return count > limit
		}
		if !slices.ContainsFunc(setting, tooMany) {
			settings = append(settings, i)
		}
	}
	return settings
}

func (e *exploration) run(ctx context.Context, setting study.Setting) (study.Sample, error) {
	s, plan := e.sweep, &e.rec.Plan
	s.notify(Progress{Phase: Searching, Setting: setting, Left: e.timeLeft()})
	how := s.Target.Run
	if plan.Rule.MaxMemory > 0 { // a timed run shows only its largest process
		how = s.observing(plan.CoresWanted(setting))
	}
	return s.run(ctx, plan, setting, how, s.paces.giveUpAfter(plan.Effort, setting))
}

// timeLeft is known only where limits bound the search and its race together.
func (e *exploration) timeLeft() time.Duration {
	s := e.sweep
	left := s.samplesLeft(e.rec.Effort)
	if left > mostSearched/searchShare || s.paces.runs <= 2*e.space.Dimensions() {
		return 0
	}
	return time.Duration(max(left, 0)) * s.paces.mean()
}

// keep records a run. A second failure of a setting that has never worked drops it.
func (e *exploration) keep(setting study.Setting, sample study.Sample) error {
	e.runs, e.number = e.runs+1, e.number+1
	p := e.rec.Exploring(setting)
	if sample.Failure != nil {
		failure := *sample.Failure
		failure.Final = failure.Final || failure.TimedOut || p.FailedRuns > p.N
		sample.Failure = &failure
	}
	if o := sample.Observation; o != nil && sample.Usage != nil {
		sample.Usage.Tree, sample.Observation = o.PeakTree, nil
	}
	sample.Round = e.number
	p.Add(sample)
	if e.sweep.Log == nil {
		return nil
	}
	return e.sweep.Log.Explored(e.rec, setting, sample)
}

// finalists returns as many as the runs that are left can give six rounds, or two.
// Where runs are plenty, it adds the curve that leads to the best, for its shape and its limit.
func (e *exploration) finalists() (settings []study.Setting) {
	const rounds, plenty = 6, 150
	left := e.sweep.samplesLeft(e.rec.Effort)
	best := e.model.Best()
	if left < 2 || best < 0 {
		return nil
	}
	n := int(math.Round(min(max(left/rounds, 2), mostRaced)))
	for _, i := range e.model.Finalists(n, e.rec.Rule.Tolerance) {
		settings = append(settings, e.space.Settings[i])
	}
	if e.rec.Gates.MinSpeedup > 0 {
		settings = append(settings, e.space.Settings[0])
	}
	if left >= plenty && e.sweep.paces.quickest < slowRun {
		settings = append(settings, e.curveThrough(e.space.Settings[best])...)
	}
	return settings
}

// curveThrough returns settings that differ from one in their count of workers: doubling, to one step beyond it.
func (e *exploration) curveThrough(best study.Setting) (settings []study.Setting) {
	name, ok := study.WorkerAxis(e.rec.Axes)
	if !ok {
		return nil
	}
	own, _ := quantity.Number(best.Get(name))
	next := 0.0
	for _, setting := range e.space.Settings {
		count, _ := quantity.Number(setting.Get(name))
		if count >= next && next <= 2*own && setting.Contains(best.Without(name)) && !e.failed(setting) {
			settings, next = append(settings, setting), 2*count
		}
	}
	return settings
}

func (e *exploration) failed(setting study.Setting) bool {
	return slices.ContainsFunc(e.rec.Explored, func(p study.Point) bool { return p.FailedRuns > p.N && p.Setting.Equal(setting) })
}
