package evidence

// A Timeline divides a run into columns of equal length.
type Timeline struct {
	Seconds float64   `json:"seconds"`
	Busy    []float64 `json:"busy_cores"`
	Rows    []Lane    `json:"rows"`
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
