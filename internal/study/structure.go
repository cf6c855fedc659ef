package study

// A Structure is what a workload showed when it ran on emulated cores.
type Structure struct {
	Setting Setting `json:"setting"` // without its limits on threads
	Cores   int     `json:"cores"`   // that the forecast is for

	// Sequential says that one goroutine does all the work, so that nothing was emulated.
	Sequential bool `json:"sequential,omitempty"`

	Runs     []Emulation `json:"runs,omitempty"`
	Suspects []Suspect   `json:"suspects,omitempty"` // each as it showed once those before it were relieved

	// Trials are real runs on one core and on those at hand, taken where the sweep has no such pair.
	Trials []Trial `json:"trials,omitempty"`

	// Missing says why there are no runs.
	Missing string `json:"missing,omitempty"`
}

// An Emulation is one run on emulated cores. Times are seconds for each operation.
type Emulation struct {
	Cores int `json:"cores"`

	// AtHand says that runtime.NumCPU was this machine's, as in the runs that the forecast is checked by.
	// Otherwise it was the forecast's, however few cores were in use.
	AtHand bool `json:"at_hand,omitempty"`
	// Relieved lists the suspects that were taken out of the way, by their positions.
	Relieved []int `json:"relieved,omitempty"`
	// SlowWakes says that each idle core was asleep, and took time to wake.
	// On the cores at hand, that is the time that they were seen to take.
	SlowWakes bool `json:"slow_wakes,omitempty"`

	Elapsed    float64 `json:"elapsed"`
	Jitter     float64 `json:"jitter"`     // that interrupts of the real core seem to have added, and Elapsed leaves out
	Work       float64 `json:"work"`       // of the program's goroutines
	Background float64 `json:"background"` // of the collector's, which took no emulated core
	Doubt      float64 `json:"doubt"`      // the most of the work that may be the emulator's own
}

// Busy returns how many cores the run kept busy, on average.
func (e Emulation) Busy() float64 { return e.Work / e.Elapsed }

// A Trial is a pair of real runs, in seconds for each operation.
type Trial struct {
	Cores int     `json:"cores"`
	One   float64 `json:"one"`
	All   float64 `json:"all"`

	CPUGrowth float64 `json:"cpu_growth,omitempty"` // in the CPU time of an operation, if that is known
}

// A SuspectKind says what kept emulated cores idle.
type SuspectKind string

const (
	Goroutines SuspectKind = "goroutines" // the work of those that are started at one place
	Mutex      SuspectKind = "mutex"
	Semaphore  SuspectKind = "semaphore" // a channel that is used as one, or as a lock
	Outside    SuspectKind = "outside"   // sleep or I/O
)

// A Suspect is something that others waited for while cores were idle. Only a
// run in which it is relieved shows whether it matters. Times are seconds for
// each operation. A goroutine is inside it while it runs, or holds the lock.
type Suspect struct {
	Kind SuspectKind `json:"kind"`

	Elapsed  float64 `json:"elapsed"` // of the run in which it showed
	Work     float64 `json:"work"`    // of all goroutines in that run
	Path     float64 `json:"path"`    // its time on the critical path
	Active   float64 `json:"active"`  // with some goroutine inside
	Occupied float64 `json:"occupied"`
	Most     int     `json:"most"`               // inside at once
	Capacity int     `json:"capacity,omitempty"` // of a semaphore

	Beside float64 `json:"beside,omitempty"` // the part of Occupied in which another goroutine ran too
	Sends  float64 `json:"sends,omitempty"`  // on channels, by its goroutines, for each operation

	// Where lists the lines that take the lock, or that start the goroutines. The benchmark's own has none.
	Where []Location `json:"where,omitempty"`
	// Inside divides the time within it, the largest part first.
	Inside []Spot `json:"inside,omitempty"`
}

// A Spot is a line at which some of a suspect's time goes.
type Spot struct {
	Location
	Share  float64 `json:"share"`
	Calls  string  `json:"calls,omitempty"` // the function in which most of it goes, if the line calls one
	Asleep bool    `json:"asleep,omitempty"`

	// From is the outermost of the user's lines that lead to it, if that is another.
	From Location `json:"from,omitzero"`
}
