package result

// An Experiment is one part of the lab. Its studies, claims and costs name it.
type Experiment struct {
	Name     string    `json:"name"`
	Question string    `json:"question"`
	Findings []Finding `json:"findings,omitempty"`
	Advice   []string  `json:"advice,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// A Finding is a small table of figures that only one experiment has.
type Finding struct {
	Title   string   `json:"title"`
	Label   string   `json:"label"` // the heading over the rows' labels
	Columns []Column `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// A Column of a finding holds figures in one unit: "ratio", "share", or that of a metric.
type Column struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
}

// The units of columns that are not metrics.
const (
	Ratio = "ratio"
	Share = "share"
)

// A Row of a finding has a figure for each column, or nil where there is none.
type Row struct {
	Label   string    `json:"label"`
	Figures []*Figure `json:"figures"`
}

// A Figure is an estimate with its interval, if it has one.
type Figure struct {
	Value float64   `json:"value"`
	CI    *Interval `json:"ci,omitempty"`
}

// An Outcome is the judgement on a claim, a change or a gate.
type Outcome string

const (
	Holds        Outcome = "holds"
	Fails        Outcome = "fails"
	Undecided    Outcome = "undecided"
	Unmeasurable Outcome = "unmeasurable"

	Slower Outcome = "slower"
	Faster Outcome = "faster"
	Same   Outcome = "same"
)

// A Claim is a rule of thumb, put to the test.
type Claim struct {
	ID         string  `json:"id"`
	Experiment string  `json:"experiment"`
	Claim      string  `json:"claim"`
	Measured   string  `json:"measured"` // the figures, or why there are none
	Criterion  string  `json:"criterion"`
	Quoted     string  `json:"quoted,omitempty"` // what write-ups report from other machines
	Outcome    Outcome `json:"outcome"`
}

// A Cost is the price of one operation on this machine.
type Cost struct {
	Name        string    `json:"name"`
	Experiment  string    `json:"experiment"`
	Value       float64   `json:"value,omitempty"`
	Unit        string    `json:"unit"` // "sec" or "bytes"
	CI          *Interval `json:"ci,omitempty"`
	Multiple    float64   `json:"goroutine_switches,omitempty"` // the value over that of a goroutine switch
	Quoted      string    `json:"quoted,omitempty"`
	Note        string    `json:"note,omitempty"`
	Unavailable string    `json:"unavailable,omitempty"` // the reason, in place of a value
}
