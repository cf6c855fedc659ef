package lab

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

// simulate measures an experiment's studies on a fake clock, for a machine of the given size.
func simulate(t *testing.T, e *Experiment, cpus int, seconds func(study.Setting) (float64, error)) *result.Result {
	opts := Options{Template: study.Plan{Machine: study.Machine{CPUs: cpus}, Rule: study.DefaultRule}}
	var records []*study.Record
	for _, d := range e.designs(newSetup(opts)) {
		rec, target := study.NewRecord(e.plan(d, opts)), sim.NewTarget(1, 0.01, seconds)
		s := sweep.Sweep{Target: target, Now: target.Now}
		if err := s.Run(t.Context(), rec, rec.Effort); err != nil {
			t.Fatal(err)
		}
		claims := judge.Questions(study.Plan{Kind: study.Observations, Claims: rec.Claims}, judge.Scope{})
		if err := s.Extend(t.Context(), rec, claims, study.Effort{Budget: 5 * time.Second}); err != nil {
			t.Fatal(err)
		}
		records = append(records, rec)
	}
	r := new(result.Result)
	Conclude(r, records)
	return r
}

func outcomes(r *result.Result) (text string) {
	for _, c := range r.Claims {
		text += " " + string(c.Outcome)
	}
	return strings.TrimSpace(text)
}

func TestEveryClaimCanBeDecidedOnAnyMachine(t *testing.T) {
	for _, cpus := range []int{2, 3, 8, 10, 128} {
		for _, e := range Experiments {
			if e == spawn {
				continue // its claim rests on readings that the simulation lacks
			}
			r := simulate(t, e, cpus, func(study.Setting) (float64, error) { return 0.002, nil })
			if got := outcomes(r); strings.Contains(got, "unmeasurable") || strings.Contains(got, "undecided") {
				t.Errorf("%s on %d CPUs: %+v", e.Name, cpus, r.Claims)
			}
		}
	}
}

func TestOutcomesFollowTheSamples(t *testing.T) {
	for _, c := range []struct {
		cpus int
		most float64 // the speedup at which the sum levels off
		want string
	}{{128, 10, "fails holds holds holds"}, {128, 128, "fails holds fails holds"}, {128, 1.15, "fails undecided holds holds"}, {1, 10, "fails unmeasurable unmeasurable holds"}} {
		r := simulate(t, sum, c.cpus, func(s study.Setting) (float64, error) {
			return 0.05 / min(float64(max(1, min(whole(s, "workers"), whole(s, study.Procs)))), c.most), nil
		})
		if got := outcomes(r); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARungThatIsRuledOutHasAReasonAndNoFigure(t *testing.T) {
	r := simulate(t, ladder, 2, func(s study.Setting) (float64, error) {
		switch s.Get("cost") {
		case "switch/vm":
			return 0, &study.Failure{Reason: "no KVM", Unavailable: true}
		case yardstick:
			return 0.001, nil
		}
		return 0.02, nil
	})
	for _, c := range r.Costs {
		if vm := c.Name == "switch/vm"; vm != (c.Unavailable == "no KVM") || vm != (c.Value == 0) || c.Name == "switch/thread" && math.Abs(c.Multiple-20) > 2 {
			t.Errorf("got %+v", c)
		}
	}
	if got := outcomes(r); got != "holds fails fails unmeasurable" {
		t.Errorf("got %s", got)
	}
}

func TestEachCacheIsMeasuredInsideItself(t *testing.T) {
	var sets []int64
	for set := int64(4 << 10); set <= 512<<20; set *= 2 {
		sets = append(sets, set)
	}
	for name, c := range map[string]struct{ sizes, want [3]int64 }{ // in KiB
		"Zen 4":    {[3]int64{32, 1024, 32768}, [3]int64{8, 256, 2048}},
		"Ice Lake": {[3]int64{48, 1280, 55296}, [3]int64{16, 256, 2048}},
		"Haswell":  {[3]int64{32, 256, 3072}, [3]int64{8, 64, 512}},
	} {
		var got [3]int64
		var below int64
		for i, size := range c.sizes {
			got[i], below = sets[inside(sets, below, size<<10, i == 2)]>>10, size<<10
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
