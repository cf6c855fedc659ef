package workload

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// The variants of counter.
const (
	Mutex    = "mutex"
	Atomic   = "atomic"
	Adjacent = "adjacent"
	Padded   = "padded"
	Batched  = "batched"
)

const (
	slotsPerLine = 16 // 128 bytes, since some CPUs fetch cache lines in pairs
	batchSize    = 1024
)

// counter counts Size events, divided among the workers.
func counter(p Params) (Trial, error) {
	var mu sync.Mutex
	var guarded int64
	slots := make([]atomic.Int64, (p.Workers+1)*slotsPerLine)
	onSlot := func(stride int) func(worker, from, to int) {
		return func(worker, from, to int) {
			for range to - from {
				slots[worker*stride].Add(1)
			}
		}
	}
	count := map[string]func(worker, from, to int){
		Atomic: onSlot(0), Adjacent: onSlot(1), Padded: onSlot(slotsPerLine),
		Mutex: func(_, from, to int) {
			for range to - from {
				mu.Lock()
				guarded++
				mu.Unlock()
			}
		},
		Batched: func(_, from, to int) {
			local := int64(0)
			for range to - from {
				local++
				if local == batchSize {
					slots[0].Add(local)
					local = 0
				}
			}
			slots[0].Add(local)
		},
	}[p.Variant]
	if count == nil {
		return Trial{}, fmt.Errorf("there is no counter %q", p.Variant)
	}
	return Trial{Run: func() (int, error) {
		guarded = 0
		inParts(p.Size, p.Workers, count)
		for i := range slots {
			guarded += slots[i].Swap(0)
		}
		return p.Size, expect(guarded, int64(p.Size))
	}}, nil
}
