package goprofile

import (
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/study"
)

// The JSON names here are those under which older journals hold these types.

// A Summary is what was recorded at one setting. Each part comes from a run of its own, and may be nil.
type Summary struct {
	Setting study.Setting         `json:"setting"`
	CPU     *evidence.TimeProfile `json:"cpu"`
	Block   *evidence.TimeProfile `json:"block"` // where goroutines waited
	Mutex   *evidence.TimeProfile `json:"mutex"` // where locks were held while others waited
	Trace   *Trace                `json:"trace"`
	LessGC  *evidence.Experiment  `json:"-"`
}

// A Trace sums up an execution trace of the timed region, without the goroutines of the runtime and the test harness.
type Trace struct {
	Wall   float64               `json:"wall"`
	Idle   float64               `json:"idle"`   // seconds in which no goroutine had work
	Solos  []Solo                `json:"solos"`  // the largest first
	Waits  *evidence.TimeProfile `json:"waits"`  // goroutine-seconds blocked
	Wakes  int                   `json:"wakes"`  // times that a goroutine was started or woken
	Active float64               `json:"active"` // goroutine-seconds running

	// Goroutines counts those that did any of the work.
	Goroutines int `json:"goroutines"`
	// Pauses is the time for which the collector stopped the world, and Untimed that of the set-up.
	Pauses  float64 `json:"pauses"`
	Untimed float64 `json:"untimed"`
	// WakeUp is how long an idle core took to start a goroutine that another woke, if that happened often.
	WakeUp float64 `json:"wake_up"`
}

func (t *Trace) oneWorker() bool { return t != nil && t.Goroutines == 1 }

// A Solo is time in which one goroutine ran, and held the others up.
type Solo struct {
	evidence.Frame         // where that goroutine was next seen
	Role           Role    `json:"role"`
	Seconds        float64 `json:"seconds"`
}

// A Role is the part that a goroutine plays while it is the only one with work to do.
type Role string

const (
	Parent    Role = "parent"    // it starts the workers, and none of them has work
	Straggler Role = "straggler" // it is a worker whose siblings have finished
	Producer  Role = "producer"  // others are waiting to receive from it
	Consumer  Role = "consumer"  // others are waiting to send to it
	Holder    Role = "holder"    // others are waiting for a lock
)

// alone returns for how long goroutines ran alone in a role, and where they were seen.
func (t *Trace) alone(role Role) (seconds float64, _ []evidence.Frame) {
	var sites []evidence.Site
	for _, solo := range t.Solos {
		if solo.Role == role {
			seconds, sites = seconds+solo.Seconds, append(sites, evidence.Site{Frame: solo.Frame, Seconds: solo.Seconds})
		}
	}
	return seconds, evidence.Hottest(sites)
}
