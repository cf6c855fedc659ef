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

// alone returns the loss from goroutines that run alone in a role, at the given share of the cores.
func (s *signals) alone(role study.Role, share float64) result.Loss {
	if role == study.Straggler && s.slowCores() > 0 {
		return result.Loss{Diagnosis: s.coresIn(WaitingForSlow), Share: share}
	}
	d := RunsAlone{role, s.after.Trace.Alone(role)}
	return result.Loss{Diagnosis: d, Where: s.aloneLines(d), Share: share}
}

// aloneLines starts from the trace, which shows where a stretch alone ends. If
// the stretch is the parent goroutine's, the CPU profile shows what fills it.
func (s *signals) aloneLines(d RunsAlone) []study.Location {
	where := soloLines(s.after.Trace, d.Role)
	parent := &study.Spent{}
	if s.after.CPU != nil {
		parent.Sites = s.after.CPU.Parent
	}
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
