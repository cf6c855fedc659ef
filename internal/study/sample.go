package study

// A Sample is one measurement of one setting.
type Sample struct {
	Round  int       `json:"round"`
	Value  float64   `json:"value"`
	Usage  *Usage    `json:"usage,omitempty"`
	Extras []Reading `json:"extras,omitempty"`
}

// A Reading is a secondary figure that came with a sample, such as B/op.
type Reading struct {
	Unit  string  `json:"unit"`
	Value float64 `json:"value"`
}

// Usage is what the operating system saw of a run. Times are seconds.
type Usage struct {
	// Wall, User, System and Ops describe the timed region, without its set-up.
	// Wall is zero if the region's CPU time could not be told apart.
	Wall   float64 `json:"wall,omitempty"`
	User   float64 `json:"user,omitempty"`
	System float64 `json:"system,omitempty"`
	Ops    float64 `json:"ops,omitempty"`

	// The rest describe the whole process and its descendants.
	Elapsed     float64 `json:"elapsed,omitempty"`
	PeakRSS     int64   `json:"peak_rss,omitempty"`    // bytes; zero if the platform has no such reading
	Voluntary   int64   `json:"voluntary,omitempty"`   // context switches made to wait
	Involuntary int64   `json:"involuntary,omitempty"` // context switches made by preemption
	DiskBytes   int64   `json:"disk_bytes,omitempty"`
	Throttled   float64 `json:"throttled,omitempty"` // time for which the CPU quota held the cgroup back
	Outside     float64 `json:"outside,omitempty"`   // CPU time that others took; coarse, so only sums mean anything
	Leftover    bool    `json:"leftover,omitempty"`  // processes outlived the command and were ended
}

// CPU returns the processor time of the timed region.
func (u Usage) CPU() float64 { return u.User + u.System }

// A Failure says why a setting gave no sample. A target returns one as an
// error to drop that setting and let the sweep go on.
type Failure struct {
	Reason string `json:"reason"`
	Output string `json:"output,omitempty"` // the end of what the run printed

	// Unavailable marks something that the platform rules out, which is no fault.
	Unavailable bool `json:"unavailable,omitempty"`
}

func (f *Failure) Error() string { return f.Reason }

// A Point is a setting with its samples. The samples are kept as columns,
// because a file can hold millions.
type Point struct {
	Setting Setting
	Values  []float64
	Rounds  []int // of each value, ascending; nil if the samples were not taken in rounds
	Usage   []Usage
	Extras  []Series
	Failure *Failure

	// Digest is set if Values holds only the mean of samples that are lost.
	Digest *Digest
}

// A Series is a point's secondary readings in one unit.
type Series struct {
	Unit   string
	Values []float64
}

// A Digest is what an old benchstat table keeps beside a mean.
type Digest struct {
	Spread float64 // the largest deviation from the mean, as a fraction of it
	N      int     // zero if not given
	P      float64 // against the old column; negative if not given
}

// Add appends a sample to p.
func (p *Point) Add(s Sample) {
	p.Values = append(p.Values, s.Value)
	if s.Round > 0 {
		p.Rounds = append(p.Rounds, s.Round)
	}
	if s.Usage != nil {
		p.Usage = append(p.Usage, *s.Usage)
	}
	for _, r := range s.Extras {
		p.AddExtra(r)
	}
}

// AddExtra appends a secondary reading to its series.
func (p *Point) AddExtra(r Reading) {
	for i := range p.Extras {
		if p.Extras[i].Unit == r.Unit {
			p.Extras[i].Values = append(p.Extras[i].Values, r.Value)
			return
		}
	}
	p.Extras = append(p.Extras, Series{r.Unit, []float64{r.Value}})
}

// OK reports whether p has samples and never failed.
func (p *Point) OK() bool { return p.Failure == nil && len(p.Values) > 0 }

// PeakRSS returns the most memory that any run held, or zero if unknown.
func (p *Point) PeakRSS() int64 {
	var peak int64
	for _, u := range p.Usage {
		peak = max(peak, u.PeakRSS)
	}
	return peak
}

// Ratios returns cost(a)/cost(b) for each round in which both ran, in round order.
func (m Metric) Ratios(a, b *Point) []float64 {
	var ratios []float64
	for i, j := 0, 0; i < len(a.Rounds) && j < len(b.Rounds); {
		switch {
		case a.Rounds[i] < b.Rounds[j]:
			i++
		case a.Rounds[i] > b.Rounds[j]:
			j++
		default:
			ratios = append(ratios, m.Cost(a.Values[i])/m.Cost(b.Values[j]))
			i, j = i+1, j+1
		}
	}
	return ratios
}
