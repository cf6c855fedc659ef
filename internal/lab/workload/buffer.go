package workload

import (
	"sync"
	"sync/atomic"
)

// buffer sends Size integers through a channel of capacity Buffer to workers that add them up.
func buffer(p Params) (Trial, error) {
	want := int64(p.Size) * int64(p.Size-1) / 2
	return Trial{Run: func() (int, error) {
		numbers := make(chan int64, p.Buffer)
		var total atomic.Int64
		var wg sync.WaitGroup
		for range p.Workers {
			wg.Go(func() {
				for n := range numbers {
					total.Add(n)
				}
			})
		}
		for n := range int64(p.Size) {
			numbers <- n
		}
		close(numbers)
		wg.Wait()
		return 1, expect(total.Load(), want)
	}}, nil
}
