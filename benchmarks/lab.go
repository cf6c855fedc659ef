package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
)

// lab runs the default lab on a quiet machine, and again beside a neighbour.
func lab(b *bench) error {
	quiet, err := b.runLab("quiet.jsonl")
	if err != nil {
		return err
	}
	b.target(quiet.took <= 150*time.Second, "all %d experiments in %.0f s (about two minutes)",
		len(quiet.Experiments), quiet.took.Seconds())
	b.target(quiet.lines <= 150, "a report of %d lines (at most 150)", quiet.lines)
	b.target(quiet.peakRSS() < 1<<30, "the largest run peaks at %s (under 1 GiB)", quantity.Bytes(float64(quiet.peakRSS())))
	b.target(len(quiet.undecided()) <= 3, "quiet: %d of %d claims undecided (at most 3) %v",
		len(quiet.undecided()), len(quiet.Claims), quiet.undecided())

	defer burstyCore()()
	crowded, err := b.runLab("crowded.jsonl")
	if err != nil {
		return err
	}
	b.target(len(crowded.undecided()) <= 8, "beside a bursty core: %d undecided (at most 8) in %.0f s %v",
		len(crowded.undecided()), crowded.took.Seconds(), crowded.undecided())
	return nil
}

// A labRun is the outcome of one run of the lab.
type labRun struct {
	document.Report
	took  time.Duration
	lines int // of the text report
}

func (b *bench) runLab(journal string) (*labRun, error) {
	start := time.Now()
	text, err := b.output("", b.path("sweetspot"), "lab", "-journal", b.path(journal))
	if err != nil {
		return nil, err
	}
	run := &labRun{took: time.Since(start), lines: bytes.Count(text, []byte("\n"))}
	text, err = b.output("", b.path("sweetspot"), "report", "-format", "json", b.path(journal))
	return run, cmp.Or(err, json.Unmarshal(text, &run.Report))
}

func (r *labRun) undecided() (ids []string) {
	for _, c := range r.Claims {
		if c.Outcome == result.Undecided {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (r *labRun) peakRSS() (peak int64) {
	for _, s := range r.Studies {
		for _, p := range s.Points {
			peak = max(peak, p.PeakRSS)
		}
	}
	return peak
}
