package multicore

// A Variable is a word that threads write atomically. Its cache line moves whenever the writer is another than the last.
type Variable struct {
	Moves  int
	Stacks [8]Stack // of some moves in a row, to catch each line that makes many

	address uintptr
	writer  uintptr // the Owner of the last
}

// Write notes that a thread writes to an address. If it returns a stack, the caller fills that in.
// Addresses that compete for a slot of the table cancel each other's moves, so the hot ones keep theirs.
func (m *Machine) Write(t *Thread, address uintptr) *Stack {
	if !m.timing {
		return nil
	}
	// Very short steps can be timed as nothing. The thread would then stay the earliest, and the line would never move.
	const atomicWrite = 5 // the least that one takes
	if short := t.wroteAt + atomicWrite - t.clock; short > 0 && t.wroteAt > 0 {
		t.clock += short
		t.origin.Work += float64(short)
	}
	t.wroteAt = t.clock

	const fibonacci = 0x9e3779b97f4a7c15 // spreads addresses that are a power of two apart
	all := &m.Ledger.Variables
	v := &all[uint64(address)*fibonacci>>32%uint64(len(all))]
	switch {
	case v.address != address && v.Moves > 0:
		v.Moves--
		return nil
	case v.address != address:
		v.address, v.writer = address, t.Owner
		return nil
	case v.writer == t.Owner:
		return nil
	}
	v.writer = t.Owner
	v.Moves++
	// A stack is slow to take, so that is done only as the count doubles.
	for i := range v.Stacks {
		if n := v.Moves - i; n >= FewestMoves/2 && n&(n-1) == 0 {
			v.Stacks[i] = Stack{}
			return &v.Stacks[i]
		}
	}
	return nil
}

// FewestMoves is how often a variable must move to count, and to have all its stacks. Starting the workers alone moves some a few times.
const FewestMoves = 32
