package journal

import "github.com/sweetspot/sweetspot/internal/study"

// A warning holds the figures of a warning that measuring can give, or else its words.
type warning struct {
	Code    study.WarningCode `json:"code"`
	Message string            `json:"message,omitempty"`

	AxisGuessed  *study.AxisGuessed  `json:"axis_guessed,omitempty"`
	SearchCut    *study.SearchCut    `json:"search_cut,omitempty"`
	SearchFailed *study.SearchFailed `json:"search_failed,omitempty"`
	NotInBase    *study.NotInBase    `json:"not_in_base,omitempty"`
}

func encodeWarnings(warnings []study.Warning) []warning {
	var all []warning
	for _, w := range warnings {
		saved := warning{Code: w.Code()}
		switch w := w.(type) {
		case study.SavedWarning:
			saved.Message = w.Message
		case study.AxisGuessed:
			saved.AxisGuessed = &w
		case study.SearchCut:
			saved.SearchCut = &w
		case study.SearchFailed:
			saved.SearchFailed = &w
		case study.NotInBase:
			saved.NotInBase = &w
		default:
			continue // it came from reading the journal, and is no part of what was measured
		}
		all = append(all, saved)
	}
	return all
}

func (w warning) decode() study.Warning {
	switch {
	case w.AxisGuessed != nil:
		return *w.AxisGuessed
	case w.SearchCut != nil:
		return *w.SearchCut
	case w.SearchFailed != nil:
		return *w.SearchFailed
	case w.NotInBase != nil:
		return *w.NotInBase
	}
	return study.SavedWarning{Kind: w.Code, Message: w.Message}
}
