package measure

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/judge/stats"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/secret"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file makes a command's evidence, from its warm-up runs and at most two more.

// spareRuns is how many runs may be taken only to be observed, the forecast's among them.
const spareRuns = 2

// An observer gathers the evidence of one record.
type observer struct {
	sweep    *sweep.Sweep
	rec      *study.Record
	evidence study.Evidence
	spare    int // runs
}

// observeThreads records a job's evidence. Being interrupted is no error: the record then keeps its timings.
func (s *session) observeThreads(ctx context.Context, j *job) error {
	rec := j.record
	o := &observer{sweep: j.sweep, rec: rec, spare: spareRuns}
	if rec.Forecast > 0 {
		o.spare--
	}
	res := judge.Study(rec)
	var err error
	if step, ok := explain.FindStep(rec, &res); ok {
		err = o.atStep(ctx, step)
	} else if v := res.Verdict; v != nil && v.SweetSpot != nil {
		o.keep(rec.Find(v.SweetSpot), true) // for its timeline
	}
	if wide := explain.PlanWideRun(rec, &res); err == nil && wide != nil {
		o.evidence.Wide = wide
		wide.Observation, wide.Missing, err = o.run(ctx, wide.Setting, wide.Cores)
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil || len(o.evidence.Profiles) == 0 && o.evidence.Wide == nil {
		return err
	}
	rec.Evidence = &o.evidence
	trimCommands(rec, s.Masker)
	return s.journal.Evidence(rec)
}

// atStep keeps a typical run of the step's larger setting, and the count of threads at each of the others.
func (o *observer) atStep(ctx context.Context, step explain.Step) error {
	first, to := o.rec.Points[step.Line[0]], o.rec.Points[step.To] // copies, whose observations may be replaced
	const tooShort = 0.03                                          // seconds, for enough looks
	if elapsed(&to) < tooShort {
		o.spare = 0
	}
	for tries := 0; o.spare > 0 && oddness(&to) > typical && (tries == 0 || first.Observation != nil); tries++ {
		if err := o.again(ctx, &to); err != nil {
			return err
		}
	}
	if first.Observation == nil && o.spare > 0 {
		if err := o.again(ctx, &first); err != nil {
			return err
		}
	}
	o.keep(&first, false)
	for _, i := range step.Line[1:] {
		if i != step.To {
			o.keep(&o.rec.Points[i], false)
		}
	}
	o.keep(&to, true)
	return nil
}

// typical is the most oddness for which a run is taken to be like the timed ones.
const typical = 1.2

// oddness returns how many times longer or shorter a point's observed run was than its timed ones.
// The first run of all has cold caches, so one that read from disk is never taken on trust.
func oddness(p *study.Point) float64 {
	if p.Observation == nil {
		return math.Inf(1)
	}
	readsDisk := slices.ContainsFunc(p.Usage, func(u study.Usage) bool { return u.DiskBytes > 0 })
	const startAndEnd = 0.01 // seconds, which a watcher sees and a timer does not
	timed, observed := elapsed(p)+startAndEnd, p.Observation.Wall+startAndEnd
	odd := max(timed/observed, observed/timed)
	cold := func(h study.Holdup) bool { return h.Wait == study.ForDiskRead && h.Seconds > 0.05*observed }
	if !readsDisk && slices.ContainsFunc(p.Observation.Holdups, cold) {
		odd *= typical
	}
	return odd
}

// elapsed returns how long a point's timed runs took, whatever they are judged by.
func elapsed(p *study.Point) float64 {
	var times []float64
	for _, u := range p.Usage {
		times = append(times, u.Elapsed)
	}
	return stats.Median(times)
}

// again observes a point once more, and keeps whichever run was the more typical.
func (o *observer) again(ctx context.Context, p *study.Point) error {
	o.spare--
	fresh := *p
	observation, missing, err := o.run(ctx, p.Setting, o.rec.CoresWanted(p.Setting))
	fresh.Observation = observation
	if oddness(&fresh) < oddness(p) {
		*p = fresh
	} else if p.Observation == nil && err == nil {
		o.spare, o.evidence.Missing = 0, []string{"Its threads were not seen: " + missing + "."}
	}
	return err
}

// run observes a setting, or says why that gave nothing.
func (o *observer) run(ctx context.Context, s study.Setting, cores int) (_ *study.Observation, missing string, _ error) {
	sample, err := o.sweep.Observe(ctx, o.rec, s, cores)
	switch {
	case errors.Is(err, sweep.ErrLimit):
		return nil, "-max-runs or -max-time left no room for a run at " + s.String(), nil
	case sample.Failure != nil:
		return nil, "the run at " + s.String() + " failed (" + sample.Failure.Reason + ")", nil
	case sample.Observation == nil:
		return nil, "the run at " + s.String() + " was too short, or /proc does not show it", err
	}
	return sample.Observation, "", nil
}

// keep adds a point's count of threads to the evidence, and with whole all that was observed of it.
func (o *observer) keep(p *study.Point, whole bool) {
	if p.Observation == nil {
		return
	}
	profile := study.Profile{Setting: p.Setting, Census: &p.Observation.Census}
	if whole {
		profile.Threads = p.Observation
	}
	o.evidence.Profiles = append(o.evidence.Profiles, profile)
}

// trimCommands drops from a record's evidence every command line that no finding names, and shortens the others.
func trimCommands(rec *study.Record, masker *secret.Masker) {
	res := judge.Each([]*study.Record{rec}).Studies[0]
	var named []study.Location
	if res.Limit != nil {
		named = res.Limit.Where
	}
	for _, b := range res.Bottlenecks {
		named = slices.Concat(named, b.Where)
	}
	for _, o := range rec.Evidence.Observations() {
		for _, h := range o.Holdups {
			for i, c := range h.Culprits {
				h.Culprits[i].Command = shorten(masker.Text(c.Command)) // in this order, or a part of a secret could stay
				if !slices.ContainsFunc(named, func(at study.Location) bool { return at.Process == c.Command }) {
					h.Culprits[i].Command = ""
				}
			}
		}
	}
}

// shorten keeps both ends of a command line, since the file that it works on tends to come last.
func shorten(line string) string {
	const longest, start = 60, 30 // characters
	if r := []rune(line); len(r) > longest {
		return string(r[:start]) + "…" + string(r[len(r)-(longest-start-1):])
	}
	return line
}
