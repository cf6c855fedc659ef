package result

// A Fit describes throughput along one axis by a model. It never decides.
type Fit struct {
	Axis    string  `json:"axis"`
	USL     USL     `json:"usl"`
	Amdahl  *Amdahl `json:"amdahl,omitempty"`
	Largest float64 `json:"-"` // the largest load that was measured
}

// USL holds the coefficients of the Universal Scalability Law.
type USL struct {
	Contention      float64   `json:"contention"`
	Coherency       float64   `json:"coherency"`
	ThroughputAt1   float64   `json:"throughput_at_1"`
	Peak            *float64  `json:"peak"`
	ContentionCI    *Interval `json:"contention_ci"`
	CoherencyCI     *Interval `json:"coherency_ci"`
	ThroughputAt1CI *Interval `json:"throughput_at_1_ci"`
	RSquared        float64   `json:"r_squared"`
}

// At returns the model's throughput at load n.
func (u USL) At(n float64) float64 {
	return u.ThroughputAt1 * n / (1 + u.Contention*(n-1) + u.Coherency*n*(n-1))
}

// Amdahl holds the fit of Amdahl's law, which is the USL without coherency.
type Amdahl struct {
	SerialFraction   float64   `json:"serial_fraction"`
	SerialFractionCI *Interval `json:"serial_fraction_ci"`
	RSquared         float64   `json:"r_squared"`
}
