package result

import "github.com/sweetspot/sweetspot/internal/study"

// An Experiment is a group of studies with one question. Its studies, claims and costs name it.
// Its words are its author's, and pass through.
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

// A Claim is a rule of thumb, put to the test.
type Claim struct {
	ID, Experiment string
	Text           string
	Quoted         string // what write-ups report from other machines

	Outcome  Outcome
	Tests    []Tested
	Obstacle *Obstacle // why there are no figures
}

// Tested is one test of a claim, with what was measured.
type Tested struct {
	study.Test
	Figure     // valid however long sampling went on
	Rounds int // zero if there is no figure
}

// An Obstacle says why a claim could not be tested.
type Obstacle struct {
	Kind    ObstacleKind
	Setting study.Setting // if it lies with one
	Reason  string        // of that setting's failure
}

// An ObstacleKind is a kind of Obstacle.
type ObstacleKind int

const (
	NotReached    ObstacleKind = iota // its study never started
	OneCPU                            // it is about several
	LeftOut                           // the study lacks the setting
	SettingFailed                     // or is unavailable here
	NoReading                         // the setting ran, and gave no such metric
)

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
