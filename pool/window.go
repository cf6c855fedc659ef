package pool

import "math"

// A lap is a stretch of work at one limit. Times are seconds.
type lap struct {
	tasks, seconds float64
	blocked        float64 // time in which a submitter was waiting for room
	busy           float64 // the mean number of tasks running, times seconds
}

func (l lap) rate() float64 { return l.tasks / l.seconds }

func (l lap) plus(m lap) lap {
	return lap{l.tasks + m.tasks, l.seconds + m.seconds, l.blocked + m.blocked, l.busy + m.busy}
}

// A window is consecutive laps at one limit.
type window struct {
	lap
	laps []lap
}

func (w *window) add(l lap) { w.lap, w.laps = w.plus(l), append(w.laps, l) }
func (w *window) reset()    { w.lap, w.laps = lap{}, w.laps[:0] }

// dispersion estimates the squared relative error of a rate, times the tasks
// behind it, from how up to four parts of the window differ. It also returns
// the degrees of freedom.
func (w *window) dispersion() (d, freedom float64) {
	parts := min(4, len(w.laps))
	for i := range parts {
		var part lap
		for _, l := range w.laps[i*len(w.laps)/parts : (i+1)*len(w.laps)/parts] {
			part = part.plus(l)
		}
		miss := w.rate()/part.rate() - 1
		d += miss * miss * part.tasks
	}
	return d / float64(max(1, parts-1)), float64(parts - 1)
}

// A noise is a running estimate of the dispersion, which forgets slowly.
type noise struct {
	dispersion, weight float64
	doubt              float64 // added while the estimate rests on little, since a few laps can agree by luck
}

func newNoise() noise { return noise{dispersion: 0.1, weight: 1, doubt: 0.2} }

func (n *noise) learn(w *window) {
	const memory = 24 // degrees of freedom
	if d, freedom := w.dispersion(); freedom > 0 {
		// One window across a change must not make all look noisy.
		d = min(d, 1+10*n.dispersion)
		n.weight = min(n.weight+freedom, memory)
		n.dispersion += (d - n.dispersion) * freedom / n.weight
		n.doubt *= math.Pow(0.85, freedom)
	}
}

// variance returns that of the log ratio of two rates. Its floor stands for the machine's own drift.
func (n *noise) variance(a, b lap) float64 {
	const floor = 0.01
	return (n.dispersion+n.doubt)*(1/a.tasks+1/b.tasks) + floor*floor
}
