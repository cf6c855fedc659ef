package twins

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
)

// These programs were written after the method was fixed.

// Limits: none.
func BenchmarkTiles(b *testing.B) {
	for b.Loop() {
		next := int64(0)
		fanOut(threads(), func(int) {
			for atomic.AddInt64(&next, 1) <= 320 {
				work(60)
			}
		})
	}
}

// Limits: none.
func BenchmarkHalving(b *testing.B) {
	var divide func(size int)
	divide = func(size int) {
		if size <= 125 {
			work(size)
			return
		}
		var wg sync.WaitGroup
		wg.Go(func() { divide(size / 2) })
		divide(size / 2)
		wg.Wait()
	}
	for b.Loop() {
		divide(8000)
	}
}

// Limits: none.
func BenchmarkMailbox(b *testing.B) {
	var mu sync.Mutex
	arrived := sync.NewCond(&mu)
	pending, closed := 0, false
	go func() {
		for range b.N {
			mu.Lock()
			pending++
			mu.Unlock()
			arrived.Signal()
		}
		mu.Lock()
		closed = true
		mu.Unlock()
		arrived.Broadcast()
	}()
	take := func() bool {
		mu.Lock()
		defer mu.Unlock()
		for pending == 0 && !closed {
			arrived.Wait()
		}
		pending--
		return pending >= 0
	}
	fanOut(threads(), func(int) {
		for take() {
			work(300)
		}
	})
}

// Limits: none.
func BenchmarkLimitedGroup(b *testing.B) {
	slots := make(chan struct{}, threads())
	var wg sync.WaitGroup
	for range b.N {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			work(400)
		})
	}
	wg.Wait()
}

// Limits: serial.
func BenchmarkSteps(b *testing.B) {
	starts, done := make([]chan bool, threads()), make(chan bool)
	for i := range starts {
		starts[i] = make(chan bool)
		defer close(starts[i])
		go func() {
			for share := range starts[i] {
				work(2400 / len(starts))
				if share {
					work(160 / len(starts))
				}
				done <- true
			}
		}()
	}
	for b.Loop() {
		for range 3 {
			for _, start := range starts {
				start <- fix == "serial"
			}
			for range starts {
				<-done
			}
			if fix != "serial" {
				work(160) // serial
			}
		}
	}
}

// Limits: lock.
func BenchmarkBaton(b *testing.B) {
	baton := make(chan int, 1)
	baton <- 0
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(160)
			if fix == "lock" {
				work(80)
				continue
			}
			total := <-baton // lock
			work(80)
			baton <- total + 1
		}
	})
}

// Limits: lock.
func BenchmarkSettings(b *testing.B) {
	var mu sync.RWMutex
	var calls atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if calls.Add(1)%20 != 0 {
				mu.RLock() // lock
				work(50)
				mu.RUnlock()
			} else if fix == "lock" {
				work(200)
			} else {
				mu.Lock() // lock
				work(200)
				mu.Unlock()
			}
		}
	})
}

// Limits: lock.
func BenchmarkHotKey(b *testing.B) {
	var shards [64]sync.Mutex
	var calls atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			key := calls.Add(1)
			if key%2 == 0 && fix != "lock" {
				key = 0
			}
			work(120)
			shards[key%64].Lock() // lock
			work(80)
			shards[key%64].Unlock()
		}
	})
}

// Limits: imbalance.
func BenchmarkTriangle(b *testing.B) {
	for b.Loop() {
		const rows = 64
		row := func(i int) { work(10 + i*i/10) }
		if n := threads(); fix != "imbalance" {
			fanOut(n, func(worker int) { // imbalance
				for i := worker * rows / n; i < (worker+1)*rows/n; i++ {
					row(i)
				}
			})
			continue
		}
		forEach(rows, func(i int) { row(rows - 1 - i) })
	}
}

// Limits: producer.
func BenchmarkDecode(b *testing.B) {
	stage := func(in <-chan int, goroutines int, step func()) <-chan int {
		out := make(chan int)
		go func() {
			defer close(out)
			fanOut(goroutines, func(int) {
				for item := range in {
					step()
					out <- item
				}
			})
		}()
		return out
	}
	source := make(chan int)
	go func() {
		defer close(source)
		for i := range b.N {
			source <- i
		}
	}()
	fetched := stage(source, threads(), func() { work(300) })

	decoded := stage(fetched, unless("producer", 1), func() { work(100) }) // producer

	for range stage(decoded, threads(), func() { work(200) }) {
	}
}

// Limits: waiting.
func BenchmarkConnections(b *testing.B) {
	ctx := context.Background()
	connections := make(chan struct{}, unless("waiting", 3))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(1000)
			select { // waiting
			case connections <- struct{}{}:
			case <-ctx.Done():
			}
			wait(3)
			<-connections
		}
	})
}

// Limits: serial, imbalance.
func BenchmarkPlanes(b *testing.B) {
	for b.Loop() {
		if fix == "serial" {
			spread(2400)
		} else {
			work(2400) // serial
		}

		planes := unless("imbalance", 3)
		fanOut(planes, func(int) { work(4320 / planes) }) // imbalance
	}
}

// Limits: lock, serial.
func BenchmarkWordCount(b *testing.B) {
	var mu sync.Mutex
	for b.Loop() {
		fanOut(threads(), func(int) {
			for range 64 / threads() {
				work(100)
				if fix == "lock" {
					work(45)
					continue
				}
				mu.Lock() // lock
				work(45)
				mu.Unlock()
			}
		})
		if fix == "serial" {
			spread(960)
			continue
		}
		work(960) // serial
	}
}

// Limits: lock, serial.
func BenchmarkAudit(b *testing.B) {
	slots, records := make(chan struct{}, unless("lock", 2)), make(chan int, 100)
	var wg sync.WaitGroup
	wg.Go(func() {
		fanOut(unless("serial", 1), func(int) {
			for range records {
				work(50) // serial
			}
		})
	})
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(150)
			slots <- struct{}{} // lock
			work(200)
			<-slots
			records <- 1
		}
	})
	close(records)
	wg.Wait()
}

// Limits: producer, imbalance.
func BenchmarkThumbnails(b *testing.B) {
	var listed atomic.Int64
	files := make(chan int, 4)
	go func() {
		defer close(files)
		fanOut(unless("producer", 1), func(int) {
			for listed.Add(1) <= int64(b.N) {
				work(70) // producer
				files <- 1
			}
		})
	}()
	fanOut(unless("imbalance", 3), func(int) { // imbalance
		for range files {
			work(430)
		}
	})
}
