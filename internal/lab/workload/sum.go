package workload

import "sync/atomic"

// sum adds Size integers, split into equal parts.
func sum(p Params) (Trial, error) {
	restore := stopGC(8 * p.Size)
	numbers := make([]int64, p.Size)
	for i := range numbers {
		numbers[i] = int64(i * 7919 % 1000)
	}
	want := add(numbers)
	return Trial{Close: restore, Run: func() (int, error) {
		if p.Workers == 0 {
			return 1, expect(add(numbers), want)
		}
		var total atomic.Int64
		inParts(len(numbers), p.Workers, func(_, from, to int) { total.Add(add(numbers[from:to])) })
		return 1, expect(total.Load(), want)
	}}, nil
}

// add is not inlined, so that both variants run the very same instructions.
//
//go:noinline
func add(numbers []int64) (total int64) {
	for _, n := range numbers {
		total += n
	}
	return total
}
