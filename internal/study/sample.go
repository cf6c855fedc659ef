package study

// A Sample is one run of one setting: its round, its outcome, and every metric that it gave.
type Sample struct {
	Round    int      // from 1; zero if the samples were not taken in rounds
	Failure  *Failure // nil if the run succeeded. A failed run has no readings
	Untimed  bool     // it only warmed the setting up, so it counts in no figure
	Readings []Reading
	Usage    *Usage // nil if the run was not watched

	// SlowerThan is the time in seconds at which the run was ended as a loser, if it was. It then has no readings.
	SlowerThan float64

	// PeakTree is the most bytes that its processes held at once, if it was watched.
	PeakTree int64
}

// NewSample returns a sample with one reading.
func NewSample(name string, value float64) Sample {
	return Sample{Readings: []Reading{{Name: name, Value: value}}}
}

// Timed returns the sample of a run that took so many seconds for each operation.
func Timed(seconds float64) Sample { return NewSample(Time.Unit, seconds) }

// Value returns the sample's first reading of the named metric.
func (s Sample) Value(name string) (float64, bool) {
	for _, r := range s.Readings {
		if r.Name == name {
			return r.Value, true
		}
	}
	return 0, false
}

// A Reading is the value of one metric in one run, such as its time or its B/op.
type Reading struct {
	Name  string  `json:"unit"` // which for most is also their unit
	Value float64 `json:"value"`
	In    string  `json:"in,omitempty"` // the unit, where the name does not give it
}

// Usage is what the operating system saw of a run. Times are seconds.
type Usage struct {
	// Wall, User, System and Ops describe the timed region, without its set-up.
	// Wall is zero if the region's CPU time could not be told apart.
	Wall   float64 `json:"wall,omitempty"`
	User   float64 `json:"user,omitempty"`
	System float64 `json:"system,omitempty"`
	Ops    float64 `json:"ops,omitempty"`

	// TotalPerOp is the least that a benchmark's operation took in CPU time, whether its timer was running or not.
	TotalPerOp float64 `json:"total_cpu_per_op,omitempty"`

	// The rest describe the whole process and its descendants.
	Elapsed     float64 `json:"elapsed,omitempty"`
	PeakRSS     int64   `json:"peak_rss,omitempty"`    // bytes of the largest process; zero if there is no such reading
	Voluntary   int64   `json:"voluntary,omitempty"`   // context switches made to wait
	Involuntary int64   `json:"involuntary,omitempty"` // context switches made by preemption
	DiskBytes   int64   `json:"disk_bytes,omitempty"`
	Throttled   float64 `json:"throttled,omitempty"`  // time for which the CPU quota held the cgroup back
	Outside     float64 `json:"outside,omitempty"`    // CPU time that others took; coarse, so only sums mean anything
	Stolen      float64 `json:"stolen,omitempty"`     // the part of Outside that the hypervisor took
	Crowded     bool    `json:"crowded,omitempty"`    // others took enough of the CPUs that it wanted to spoil its timing
	Leftover    bool    `json:"leftover,omitempty"`   // processes outlived the command and were ended
	Background  float64 `json:"background,omitempty"` // the part of Elapsed after the command's own process had exited

	// In a run against a server, the figures above are the server's.
	Load *LoadUsage `json:"load,omitempty"`
	Tree int64      `json:"tree,omitempty"` // bytes of all the server's processes, at the end
}

// CPU returns the processor time of the timed region.
func (u Usage) CPU() float64 { return u.User + u.System }

// A Failure says why a run gave no timing. A target returns one as an error,
// and the sweep goes on: it tries again, or drops that setting.
type Failure struct {
	Reason string `json:"reason" secret:"output"`
	Output string `json:"output,omitempty" secret:"output"` // the end of what the run printed

	// Unavailable marks something that the platform rules out, which is no fault.
	Unavailable bool `json:"unavailable,omitempty"`
	// TimedOut marks a run that was ended for taking too long.
	TimedOut bool `json:"timed_out,omitempty"`
	// Final drops the setting at once. A target sets it where another try could not clear the setting's name.
	Final bool `json:"-"`
}

func (f *Failure) Error() string { return f.Reason }
