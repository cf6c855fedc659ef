package goprofile

import (
	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/evidence"
)

// A goroutine that runs alone shows its role by what it does next: whom it
// starts, whom it wakes, and whether it had siblings.

// explainWake reads from whom actor woke, and from what, the part that actor played while it ran alone.
func (t *timeline) explainWake(actor, woken *goroutine, wait evidence.Activity, at gocode.Call) {
	if actor == nil {
		return
	}
	siblings := actor.siblings != nil && actor.siblings == woken.siblings
	switch {
	case wait == evidence.Mutex, wait == evidence.Send && siblings: // the second is a channel used as a lock
		woken.retries = true
		t.explain(actor, Holder, at)
	case wait == evidence.Send:
		t.explain(actor, Consumer, at)
	case wait == evidence.Receive, wait == evidence.Select, wait == evidence.Cond:
		actor.sends++
		t.explain(actor, Producer, at)
	case wait == evidence.Join:
		t.explain(actor, Parent, at)
	}
}

// explain gives a role to the time that g has just spent alone.
func (t *timeline) explain(g *goroutine, role Role, at gocode.Call) {
	if g == nil || g.alone == 0 {
		return
	}
	if t.lockers > 0 {
		role = Holder
	}
	if g.solos == nil {
		g.solos = map[solo]float64{}
	}
	g.solos[solo{at, role}] += g.alone
	g.alone = 0
}

// retire settles the roles of a goroutine, now that its whole life is known.
func (t *timeline) retire(g *goroutine) {
	t.explain(g, Parent, g.started)
	t.ran = append(t.ran, g.ran)
	worker := g.siblings != nil && g.siblings.most > 1
	for s, seconds := range g.solos {
		switch {
		case s.role == Holder:
		case worker && s.role != Consumer:
			s = solo{g.started, Straggler}
		case s.role == Producer && g.sends < 2:
			s.role = Parent // it only signalled that it was done
		}
		t.solos[s] += seconds
	}
	if g.siblings != nil {
		g.siblings.alive--
	}
}
