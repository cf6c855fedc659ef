package planted

import (
	"crypto/md5"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

// Cause: cores.
func BenchmarkChecksums(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for block := make([]byte, 4096); pb.Next(); {
			block[0] = md5.Sum(block)[0]
		}
	})
}

// Cause: cores.
func BenchmarkFractal(b *testing.B) {
	const side = 300
	for b.Loop() {
		var next atomic.Int64
		fanOut(threads(), func(int) {
			for row := next.Add(1); row <= side; row = next.Add(1) {
				steps := 0
				for column := range side {
					c := complex(3*float64(column)/side-2, 2*float64(row)/side-1)
					for z, n := c, 0; n < 100 && real(z)*real(z)+imag(z)*imag(z) < 4; n++ {
						z, steps = z*z+c, steps+1
					}
				}
				sink.Add(uint64(steps))
			}
		})
	}
}

// Cause: lock.
func BenchmarkTally(b *testing.B) {
	var mu sync.Mutex
	counts := map[int]int{}
	b.RunParallel(func(pb *testing.PB) {
		for i := 0; pb.Next(); i++ {
			mu.Lock() // culprit
			counts[i%512]++
			mu.Unlock()
		}
	})
}

// Cause: lock.
func BenchmarkSequence(b *testing.B) {
	var mu sync.Mutex
	var last uint64
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			mu.Lock() // culprit
			last += churn(400)
			mu.Unlock()
		}
	})
}

// Cause: lock.
func BenchmarkLedger(b *testing.B) {
	var mu sync.RWMutex
	var total uint64
	for b.Loop() {
		fanOut(8, func(int) {
			for range 20 {
				entry := churn(4000)

				mu.Lock() // culprit
				total += entry + churn(40_000)
				mu.Unlock()
			}
		})
	}
	sink.Add(total)
}

// Cause: cache-line.
func BenchmarkTickets(b *testing.B) {
	var issued atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			issued.Add(1) // culprit
		}
	})
}

// Cause: cache-line.
func BenchmarkGauges(b *testing.B) {
	gauges := make([]struct{ hits, bytes atomic.Int32 }, 4)
	for b.Loop() {
		fanOut(4, func(worker int) {
			mine := &gauges[worker]
			for i := range 100_000 {
				mine.hits.Add(1)           // culprit
				mine.bytes.Store(int32(i)) // culprit
			}
		})
	}
}

type node struct{ left, right *node }

func grow(depth int) *node {
	if depth == 0 {
		return new(node)
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}

// Cause: gc.
func BenchmarkForest(b *testing.B) {
	kept := grow(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			runtime.KeepAlive(grow(8))
		}
	})
	runtime.KeepAlive(kept)
}

// Cause: gc.
func BenchmarkScratch(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for size := 20_000; pb.Next(); size ^= 1 {
			scratch := make([]byte, size)
			scratch[0] = 1
			runtime.KeepAlive(scratch)
		}
	})
}

// Cause: handoff.
func BenchmarkDrip(b *testing.B) {
	items := make(chan int)
	var wg sync.WaitGroup
	for range threads() {
		wg.Go(func() {
			sum := 0
			for item := range items { // culprit
				sum += item
			}
			sink.Add(uint64(sum))
		})
	}
	for i := range b.N {
		items <- i // culprit
	}
	close(items)
	wg.Wait()
}

// Cause: handoff.
func BenchmarkStages(b *testing.B) {
	first := make(chan int, 2)
	last := first
	for range 3 {
		in, out := last, make(chan int, 2)
		go func() {
			defer close(out)
			for v := range in { // culprit
				out <- v + 1 // culprit
			}
		}()
		last = out
	}
	go func() {
		defer close(first)
		for i := range b.N {
			first <- i // culprit
		}
	}()
	for range last { // culprit
	}
}
