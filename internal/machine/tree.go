package machine

// A Tree is a reading of all that descends from one process, while that is running.
type Tree struct {
	// Times are seconds since each started, and include those that have ended.
	User, System float64
	RootCPU      float64 // of that process itself, which is in no other figure

	pids []int
}
