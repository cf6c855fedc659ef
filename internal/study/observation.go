package study

// An Observation is what one untimed run showed of its threads and processes. Times are seconds.
type Observation struct {
	Wall  float64 `json:"wall"`
	Cores int     `json:"cores"` // of the machine, real or not, on which the holdups leave some idle

	// Work[i] is the CPU time that was used while i+1 of the cores had a thread, and Idle the time in which none had.
	Work []float64 `json:"work"`
	Idle float64   `json:"idle"`
	// Excused is the time that Work leaves out, as waiting for a mutex that only the shortage of cores caused.
	Excused float64 `json:"excused,omitempty"`
	// Longest is the most that one thread took for its work and its own sleep or I/O.
	Longest float64 `json:"longest"`
	// Waited is the time of all the working threads in sleep or I/O.
	Waited float64 `json:"waited,omitempty"`

	Census   Census   `json:"census"`
	Holdups  []Holdup `json:"holdups,omitempty"` // the largest first
	Timeline Timeline `json:"timeline"`
	Gaps     Gaps     `json:"gaps,omitzero"`

	// PeakTree is the most bytes that its processes held at once, with shared pages counted once.
	PeakTree int64 `json:"peak_tree,omitempty"`
}

// CPU returns the processor time of the whole run.
func (o *Observation) CPU() (seconds float64) {
	for _, work := range o.Work {
		seconds += work
	}
	return seconds
}

// A Census counts a run's threads, those of all its processes together.
type Census struct {
	Most    int `json:"most"`    // at once
	Working int `json:"working"` // at once, without those that only wait or keep house

	// Goroutines says that some of them are a Go program's, whose number says nothing of its workers.
	Goroutines bool `json:"goroutines,omitempty"`
	// Starved says that workers are started only as tasks arrive, so their number says nothing of the setting.
	Starved bool `json:"starved,omitempty"`
}

// Gaps say what a watcher could not see.
type Gaps struct {
	// Unseen is the share of the CPU time that no thread was seen to use.
	Unseen float64 `json:"unseen,omitempty"`
	// Blind says that it was not even seen when that time was used, so that nothing can be concluded.
	Blind bool `json:"blind,omitempty"`

	Opaque    int     `json:"opaque,omitempty"`    // threads that did not show what they waited for
	Unwatched int     `json:"unwatched,omitempty"` // threads that were hidden, or too many
	Interval  float64 `json:"interval,omitempty"`  // between looks, if that is long for the run
}

// A HoldupKind says why cores had nothing to do.
type HoldupKind string

const (
	Turns    HoldupKind = "turns"     // threads of one process run in turn
	Phase    HoldupKind = "phase"     // one thread runs alone, before or after the others
	LongTask HoldupKind = "long-task" // one of several tasks outlasts the rest, or there are too few
	Stage    HoldupKind = "stage"     // one thread is always busy, and the others work in fits
	Blocked  HoldupKind = "blocked"   // on something other than the CPU
)

// A Wait is something other than the CPU that a thread waits for.
type Wait string

const (
	ForSleep     Wait = "sleep"
	ForPipe      Wait = "pipe"
	ForSocket    Wait = "socket"
	ForDiskRead  Wait = "disk-read"
	ForDiskWrite Wait = "disk-write"
	ForSync      Wait = "fsync"
	ForFileLock  Wait = "file-lock"
	ForEvents    Wait = "events" // a timer or a descriptor, in a call that does not show which
)

// A Runtime is one whose threads have a meaning of their own.
type Runtime string

const (
	CPython   Runtime = "cpython" // with an interpreter lock
	JVM       Runtime = "jvm"
	GoRuntime Runtime = "go"
)

// A Holdup is all the time in which cores were idle for one reason.
// Its own times are those on the observation's cores.
type Holdup struct {
	Kind HoldupKind `json:"kind"`
	Wait Wait       `json:"wait,omitempty"`

	Seconds float64 `json:"seconds"`
	Lost    float64 `json:"lost"` // core-seconds

	Culprits []Culprit `json:"culprits"` // the costliest first; there is at least one
}

// A Culprit is a thread, a task or some threads of one process that kept cores idle.
type Culprit struct {
	Command string  `json:"command,omitempty"` // shortened and masked; kept only if a finding names it
	Program string  `json:"program"`           // that did the work, which the command may have started
	Thread  string  `json:"thread,omitempty"`  // if the process has several
	Runtime Runtime `json:"runtime,omitempty"`

	Threads int     `json:"threads"`         // that it stands for
	Width   float64 `json:"width,omitempty"` // threads that could run meanwhile, on average

	Seconds float64 `json:"seconds"` // its part of the holdup's
	Work    float64 `json:"work"`    // the CPU time of its whole task

	// From and To bound its part, and Start is when its task began, all as they were in the real run.
	// Spells counts the separate times that it held the cores up.
	Start  float64 `json:"start"`
	From   float64 `json:"from"`
	To     float64 `json:"to"`
	Spells int     `json:"spells"`
}

// A Timeline divides a run into columns of equal length.
type Timeline struct {
	Busy []float64 `json:"busy_cores"`
	Rows []Lane    `json:"rows"`
}

// A Lane is one thread of a timeline, or a group of them. Where they neither run nor are queued, they are blocked.
type Lane struct {
	Name    string `json:"name"`
	Threads int    `json:"threads"`
	Running Levels `json:"running"`
	Queued  Levels `json:"queued"` // waiting for a core
}

// Levels has a character for each column: a share of the time in ninths, or a space where there is no thread.
type Levels string

// At returns the share in a column, and whether there is any thread there.
func (l Levels) At(column int) (share float64, alive bool) {
	if column >= len(l) || l[column] < '0' || l[column] > '9' {
		return 0, false
	}
	return float64(l[column]-'0') / 9, true
}

// A WideRun is a run with as many workers as a forecast has cores.
type WideRun struct {
	Axis    string  `json:"axis"`
	Setting Setting `json:"setting"`
	Cores   int     `json:"cores"`

	Observation *Observation `json:"observation,omitempty"`
	Missing     string       `json:"missing,omitempty"` // why there is none
}

// Observations returns all that the evidence holds.
func (e *Evidence) Observations() (all []*Observation) {
	for _, p := range e.Profiles {
		if p.Threads != nil {
			all = append(all, p.Threads)
		}
	}
	if e.Wide != nil && e.Wide.Observation != nil {
		all = append(all, e.Wide.Observation)
	}
	return all
}
