package planted

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

var sink atomic.Uint64

// churn does about a nanosecond of arithmetic for each step.
//
//go:noinline
func churn(steps int) uint64 {
	x := uint64(steps)
	for range steps {
		x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	}
	return x
}

// fanOut runs f on n goroutines, and waits for them.
func fanOut(n int, f func(worker int)) {
	var wg sync.WaitGroup
	for worker := range n {
		wg.Go(func() { f(worker) })
	}
	wg.Wait()
}

func threads() int { return runtime.GOMAXPROCS(0) }

// relay passes items through a channel to four goroutines.
func relay(b *testing.B, items int) {
	for b.Loop() {
		queue := make(chan int, 8)
		go func() {
			defer close(queue)
			for i := range items {
				queue <- i
			}
		}()
		fanOut(4, func(int) {
			for range queue {
			}
		})
	}
}

// The settings in these names change nothing.
func BenchmarkIdentical(b *testing.B) {
	for n := 1; n <= 7; n++ {
		b.Run(fmt.Sprintf("workers=%d", n), func(b *testing.B) { relay(b, 5000) })
	}
}

// The fifth takes 20% less time.
func BenchmarkOneFaster(b *testing.B) {
	for i, items := range []int{5000, 5000, 5000, 5000, 4000, 5000, 5000} {
		b.Run(fmt.Sprintf("workers=%d", i+1), func(b *testing.B) { relay(b, items) })
	}
}
