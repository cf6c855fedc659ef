package judge

import (
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Cost asks what each setting of a study costs.
type Cost struct{}

// Needs marks the settings whose cost is not yet known to within the tolerance.
func (Cost) Needs(rec *study.Record, needs []bool) {
	for i := range rec.Points {
		ci := stats.RunningInterval(rec.Values(&rec.Points[i]), rec.Rule.Confidence)
		precise := ci != nil && ci[1] <= ci[0]*(1+rec.Rule.Tolerance)
		needs[i] = needs[i] || !precise
	}
}

// Answer returns the median of a setting's readings with its interval, or nil if there are none.
func (Cost) Answer(values []float64, rule study.Rule) *result.Figure {
	if len(values) == 0 {
		return nil
	}
	return &result.Figure{Value: stats.Median(values), CI: stats.MedianInterval(values, rule.Confidence)}
}
