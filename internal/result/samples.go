package result

import (
	"encoding/json"
	"strconv"
)

// Samples are a point's values in the order taken. They share the study's
// columns, and become a list of {round, value} objects only in JSON.
type Samples struct {
	Values []float64
	Rounds []int // nil if the values are simply numbered from 1
}

// Round returns the round of the i-th value.
func (s Samples) Round(i int) int {
	if s.Rounds == nil {
		return i + 1
	}
	return s.Rounds[i]
}

func (s Samples) MarshalJSON() ([]byte, error) {
	b := []byte{'['}
	for i, v := range s.Values {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(append(b, `{"round":`...), int64(s.Round(i)), 10)
		b = strconv.AppendFloat(append(b, `,"value":`...), v, 'g', -1, 64)
		b = append(b, '}')
	}
	return append(b, ']'), nil
}

func (s *Samples) UnmarshalJSON(data []byte) error {
	var list []struct {
		Round int
		Value float64
	}
	err := json.Unmarshal(data, &list)
	for _, sample := range list {
		s.Rounds, s.Values = append(s.Rounds, sample.Round), append(s.Values, sample.Value)
	}
	return err
}
