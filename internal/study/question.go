package study

// Beside its Kind, a plan can ask these of its samples. Package judge answers them.

// Gates are the conditions that a user can set. A gate fails only if the data show it to be broken.
type Gates struct {
	FailSlower   *float64 // the largest allowed slowdown at any setting, as a fraction
	MinSpeedup   float64  // the least allowed speedup at the fastest setting; zero for none
	FailForecast *float64 // the largest allowed fall in the forecast, as a fraction
	FailMissing  bool     // the new side must have all that the old has
}

// Any reports whether a gate is set.
func (g Gates) Any() bool { return g != Gates{} }

// A Claim holds if all its tests do, and fails if any does.
type Claim struct {
	Tests    []Test
	ManyCPUs bool // it means nothing on one
}

// A Test sets a quantity against a criterion.
type Test struct {
	Label string

	// The quantity is the objective's cost at Slow over that at Fast, which is the
	// speedup of Fast. With no Fast it is Slow's own reading of Metric, or of the objective.
	Slow, Fast Setting
	Metric     string
	Unit       string // in which a quantity that is no ratio is shown

	Criterion
}

// A Criterion is the open range within which a quantity is claimed to lie.
// With no lower bound Low is zero, and with no upper bound High is +Inf.
type Criterion struct{ Low, High float64 }

// Settings returns the one or two settings that the test needs.
func (t Test) Settings() []Setting {
	if t.Fast == nil {
		return []Setting{t.Slow}
	}
	return []Setting{t.Slow, t.Fast}
}
