package report

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/chart"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/study"
)

// forecastFigures draws the speedup over one core: as measured, and beyond that as forecast.
// Both axes are logarithmic, so that this machine's few cores and the whole ideal line can be seen.
func forecastFigures(s *document.Study) []figure {
	f := s.Forecast
	if f == nil || len(f.Curve) == 0 {
		return nil
	}
	measured := chart.Series{Name: "measured", Points: measuredByCores(s)}
	last := measured.Points[len(measured.Points)-1]
	forecast := chart.Series{Name: "forecast", Stroke: chart.Forecast, Points: []chart.Point{{X: last.X, Y: last.Y}}}
	for _, e := range f.Curve {
		if e.Range == nil {
			continue
		}
		tip := fmt.Sprintf("forecast for %d cores\nabout %s×, from %s to %s",
			e.Cores, quantity.Rounded(e.Speedup), quantity.Rounded(e.Range[0]), quantity.Rounded(e.Range[1]))
		point := chartPoint(e.Speedup, e.Range, tip)
		point.X = float64(e.Cores)
		forecast.Points = append(forecast.Points, point)
	}
	all := float64(f.Cores)
	l := chart.Lines{
		Title: "Speedup over one core: measured, and forecast",
		X:     chart.Axis{Label: "cores", Log: true},
		Y:     chart.Axis{Log: true, Format: timesLabel},
		Series: []chart.Series{measured, forecast,
			{Name: "ideal", Stroke: chart.Ideal, Points: []chart.Point{{X: 1, Y: 1}, {X: all, Y: all}}}},
	}
	for _, p := range slices.Concat(measured.Points, forecast.Points[1:]) {
		l.X.Ticks = append(l.X.Ticks, chart.Tick{Value: p.X, Label: plain(p.X)})
	}
	for i, b := range s.Bottlenecks {
		if b.Ceiling > 0 {
			label := fmt.Sprintf("%d. %s %s×", i+1, Clean(string(b.Cause)), quantity.Rounded(b.Ceiling))
			l.Ceilings = append(l.Ceilings, chart.Tick{Value: b.Ceiling, Label: label})
		}
	}
	return []figure{lines(l)}
}

// measuredByCores returns the measured speedups of the forecast's setting, from one core to those of its check.
func measuredByCores(s *document.Study) []chart.Point {
	f := s.Forecast
	point := func(cores int, speedup float64) chart.Point {
		tip := "measured on " + english.Plural(cores, "core") + "\n" + quantity.Ratio(speedup)
		return chart.Point{X: float64(cores), Y: speedup, Tip: tip}
	}
	points := []chart.Point{point(1, 1)}
	if f.Check == nil {
		return points
	}
	on := func(cores int) float64 {
		setting := f.Setting.With(study.Procs, fmt.Sprint(cores))
		if len(f.Over) == 1 {
			setting = f.Over.With(f.Over[0].Axis, fmt.Sprint(cores))
		}
		if p := s.Points.Find(setting); p.Measured() {
			return p.Speedup
		}
		return 0
	}
	for cores := 2; cores < min(f.Check.Cores, study.MaxSettings) && on(1) > 0; cores++ {
		if on(cores) > 0 {
			points = append(points, point(cores, on(cores)/on(1)))
		}
	}
	return append(points, point(f.Check.Cores, f.Check.Measured))
}
