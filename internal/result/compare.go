package result

import "github.com/sweetspot/sweetspot/internal/study"

// A Change compares one setting before and after.
type Change struct {
	Study   string        `json:"study"`
	Setting study.Setting `json:"setting"`
	Unit    string        `json:"unit"`
	Old     float64       `json:"old"`
	New     float64       `json:"new"`

	// Ratio is above 1 if the new code is slower, whichever way the metric runs.
	// Its interval is corrected for the number of changes.
	Ratio     float64   `json:"ratio"`
	RatioCI   *Interval `json:"ratio_ci"`
	P         *float64  `json:"p"`          // uncorrected, as benchstat gives it
	PAdjusted *float64  `json:"p_adjusted"` // by Holm's method
	Outcome   Outcome   `json:"outcome"`
}

// A Comparison sums up the changes.
type Comparison struct {
	Geomean    float64         `json:"geomean,omitempty"`
	Tolerance  float64         `json:"tolerance"`
	Confidence float64         `json:"confidence"`
	Summary    string          `json:"summary"`
	Moves      []Move          `json:"moves,omitempty"`
	Warnings   []study.Warning `json:"warnings,omitempty"`
}

// A Move says whether a study's sweet spot or scaling changed.
type Move struct {
	Study        string        `json:"study"`
	OldSweetSpot study.Setting `json:"old_sweet_spot"`
	NewSweetSpot study.Setting `json:"new_sweet_spot"`
	OldSpeedup   float64       `json:"old_speedup"` // from the smallest shared setting to the largest
	NewSpeedup   float64       `json:"new_speedup"`
	Scaling      Outcome       `json:"scaling"` // Slower if it scales worse than before
	Summary      string        `json:"summary"`
}

// A Gate is a condition that the user set. It holds, fails or is undecided.
type Gate struct {
	Name    string  `json:"name"` // its flag
	Limit   float64 `json:"limit"`
	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary"`
}
