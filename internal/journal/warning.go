package journal

import (
	"cmp"
	"encoding/json"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A warning holds the figures of a warning that measuring can give, or else its words.
type warning struct {
	Code    study.WarningCode `json:"code"`
	Message string            `json:"message,omitempty"`
	Figures json.RawMessage   `json:"figures,omitempty"`
}

// decoders has each kind of warning that a journal keeps. One that came from reading the journal is not among them.
var decoders = map[study.WarningCode]func([]byte) (study.Warning, error){
	study.CodeAxisGuessed:  decodeAs[study.AxisGuessed],
	study.CodeCarryOver:    decodeAs[study.CarryOver],
	study.CodeChanged:      decodeAs[study.Changed],
	study.CodeFixedCount:   decodeAs[study.FixedCount],
	study.CodeMissing:      decodeAs[study.NotInNew],
	study.CodeOrderMatters: decodeAs[study.OrderMatters],
	study.CodeRetaken:      decodeAs[study.Retaken],
	study.CodeSearchCut:    decodeAs[study.SearchCut],
	study.CodeSearchFailed: decodeAs[study.SearchFailed],
	study.CodeUnmatched:    decodeAs[study.NotInBase],
}

func decodeAs[W study.Warning](figures []byte) (study.Warning, error) {
	var w W
	err := json.Unmarshal(figures, &w)
	return w, err
}

func encodeWarning(w study.Warning) warning {
	if saved, ok := w.(study.SavedWarning); ok {
		return warning{Code: saved.Kind, Message: saved.Message}
	}
	figures, _ := json.Marshal(w) // they are strings and finite numbers
	return warning{Code: w.Code(), Figures: figures}
}

func encodeWarnings(warnings []study.Warning) []warning {
	var all []warning
	for _, w := range warnings {
		if decoders[w.Code()] != nil {
			all = append(all, encodeWarning(w))
		}
	}
	return all
}

// decode falls back on a warning's words, or its code, if its figures cannot be read.
func (w warning) decode() study.Warning {
	if decoder := decoders[w.Code]; decoder != nil && w.Figures != nil {
		if decoded, err := decoder(w.Figures); err == nil {
			return decoded
		}
	}
	return study.SavedWarning{Kind: w.Code, Message: cmp.Or(w.Message, string(w.Code))}
}
