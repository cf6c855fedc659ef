package observe

import "github.com/sweetspot/sweetspot/internal/study"

// A goroutine that runs alone shows its role by what it does next: whom it
// starts, whom it wakes, and whether it had siblings.

// explainWake reads from whom actor woke, and from what, the part that actor played while it ran alone.
func (t *timeline) explainWake(actor, woken *goroutine, wait study.Activity, at frame) {
	if actor == nil {
		return
	}
	siblings := actor.siblings != nil && actor.siblings == woken.siblings
	switch {
	case wait == study.Lock, wait == study.Send && siblings: // the second is a channel used as a lock
		woken.retries = true
		t.explain(actor, study.Holder, at)
	case wait == study.Send:
		t.explain(actor, study.Consumer, at)
	case wait == study.Receive, wait == study.Select, wait == study.Cond:
		actor.sends++
		t.explain(actor, study.Producer, at)
	case wait == study.Join:
		t.explain(actor, study.Parent, at)
	}
}

// explain gives a role to the time that g has just spent alone.
func (t *timeline) explain(g *goroutine, role study.Role, at frame) {
	if g == nil || g.alone == 0 {
		return
	}
	if t.lockers > 0 {
		role = study.Holder
	}
	if g.solos == nil {
		g.solos = map[solo]float64{}
	}
	g.solos[solo{at, role}] += g.alone
	g.alone = 0
}

// retire settles the roles of a goroutine, now that its whole life is known.
func (t *timeline) retire(g *goroutine) {
	t.explain(g, study.Parent, g.started)
	t.ran = append(t.ran, g.ran)
	worker := g.siblings != nil && g.siblings.most > 1
	for s, seconds := range g.solos {
		switch {
		case s.role == study.Holder:
		case worker && s.role != study.Consumer:
			s = solo{g.started, study.Straggler}
		case s.role == study.Producer && g.sends < 2:
			s.role = study.Parent // it only signalled that it was done
		}
		t.solos[s] += seconds
	}
	if g.siblings != nil {
		g.siblings.alive--
	}
}
