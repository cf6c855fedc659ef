package surface

import (
	"math"
	"slices"
)

// An Influence says which axes the cost was seen to depend on, and how.
type Influence struct {
	Matter, Idle []string    // axes
	Products     [][2]string // pairs of which only the product matters
	Together     [][2]string // other pairs, in which what one gains depends on the other
}

const (
	// A simpler model is rejected if the data are this much less likely under it, as a logarithm: about 150 times.
	rejected = 5
	// It is as good if they are at most this much less likely.
	asLikely = 1.5
	// runsPerAxis is the fewest from which the models can be told apart.
	runsPerAxis = 6
)

// Influences sets simpler models against the full one. It returns nil if there are too few runs.
// An axis in neither list is in doubt.
func Influences(s *Space, trials []Trial) *Influence {
	data := runData(trials)
	if len(data) < runsPerAxis*s.Dimensions() || s.Dimensions() < 2 {
		return nil
	}
	full := newProcess(s, 0.5, 0.03, 0.02)
	full.data = data
	full.tune(fromAfar...)
	full.doubtSlowRuns()
	likelihood := full.tune(1, 0.5)
	// loss returns how much worse a model fits whose terms each have only some of the features.
	loss := func(terms ...func(feature) bool) float64 {
		simpler := &process{space: s, data: full.data, params: slices.Clone(full.params), usual: full.usual}
		for _, keeps := range terms {
			part := make([]bool, len(s.features))
			for i, f := range s.features {
				part[i] = keeps(f)
			}
			simpler.parts = append(simpler.parts, part)
		}
		return likelihood - simpler.tune(2, 1)
	}

	in := new(Influence)
	for _, f := range s.features[:s.Dimensions()] {
		axis := f.axes[0]
		switch lost := loss(without(axis)); {
		case lost > rejected:
			in.Matter = append(in.Matter, axis)
		case lost < asLikely && s.covered(axis, data):
			in.Idle = append(in.Idle, axis)
		}
	}
	for i, a := range in.Matter[:min(len(in.Matter), mostMultiplied)] {
		for _, b := range in.Matter[i+1 : min(len(in.Matter), mostMultiplied)] {
			pair := [2]string{a, b}
			switch {
			case loss(without(a), without(b)) <= rejected:
			case slices.ContainsFunc(s.features, isProduct(pair)) && loss(onlyAsProduct(pair)) < asLikely:
				in.Products = append(in.Products, pair)
			default:
				in.Together = append(in.Together, pair)
			}
		}
	}
	return in
}

func without(axis string) func(feature) bool {
	return func(f feature) bool { return !slices.Contains(f.axes, axis) }
}

func isProduct(pair [2]string) func(feature) bool {
	return func(f feature) bool { return slices.Equal(f.axes, pair[:]) }
}

func onlyAsProduct(pair [2]string) func(feature) bool {
	return func(f feature) bool { return isProduct(pair)(f) || without(pair[0])(f) && without(pair[1])(f) }
}

// covered reports whether the runs reach far enough along an axis to say that it does nothing:
// over most of its amounts, or to every one of its words.
func (s *Space) covered(axis string, data []datum) bool {
	const most = 0.7
	f := slices.IndexFunc(s.features, func(f feature) bool { return f.axes[0] == axis })
	low, high, seen := math.Inf(1), math.Inf(-1), map[float64]bool{}
	for _, d := range data {
		at := s.places[d.setting][f]
		low, high, seen[at] = min(low, at), max(high, at), true
	}
	if s.features[f].word {
		return !slices.ContainsFunc(s.places, func(place []float64) bool { return !seen[place[f]] })
	}
	return high-low >= most
}
