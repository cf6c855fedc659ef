package pool

import "math"

type direction int

const (
	up   direction = 1
	down direction = -1
)

// A planner chooses which limit to try next, and keeps trials cheap.
//
// While searching, the step grows after a success and halves after failing
// both ways. Then it patrols: small and middling steps in turn, and seldom a
// scout of two and four times home, to get past a dip.
type planner struct {
	searching, scouting bool
	direction           direction
	step                float64 // as a log ratio
	failures            int     // since the step last changed
	retried             bool    // the present step is on its second chance
	turn                int

	upward, downward float64 // evidence from trials that were not enough to move

	age       float64 // seconds observed
	lost      float64 // seconds of work that the latest trial cost
	nextScout float64 // the age from which one is due
	nextDown  float64 // and a patrol downward
}

// payback is how many times its loss a trial must wait for the next, which bounds the cost of patrolling.
const payback = 25

func newPlanner() planner {
	var p planner
	p.search(up)
	return p
}

// search starts afresh with large steps.
func (p *planner) search(d direction) {
	*p = planner{searching: true, direction: d, step: math.Ln2, age: p.age, nextScout: p.nextScout}
}

// next returns the limit to try. It is never home.
func (p *planner) next(home int, finest float64) int {
	costly := p.lost > 0.005
	p.lost = 0
	if p.searching && (p.step < 0.75*finest || p.step*float64(home) < 0.5) {
		p.searching = false
	}
	if !p.searching {
		if p.direction, p.step = -p.direction, finest; p.age < p.nextDown {
			p.direction = up
		}
		if p.turn++; p.turn%3 == 0 && (p.direction == down || !costly) {
			p.step = max(1.5*finest, 0.25)
		}
		// Where a small step down seemed to cost nothing, a large one shows it clearly.
		if p.direction == down && p.downward > 0 {
			p.step = max(p.step, 0.5)
		}
		if p.direction == up && p.age >= p.nextScout {
			p.step = math.Ln2
		}
	}
	p.scouting = p.direction == up && p.step >= math.Ln2 && p.age >= p.nextScout
	limit := int(math.Round(min(float64(home)*math.Exp(float64(p.direction)*p.step), math.MaxInt32)))
	if limit == home {
		limit += int(p.direction)
	}
	return limit
}

// spend counts the work lost in a lap away from home.
func (p *planner) spend(l, home lap) {
	if home.tasks > 0 {
		p.lost += l.seconds - l.tasks/home.rate()
	}
}

// debt returns how long to stay at home to make up for the latest trial.
func (p *planner) debt() float64 {
	const longest = 0.4 // or a rise in capacity would go unnoticed for too long
	if p.searching || p.direction == down {
		return 0 // the loss delays only the next trial of its kind
	}
	return min(payback*max(p.lost, 0), longest)
}

func (p *planner) evidence(growth float64) float64 {
	if growth > 0 {
		return p.upward
	}
	return p.downward
}

func (p *planner) remember(growth, evidence float64) {
	if growth > 0 {
		p.upward = max(evidence, 0)
	} else {
		p.downward = max(evidence, 0)
	}
}

func (p *planner) accepted(growth, gain float64) {
	p.search(direction(math.Copysign(1, growth)))
	// Only a step that paid nearly in full, or cost nothing, suggests a long way to go.
	if p.step = math.Abs(growth); growth > 0 && gain > 0.7*growth || growth < 0 && gain > 0.1*growth {
		p.step *= 2
	}
	p.step = min(p.step, math.Ln2)
}

func (p *planner) rejected() {
	if p.scouting {
		p.nextScout = p.age + max(2, 3*payback*p.lost)
	} else if p.direction == down {
		p.nextDown = p.age + min(4*payback*p.lost, 2)
		if p.downward > 0 {
			p.nextDown = p.age // the loss may have been chance
		}
	}
	if p.failures++; p.searching {
		if p.direction = -p.direction; p.failures%2 == 1 {
			p.step /= 2
		}
	}
}
