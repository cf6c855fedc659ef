package explain

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// RunsAlone says that one goroutine holds the others up. Its role tells the cause.
type RunsAlone struct {
	Role  study.Role
	Share float64 // of the time
}

func (d RunsAlone) Cause() result.Cause {
	switch d.Role {
	case study.Straggler:
		return Imbalance
	case study.Producer:
		return Producer
	}
	return Serial
}

func alone(s *signals) *result.Limit {
	t := s.after.Trace
	coreIdles := s.busy < 0.92*s.available
	// Work that is merely badly shared does not make more threads slower.
	collapses := s.speedup < 0.7 && s.growth > 2
	if t == nil || t.Wakes == 0 || !coreIdles || collapses {
		return nil
	}
	top, sum := RunsAlone{Role: study.Parent}, 0.0
	for _, role := range []study.Role{study.Parent, study.Straggler, study.Producer, study.Consumer} {
		share := t.Alone(role)
		sum += share
		if share > top.Share {
			top = RunsAlone{role, share}
		}
	}
	// One role must take a quarter of the time, and stand out among the others.
	if top.Share < 0.25 || top.Share < 0.6*sum {
		return nil
	}
	if top.Role == study.Straggler && s.slowCores() > 0 {
		return &result.Limit{Diagnosis: s.coresBusy(WaitingForSlow)}
	}
	return &result.Limit{Diagnosis: top, Where: s.aloneLines(top)}
}

// aloneLines starts from the trace, which shows where a stretch alone ends. If
// the stretch is the parent goroutine's, the CPU profile shows what fills it.
func (s *signals) aloneLines(d RunsAlone) []study.Location {
	where := soloLines(s.after.Trace, d.Role)
	parent := &study.Spent{Sites: s.after.CPU.Parent}
	own := hottest(parent.Sites)
	switch {
	case len(own) == 0 || parent.Seconds() < 0.5*d.Share*s.after.CPU.Wall:
		return where
	case d.Role == study.Parent:
		return own
	case d.Role != study.Straggler && !slices.Contains(where, own[0]):
		return append(where, own[0])
	}
	return where
}

// soloLines returns where the goroutines that ran alone in a role were seen.
func soloLines(t *study.Trace, role study.Role) []study.Location {
	if t == nil {
		return nil
	}
	var sites []study.Site
	for _, solo := range t.Solos {
		if solo.Role == role {
			sites = append(sites, study.Site{Location: solo.Location, Seconds: solo.Seconds})
		}
	}
	return hottest(sites)
}
