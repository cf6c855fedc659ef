// Package surface models a cost over many settings from a few noisy runs, by a
// Gaussian process. It says which setting is worth trying next, which deserve a
// race, and which axes matter. Its estimates guide a search, and give no confidence.
package surface

import (
	"math"
	"slices"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A Space is the settings among which a search chooses, from the smallest.
type Space struct {
	Settings []study.Setting

	features []feature
	places   [][]float64    // each setting's value of each feature
	ranks    [][]int        // and the position of its value on each axis that varies
	index    map[string]int // by a setting's key
}

// A feature is one way in which settings can be near each other.
type feature struct {
	axes []string // one, or two whose product it is
	word bool     // its values are the same or different, and no more
}

// mostMultiplied bounds the axes whose products are features, since each costs time and data to fit.
const mostMultiplied = 4

// NewSpace returns the space of some settings of the axes.
func NewSpace(axes []study.Axis, settings []study.Setting) *Space {
	s := &Space{
		Settings: settings, index: map[string]int{},
		places: make([][]float64, len(settings)), ranks: make([][]int, len(settings)),
	}
	for i, setting := range settings {
		s.index[setting.Key()] = i
	}
	var amounts []study.Axis
	for _, a := range axes {
		if len(a.Values) < 2 {
			continue
		}
		for i, setting := range settings {
			s.ranks[i] = append(s.ranks[i], slices.Index(a.Values, setting.Get(a.Name)))
		}
		at := positions(a)
		s.add(feature{[]string{a.Name}, a.Kind() == study.Word}, func(setting study.Setting) float64 {
			return at[slices.Index(a.Values, setting.Get(a.Name))]
		})
		if logs(a) != nil && len(amounts) < mostMultiplied {
			amounts = append(amounts, a)
		}
	}
	for i, a := range amounts {
		for _, b := range amounts[i+1:] {
			s.addProduct(a, b)
		}
	}
	return s
}

func (s *Space) add(f feature, place func(study.Setting) float64) {
	s.features = append(s.features, f)
	for i, setting := range s.Settings {
		s.places[i] = append(s.places[i], place(setting))
	}
}

// addProduct lets the model follow a ridge along which two amounts trade off, as processes and threads do.
func (s *Space) addProduct(a, b study.Axis) {
	as, bs := logs(a), logs(b)
	span := max(as[len(as)-1]-as[0], bs[len(bs)-1]-bs[0])
	s.add(feature{axes: []string{a.Name, b.Name}}, func(setting study.Setting) float64 {
		return (as[slices.Index(a.Values, setting.Get(a.Name))] + bs[slices.Index(b.Values, setting.Get(b.Name))]) / span
	})
}

// logs returns the logarithms of an axis's values, or nil unless they are positive amounts that rise.
func logs(a study.Axis) []float64 {
	var all []float64
	for i, value := range a.Values {
		amount, ok := quantity.Number(value)
		if !ok || amount <= 0 || i > 0 && math.Log(amount) <= all[i-1] {
			return nil
		}
		all = append(all, math.Log(amount))
	}
	return all
}

// positions places an axis's values from 0 to 1. Amounts go halfway between
// their rank and their logarithm, so that 1 to 2 is a longer step than 9 to 10.
func positions(a study.Axis) []float64 {
	last, sizes := len(a.Values)-1, logs(a)
	at := make([]float64, len(a.Values))
	for i := range at {
		at[i] = float64(i) / float64(last)
		if sizes != nil {
			at[i] = (at[i] + (sizes[i]-sizes[0])/(sizes[last]-sizes[0])) / 2
		}
	}
	return at
}

// Index returns the position of a setting, and whether it is in the space.
func (s *Space) Index(setting study.Setting) (int, bool) {
	i, ok := s.index[setting.Key()]
	return i, ok
}

// Dimensions returns how many axes vary.
func (s *Space) Dimensions() int {
	n := 0
	for _, f := range s.features {
		if len(f.axes) == 1 {
			n++
		}
	}
	return n
}

// distance returns the squared distance between two settings, with a weight for each feature.
func (s *Space) distance(i, j int, weights []float64) float64 {
	a, b, sum := s.places[i], s.places[j], 0.0
	for f, weight := range weights {
		d := a[f] - b[f]
		if d != 0 && s.features[f].word {
			d = 0.5 // as far as from the middle of an axis to its end
		}
		sum += weight * d * d
	}
	return sum
}

// adjacent reports whether two settings differ on at most two axes, and on each by one step or one word.
func (s *Space) adjacent(i, j int) bool {
	differ := 0
	for f, rank := range s.ranks[i] {
		steps := max(rank-s.ranks[j][f], s.ranks[j][f]-rank)
		if steps > 1 && !s.features[f].word {
			return false
		}
		differ += min(steps, 1)
	}
	return differ <= 2
}

// Middle returns the setting nearest to the middle of those that are allowed.
// It is seldom the slowest or the one that fails, so it is the first to run.
func (s *Space) Middle(allowed []int) int {
	centre := make([]float64, s.Dimensions())
	for f := range centre {
		for _, i := range allowed {
			centre[f] += s.places[i][f] / float64(len(allowed))
		}
	}
	return highest(allowed, func(i int) (nearness float64) {
		for f, c := range centre {
			nearness -= math.Abs(s.places[i][f] - c)
		}
		return nearness
	})
}

// highest returns the first of the settings with the highest score, or -1 if there are none.
func highest(settings []int, score func(int) float64) int {
	best, top := -1, math.Inf(-1)
	for _, i := range settings {
		if v := score(i); best < 0 || v > top {
			best, top = i, v
		}
	}
	return best
}
