package study

import "slices"

// A Warning is something that a reader must know beside the answer. Each kind
// is a type that holds its figures, and only package report words it. Those
// here arise while measuring or reading; package result has those of judging.
type Warning interface{ Code() WarningCode }

// A WarningCode names a kind of warning in saved files, so it never changes.
type WarningCode string

const (
	CodeAxisGuessed  WarningCode = "axis-guessed"
	CodeCarryOver    WarningCode = "carry-over"
	CodeChanged      WarningCode = "changed"
	CodeMissing      WarningCode = "missing"
	CodeRetaken      WarningCode = "retaken"
	CodeFixedCount   WarningCode = "fixed-count"
	CodeOrderMatters WarningCode = "order-matters"
	CodeFailed       WarningCode = "failed" // a failure that belongs to no setting
	CodeNameless     WarningCode = "nameless"
	CodeNoMetric     WarningCode = "no-metric"
	CodeSearchCut    WarningCode = "search-cut"
	CodeSearchFailed WarningCode = "search-failed"
	CodeSkippedLines WarningCode = "skipped-lines"
	CodeTornJournal  WarningCode = "torn-journal"
	CodeUnmatched    WarningCode = "unmatched"
)

// LosesData reports whether warnings of this kind say that a part of a file was left out.
func (c WarningCode) LosesData() bool {
	switch c {
	case CodeFailed, CodeNameless, CodeNoMetric, CodeSkippedLines, CodeTornJournal:
		return true
	}
	return false
}

// A SavedWarning comes from a file that kept its words and not its figures.
type SavedWarning struct {
	Kind    WarningCode `json:"code"`
	Message string      `json:"message"`
}

// AxisGuessed says that a number in the benchmarks' names was taken for an axis, with no word to explain it.
type AxisGuessed struct {
	Axes    []string `json:"axes"`
	Example string   `json:"example"` // one of the names
}

// ProcsGuessed says that the number which ends a benchmark's name was taken for GOMAXPROCS.
type ProcsGuessed struct {
	Name  string
	Procs int
}

// BenchmarkFailed says that a file reports a failure, and has no result for that benchmark.
type BenchmarkFailed struct {
	Name string
	Line int
}

// NamelessResults counts the results that were left out because no name came before them.
type NamelessResults struct{ Count int }

// MetricMissing says that a benchmark was left out because it does not report the objective.
type MetricMissing struct {
	Name, Unit string
	Has        []string // the units that it does report
}

// SkippedLines lists the lines of a table that hold no measurement.
type SkippedLines struct{ Lines []int }

// TornJournal says that a journal's last line was cut short.
type TornJournal struct{}

// SearchCut says that a search ran out of time or room before it tried a value.
type SearchCut struct {
	Axis   string `json:"axis"`
	Before int    `json:"before"`
}

// SearchFailed says that a search went no further than a value that failed, above one that worked.
type SearchFailed struct {
	Axis   string `json:"axis"`
	Value  int    `json:"value"`
	Reason string `json:"reason"`
}

// NotInBase says that a benchmark does not exist at the revision that it was to be compared with.
type NotInBase struct {
	Function string `json:"function"`
	Revision string `json:"revision"`
}

// NotInNew lists the benchmarks or studies that only the old side of a comparison has.
type NotInNew struct {
	Names []string `json:"names"`
}

// FixedCount says that a count was given for benchmarks that may use RunParallel, which then batches badly.
type FixedCount struct{}

// CarryOver says that a setting runs at another speed after itself than after
// others. The sweep started afresh, and times each setting only after itself.
type CarryOver struct {
	Setting Setting `json:"setting"`
	Ratio   float64 `json:"ratio"` // its cost after itself over that after others
}

// OrderMatters is like CarryOver, for fixed rounds that could not start afresh. Nothing can be said with confidence.
type OrderMatters CarryOver

// Changed says that a resumed sweep's new samples disagree with the old, which are left out.
type Changed struct {
	Setting Setting `json:"setting"`
	Against Setting `json:"against,omitempty"` // nil if it is the setting's own cost that changed
	Ratio   float64 `json:"ratio"`             // new cost over old
	Rounds  int     `json:"rounds"`            // that are left out
}

// Retaken counts the runs that outside load disturbed, and that were taken again.
type Retaken struct {
	Runs   int `json:"runs"`
	Stolen int `json:"stolen"` // of them by the hypervisor, more than by other processes
}

func (NotInNew) Code() WarningCode        { return CodeMissing }
func (FixedCount) Code() WarningCode      { return CodeFixedCount }
func (CarryOver) Code() WarningCode       { return CodeCarryOver }
func (OrderMatters) Code() WarningCode    { return CodeOrderMatters }
func (Changed) Code() WarningCode         { return CodeChanged }
func (Retaken) Code() WarningCode         { return CodeRetaken }
func (w SavedWarning) Code() WarningCode  { return w.Kind }
func (AxisGuessed) Code() WarningCode     { return CodeAxisGuessed }
func (ProcsGuessed) Code() WarningCode    { return CodeAxisGuessed }
func (BenchmarkFailed) Code() WarningCode { return CodeFailed }
func (NamelessResults) Code() WarningCode { return CodeNameless }
func (MetricMissing) Code() WarningCode   { return CodeNoMetric }
func (SkippedLines) Code() WarningCode    { return CodeSkippedLines }
func (TornJournal) Code() WarningCode     { return CodeTornJournal }
func (SearchCut) Code() WarningCode       { return CodeSearchCut }
func (SearchFailed) Code() WarningCode    { return CodeSearchFailed }
func (NotInBase) Code() WarningCode       { return CodeUnmatched }

// HasWarning reports whether any of the warnings has the given code.
func HasWarning(warnings []Warning, code WarningCode) bool {
	return slices.ContainsFunc(warnings, func(w Warning) bool { return w.Code() == code })
}
