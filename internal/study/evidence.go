package study

// Evidence is what profiles, a trace or a watcher showed. It comes from runs that were not timed.
type Evidence struct {
	Profiles []Profile `json:"profiles"`

	// GC is the outcome of running with less garbage collection, if that was tried.
	GC *GCTrial `json:"gc,omitempty"`

	// Structure is what emulated runs showed, if a forecast was asked for.
	// OldStructure is the same for the old side of a comparison.
	Structure    *Structure `json:"structure,omitempty"`
	OldStructure *Structure `json:"old_structure,omitempty"`

	// Wide stands in for a structure where the workload is a command.
	Wide *WideRun `json:"wide,omitempty"`

	// Missing says which evidence could not be had, and why.
	Missing []string `json:"missing,omitempty"`

	// Crowded says that outside load disturbed some run each time that it was taken, or left no time for any.
	Crowded bool `json:"crowded,omitempty"`
}

// At returns the profile of a setting, or nil. A nil Evidence has none.
func (e *Evidence) At(s Setting) *Profile {
	if e != nil {
		for i := range e.Profiles {
			if e.Profiles[i].Setting.Equal(s) {
				return &e.Profiles[i]
			}
		}
	}
	return nil
}

// ForecastCores returns the number of cores for which there is a forecast's evidence, or zero.
func (e *Evidence) ForecastCores() int {
	switch {
	case e.Structure != nil:
		return e.Structure.Cores
	case e.Wide != nil:
		return e.Wide.Cores
	}
	return 0
}

// A Recording is something that an untimed run can record. The values are those of runtime/pprof.
type Recording string

const (
	CPUProfile     Recording = "cpu"
	BlockProfile   Recording = "block"
	MutexProfile   Recording = "mutex"
	ExecutionTrace Recording = "trace"
)

// A Profile is the evidence about one setting. Each part comes from a run of its own.
type Profile struct {
	Setting Setting `json:"setting"`
	CPU     *Spent  `json:"cpu,omitempty"`   // where processor time went
	Block   *Spent  `json:"block,omitempty"` // where goroutines waited
	Mutex   *Spent  `json:"mutex,omitempty"` // where locks were held while others waited
	Trace   *Trace  `json:"trace,omitempty"`

	// A command has these in place of the rest. Threads is kept only for the setting that is explained.
	Census  *Census      `json:"census,omitempty"`
	Threads *Observation `json:"threads,omitempty"`
}

// An Activity is a kind of work or of waiting.
type Activity string

const (
	Compute   Activity = "compute"   // the program's own work
	Atomic    Activity = "atomic"    // atomic instructions, and the fast paths of locks
	Copy      Activity = "copy"      // moving or clearing memory in bulk
	Lock      Activity = "lock"      // spinning or waiting for a mutex
	Channel   Activity = "channel"   // channel and select code
	Scheduler Activity = "scheduler" // starting, parking and finding goroutines
	Wake      Activity = "wake"      // waking threads and putting them to sleep
	Allocate  Activity = "allocate"
	Collect   Activity = "collect" // the garbage collector
	Syscall   Activity = "syscall"

	Send    Activity = "send"
	Receive Activity = "receive"
	Select  Activity = "select"
	Join    Activity = "join" // WaitGroup.Wait
	Cond    Activity = "cond"
	Sleep   Activity = "sleep"
	Network Activity = "network"
)

// Spent divides the time of one run among activities and source lines.
type Spent struct {
	Wall  float64 `json:"wall"` // seconds that the timed region took
	Ops   float64 `json:"ops"`
	Sites []Site  `json:"sites"` // the largest first

	// Parent is the part of a CPU profile that ran on the benchmark's own
	// goroutine, charged to the nearest function that no other goroutine ran.
	Parent []Site `json:"parent,omitempty"`
}

// A Site is time spent on one activity, charged to the nearest line of the
// user's code. Location is zero if no such line was on the stack.
type Site struct {
	Location
	Activity Activity `json:"activity"`
	Seconds  float64  `json:"seconds"`
}

// A Location is a line of source code, or else a process.
type Location struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Text     string `json:"text"`
	Function string `json:"function,omitempty"`

	// Before and After are the text of the neighbouring lines.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`

	Process string `json:"process,omitempty"` // its command line, shortened and masked
	Thread  string `json:"thread,omitempty"`
}

// Seconds returns the time spent on the given activities, or on all if none is given.
func (s *Spent) Seconds(activities ...Activity) float64 {
	sum := 0.0
	for _, site := range s.Of(activities...) {
		sum += site.Seconds
	}
	return sum
}

// Share returns the fraction of all the time that went on the given activities.
func (s *Spent) Share(activities ...Activity) float64 {
	if total := s.Seconds(); total > 0 {
		return s.Seconds(activities...) / total
	}
	return 0
}

// Of returns the sites of the given activities, or all if none is given. A nil Spent has none.
func (s *Spent) Of(activities ...Activity) []Site {
	if s == nil {
		return nil
	}
	if len(activities) == 0 {
		return s.Sites
	}
	var sites []Site
	for _, site := range s.Sites {
		for _, a := range activities {
			if site.Activity == a {
				sites = append(sites, site)
			}
		}
	}
	return sites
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

// A Trace summarises an execution trace of the timed region, without the
// goroutines of the runtime and the test harness.
type Trace struct {
	Wall   float64 `json:"wall"`
	Idle   float64 `json:"idle"`   // seconds in which no goroutine had work
	Solos  []Solo  `json:"solos"`  // the largest first
	Waits  *Spent  `json:"waits"`  // goroutine-seconds blocked
	Wakes  int     `json:"wakes"`  // times that a goroutine was started or woken
	Active float64 `json:"active"` // goroutine-seconds running

	// Goroutines counts those that did any of the work. It is zero in the first release's journals.
	Goroutines int `json:"goroutines,omitempty"`
	// Pauses is the time for which the collector stopped the world, and Untimed that of the set-up.
	Pauses  float64 `json:"pauses,omitempty"`
	Untimed float64 `json:"untimed,omitempty"`
	// WakeUp is how long an idle core took to start a goroutine that another woke, if that happened often.
	WakeUp float64 `json:"wake_up,omitempty"`
}

// Sequential reports whether a trace shows that one goroutine does all the work.
func (t *Trace) Sequential() bool { return t != nil && t.Goroutines == 1 }

// A Solo is time in which one goroutine ran, and held the others up.
type Solo struct {
	Location         // where that goroutine was next seen
	Role     Role    `json:"role"`
	Seconds  float64 `json:"seconds"`
}

// Alone returns the fraction of the trace in which a goroutine in the given role ran alone.
func (t *Trace) Alone(role Role) float64 {
	if t == nil || t.Wall <= 0 {
		return 0
	}
	sum := 0.0
	for _, s := range t.Solos {
		if s.Role == role {
			sum += s.Seconds
		}
	}
	return sum / t.Wall
}

// A GCTrial compares a setting with itself under a higher GOGC.
type GCTrial struct {
	GOGC  string    `json:"gogc"`
	Gains []float64 `json:"gains"` // speedup in each pair of runs
}
