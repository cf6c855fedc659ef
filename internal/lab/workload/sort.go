package workload

import (
	"math/rand/v2"
	"slices"
)

// The variants of sort: how the sorted parts are joined.
const (
	Resort = "resort"
	Merge  = "merge"
)

// bubble makes a sorted copy of Size integers, by bubble-sorting its parts at once and joining them.
func bubble(p Params) (Trial, error) {
	input := rand.New(rand.NewPCG(1, 2)).Perm(p.Size)
	want := slices.Sorted(slices.Values(input))
	return Trial{Run: func() (int, error) {
		numbers := slices.Clone(input)
		parts := make([][]int, p.Workers)
		inParts(len(numbers), p.Workers, func(part, from, to int) {
			parts[part] = numbers[from:to]
			bubbleSort(parts[part])
		})
		if p.Variant == Merge && p.Workers > 0 {
			numbers = mergeAll(parts)
		} else {
			bubbleSort(numbers)
		}
		return 1, expect(slices.Equal(numbers, want), true)
	}}, nil
}

//go:noinline
func bubbleSort(numbers []int) {
	for end, swapped := len(numbers), true; swapped; end-- {
		swapped = false
		for i := 1; i < end; i++ {
			if numbers[i-1] > numbers[i] {
				numbers[i-1], numbers[i], swapped = numbers[i], numbers[i-1], true
			}
		}
	}
}

func mergeAll(parts [][]int) []int {
	if len(parts) == 1 {
		return parts[0]
	}
	a, b := mergeAll(parts[:len(parts)/2]), mergeAll(parts[len(parts)/2:])
	merged := make([]int, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			a, b = b, a
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return append(append(merged, a...), b...)
}
