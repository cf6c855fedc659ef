package result

import "github.com/sweetspot/sweetspot/internal/study"

// A Shape describes the curve along one axis.
type Shape string

const (
	Flat    Shape = "flat"
	Worse   Shape = "worse"
	Plateau Shape = "plateau"
	Peak    Shape = "peak"
	Rising  Shape = "rising"
	Valley  Shape = "valley"
	Erratic Shape = "erratic"
)

// An Axis is a parameter that varies, and what it does along the line through the sweet spot.
type Axis struct {
	study.Axis
	Shape  Shape   `json:"shape,omitempty"`  // words have none, unless all are alike
	Effect float64 `json:"effect,omitempty"` // the best value over the worst
	Counts bool    `json:"counts,omitempty"` // it counts workers, so that ideal scaling is linear

	Contribution *Contribution `json:"-"` // nil unless there are several axes
}

// A Contribution is what one of several axes does, with the others at the sweet spot.
type Contribution struct {
	Others study.Setting

	First, Chosen, Worst string  // values of the axis
	Gain                 float64 // how much faster Chosen is than First
	Loss                 float64 // how much slower Worst is than Chosen
}

// An Influence says which axes the cost was seen to depend on in a search. One in neither list is in doubt.
type Influence struct {
	Matter   []string    `json:"matter,omitempty"`
	Idle     []string    `json:"idle,omitempty"`
	Products [][2]string `json:"products,omitempty"` // pairs of which only the product matters
	Together [][2]string `json:"together,omitempty"` // other pairs, in which what one gains depends on the other
}
