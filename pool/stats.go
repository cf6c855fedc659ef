package pool

// Stats describe a pool at one moment.
type Stats struct {
	Limit      int     // how many tasks may run at once
	Throughput float64 // tasks completed each second, since the previous Stats
	Reason     Reason  // why the limit is what it is
}

// A Reason says why a pool has its limit. It prints as a phrase.
type Reason string

const (
	Starting  Reason = "too few tasks have ended to tell"
	Growing   Reason = "more workers have been faster"
	Enough    Reason = "more workers are no faster"
	Slows     Reason = "more workers are slower"
	Computing Reason = "the tasks keep every core busy"
	Probing   Reason = "trying another limit, in case the work has changed"
	Producer  Reason = "tasks arrive no faster"
	Refused   Reason = "more tasks at once were refused"
	Memory    Reason = "the heap is near its limit"
	Stalled   Reason = "nothing was ending, so tasks may be waiting for each other"
	AtMin     Reason = "it is held at Min"
	AtMax     Reason = "it is held at Max"
	IsFixed   Reason = "it is fixed"
)
