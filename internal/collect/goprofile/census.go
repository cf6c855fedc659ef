package goprofile

import "slices"

// This file has what a trace says of the machine and the program as a whole.

// workers counts the goroutines that ran. One with all but a hundredth of the
// time counts alone, since the others only tidy up or watch over it.
func workers(ran []float64) int {
	count, total := 0, 0.0
	for _, seconds := range ran {
		if seconds > 0 {
			count, total = count+1, total+seconds
		}
	}
	if count > 1 && slices.Max(ran) > 0.99*total {
		return 1
	}
	return count
}

// wakeUps measure how long an idle core takes to start a runnable goroutine.
type wakeUps struct {
	waited float64 // seconds in which one was runnable while a single goroutine ran
	taken  int     // times that a second core ended such a wait
}

func (t *timeline) oneRunsOfSeveral() bool {
	return len(t.running) == 1 && len(t.system) == 0 && t.active > 1
}

// mean is zero if there were too few. A wait that the first core ended counts
// in the time too: it says that a second would have taken longer still.
func (w wakeUps) mean() float64 {
	const enough = 20
	if w.taken < enough {
		return 0
	}
	return w.waited / float64(w.taken)
}
