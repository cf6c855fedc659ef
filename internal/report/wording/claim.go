package wording

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
)

func claim(c result.Claim) document.Claim {
	return document.Claim{
		ID: c.ID, Experiment: c.Experiment, Claim: c.Text, Quoted: c.Quoted, Outcome: c.Outcome,
		Measured: measured(c), Figure: deciding(c), Criterion: criteria(c.Tests),
	}
}

// measured gives each test's figure, or says why there are none.
func measured(c result.Claim) string {
	if c.Obstacle != nil {
		return obstacle(c.Obstacle)
	}
	var figures []string
	for _, t := range c.Tests {
		figure := "no samples"
		if t.CI != nil {
			figure = fmt.Sprintf("%s (%s to %s)", tested(t, t.Value), tested(t, t.CI[0]), tested(t, t.CI[1]))
		} else if t.Rounds > 0 {
			figure = fmt.Sprintf("%s (from only %s)", tested(t, t.Value), english.Plural(t.Rounds, "round"))
		}
		figures = append(figures, strings.TrimSpace(t.Label+" "+figure))
	}
	return strings.Join(figures, ", ")
}

// deciding gives the figure that is nearest to breaking the claim, or furthest past that. It is "" if there is none.
func deciding(c result.Claim) string {
	if c.Obstacle != nil || slices.ContainsFunc(c.Tests, func(t result.Tested) bool { return t.Rounds == 0 }) {
		return ""
	}
	if c.Tests[0].Unit != "" { // they are different quantities, so none stands for the rest
		return list(c.Tests, func(t result.Tested) string { return tested(t, t.Value) })
	}
	leeway := func(t result.Tested) float64 { return min(t.Value/t.Low, t.High/t.Value) }
	worst := slices.MinFunc(c.Tests, func(a, b result.Tested) int { return cmp.Compare(leeway(a), leeway(b)) })
	if len(c.Tests) > 1 {
		return tested(worst, worst.Value) + " at worst"
	}
	return tested(worst, worst.Value)
}

func obstacle(o *result.Obstacle) string {
	switch o.Kind {
	case result.OneCPU:
		return "it needs two CPUs, and this process may use one"
	case result.LeftOut:
		return fmt.Sprintf("it needs %s, which -p left out", o.Setting)
	case result.SettingFailed:
		return fmt.Sprintf("%s could not be measured: %s", o.Setting, o.Reason)
	case result.NoReading:
		return "it needs a larger size than -p gave"
	}
	return "not reached"
}

// criteria gives the tests' bounds, each once.
func criteria(tests []result.Tested) string {
	var all []string
	for _, t := range tests {
		if b := bounds(t); !slices.Contains(all, b) {
			all = append(all, b)
		}
	}
	text := strings.Join(all, " and ")
	if len(all) < len(tests) {
		text += " each"
	}
	return text
}

func bounds(t result.Tested) string {
	switch {
	case t.Low == 0:
		return "< " + tested(t, t.High)
	case math.IsInf(t.High, 1):
		return "> " + tested(t, t.Low)
	}
	return tested(t, t.Low) + " to " + tested(t, t.High)
}

// tested formats a value of a test's quantity.
func tested(t result.Tested, v float64) string {
	if t.Unit == "" {
		return quantity.Ratio(v)
	}
	return quantity.Value(v, t.Unit)
}
