package journal

import (
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/collect/goruntime"
	"github.com/sweetspot/sweetspot/internal/collect/procfs"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file is the one place that knows the evidence of older journals. Those hold what each
// collector saw, in its own terms. The collector converts that as it does what it has just seen.

type oldEvidence struct {
	Profiles []oldProfile `json:"profiles"`
	GC       *struct {
		GOGC  string    `json:"gogc"`
		Gains []float64 `json:"gains"`
	} `json:"gc"`

	Structure    *goruntime.Structure `json:"structure"`
	OldStructure *goruntime.Structure `json:"old_structure"`
	Wide         *struct {
		procfs.WideRun
		Observation *oldObservation `json:"observation"`
	} `json:"wide"`

	Missing []string `json:"missing"`
	Crowded bool     `json:"crowded"`
}

// An oldProfile has a Go program's summary, or else a command's census and perhaps its threads.
type oldProfile struct {
	goprofile.Summary
	Census  *evidence.Census `json:"census"`
	Threads *oldObservation  `json:"threads"`
}

type oldObservation struct {
	procfs.Observation
	Holdups []struct {
		evidence.Stall
		Kind string `json:"kind"`
	} `json:"holdups"`
}

var causeOfHoldup = map[string]evidence.Cause{
	"turns": evidence.Lock, "phase": evidence.Serial, "long-task": evidence.Imbalance,
	"stage": evidence.Producer, "blocked": evidence.Waiting,
}

// migrate needs the record's samples, which come before the evidence in a journal.
func (old *oldEvidence) migrate(rec *study.Record) *study.Evidence {
	e, current := &study.Evidence{Missing: old.Missing, Crowded: old.Crowded}, rec.Current()
	for _, p := range old.Profiles {
		if old.GC != nil {
			p.LessGC = &evidence.Experiment{Change: "GOGC=" + old.GC.GOGC, Gains: old.GC.Gains}
		}
		e.Profiles = append(e.Profiles, p.migrate(current.Plan))
	}
	if old.Structure != nil {
		e.Scaling = old.Structure.Convert(current, e)
	}
	if old.OldStructure != nil {
		e.OldScaling = old.OldStructure.Convert(rec.Slice(study.Revision, study.Old), nil)
	}
	if old.Wide != nil {
		wide := old.Wide.WideRun
		wide.Observation = old.Wide.Observation.migrate()
		e.Scaling = wide.Convert(current)
	}
	return e
}

func (p oldProfile) migrate(plan study.Plan) study.Profile {
	if p.Census == nil {
		return p.Convert(plan)
	}
	migrated := study.Profile{Setting: p.Setting}
	if p.Threads != nil {
		migrated.Profile = p.Threads.migrate().Profile()
	}
	migrated.Census = p.Census
	return migrated
}

func (old *oldObservation) migrate() *procfs.Observation {
	if old == nil {
		return nil
	}
	o := old.Observation
	for _, h := range old.Holdups {
		h.Cause = causeOfHoldup[h.Kind]
		o.Stalls = append(o.Stalls, h.Stall)
	}
	return &o
}
