package surface

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

// grid returns a space of workers and batch, each from 1 to 64, and the positions of all its settings.
func grid() (*Space, []int) {
	values := strings.Fields("1 2 4 8 16 32 64")
	axes := []study.Axis{{Name: "workers", Values: values}, {Name: "batch", Values: values}}
	s := NewSpace(axes, study.Grid(axes))
	all := make([]int, len(s.Settings))
	for i := range all {
		all[i] = i
	}
	return s, all
}

// A cost is a log cost, given the doublings of the workers and of the batch.
type cost func(workers, batch float64) float64

func trial(setting, number int, c cost) Trial {
	noise := 0.01 * math.Sin(float64(7*number))
	run := Run{Cost: c(float64(setting/7), float64(setting%7)) + noise, Number: number}
	return Trial{Setting: setting, Runs: []Run{run}, Overshoot: math.Inf(-1)}
}

func everywhere(c cost) (trials []Trial) {
	for setting := range 49 {
		trials = append(trials, trial(setting, 1+setting*20%49, c))
	}
	return trials
}

func bowl(workers, batch float64) float64 {
	return 0.1 * ((workers-4)*(workers-4) + (batch-1)*(batch-1))
}

func TestTheModelFindsTheBottomOfABowlInFewRuns(t *testing.T) {
	s, all := grid()
	m, next := NewModel(s), s.Middle(all)
	var trials []Trial
	for number := 1; number <= 20; number++ {
		if i := slices.IndexFunc(trials, func(t Trial) bool { return t.Setting == next }); i >= 0 {
			trials[i].Runs = append(trials[i].Runs, trial(next, number, bowl).Runs...)
		} else {
			trials = append(trials, trial(next, number, bowl))
		}
		m.Update(trials)
		if next = m.Promising(all); number < 5 {
			next = m.Farthest(all)
		}
	}
	if got := s.Settings[m.Best()].String(); got != "workers=16 batch=2" {
		t.Errorf("got %s", got)
	}
}

func TestNoFinalistFailedOrBreaksARequirement(t *testing.T) {
	s, _ := grid()
	trials := everywhere(bowl)
	const bottom, beside = 4*7 + 1, 4 * 7
	trials[bottom].Overshoot = 0.5
	trials[beside] = Trial{Setting: beside, Failed: 2, Dropped: true, Overshoot: math.Inf(-1)}
	m := NewModel(s)
	m.Update(trials)
	got := m.Finalists(3, 0.05)
	if len(got) == 0 || len(got) > 3 || slices.Contains(got, bottom) || slices.Contains(got, beside) || !slices.Contains(got, m.Best()) {
		t.Errorf("got %v", got)
	}
}

func TestInfluencesTellAnIdleAxisAndAProduct(t *testing.T) {
	s, _ := grid()
	one := Influences(s, everywhere(func(workers, _ float64) float64 { return -0.3 * min(workers, 4) }))
	if fmt.Sprint(one.Matter, one.Idle) != "[workers] [batch]" {
		t.Errorf("one axis: got %+v", one)
	}
	product := Influences(s, everywhere(func(workers, batch float64) float64 { return 0.3 * math.Abs(workers+batch-6) }))
	if len(product.Products) != 1 {
		t.Errorf("a product: got %+v", product)
	}
	if few := Influences(s, everywhere(bowl)[:3]); few != nil {
		t.Errorf("three runs: got %+v", few)
	}
}
