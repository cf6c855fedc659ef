package result

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Metric sums up one thing that a setting's runs measured.
type Metric struct {
	Name   string    `json:"-"`
	Unit   string    `json:"unit"` // "sec" for any time, and "fraction" for any share
	Median float64   `json:"median"`
	CI     *Interval `json:"ci"`
}

// Metrics are all that a setting's runs measured. In JSON they are an object, by name.
type Metrics []Metric

// Find returns the named metric, or nil.
func (all Metrics) Find(name string) *Metric {
	for i := range all {
		if all[i].Name == name {
			return &all[i]
		}
	}
	return nil
}

func (all Metrics) MarshalJSON() ([]byte, error) {
	named := make(map[string]Metric, len(all))
	for _, m := range all {
		named[m.Name] = m
	}
	return json.Marshal(named)
}

func (all *Metrics) UnmarshalJSON(data []byte) error {
	var named map[string]Metric
	err := json.Unmarshal(data, &named)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		m := named[name]
		m.Name = name
		*all = append(*all, m)
	}
	return err
}

// A Requirement is one of a verdict's, with its limit in the unit of the points' metrics.
type Requirement struct {
	Requirement study.Requirement `json:"text"`
	Metric      string            `json:"metric"`
	Limit       float64           `json:"limit"`
}

// A Compliance says whether a setting is shown to meet every requirement. It is
// empty where there are none, and otherwise holds its own JSON.
type Compliance string

const (
	Meets  Compliance = "true"
	Breaks Compliance = "false"
	Open   Compliance = "null"
)

func (c Compliance) MarshalJSON() ([]byte, error) { return []byte(c), nil }

func (c *Compliance) UnmarshalJSON(data []byte) error {
	*c = Compliance(data)
	if *c != Meets && *c != Breaks && *c != Open {
		return fmt.Errorf("meets is %s, and not true, false or null", data)
	}
	return nil
}
