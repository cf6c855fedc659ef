package twins

import (
	"sync"
	"sync/atomic"
	"testing"
)

// The method was developed against these programs.

// Limits: none.
func BenchmarkIndependent(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(40)
		}
	})
}

// Limits: none.
func BenchmarkQueue(b *testing.B) {
	jobs := make(chan int, 64)
	go func() {
		defer close(jobs)
		for i := range b.N {
			jobs <- 100 + 50*(i%5)
		}
	}()
	fanOut(threads(), func(int) {
		for size := range jobs {
			work(size)
		}
	})
}

// Limits: none.
func BenchmarkShardedMap(b *testing.B) {
	var shards [256]sync.Mutex
	var seeds atomic.Uint32
	b.RunParallel(func(pb *testing.PB) {
		for key := seeds.Add(7919); pb.Next(); key = key*1664525 + 1013904223 {
			work(60)
			shard := &shards[key>>24]
			shard.Lock()
			work(20)
			shard.Unlock()
		}
	})
}

// Limits: none.
func BenchmarkReaders(b *testing.B) {
	var mu sync.RWMutex
	for b.Loop() {
		forEach(160, func(int) {
			mu.RLock()
			work(50)
			mu.RUnlock()
		})
	}
}

// Limits: serial.
func BenchmarkMerge(b *testing.B) {
	for b.Loop() {
		spread(3520)
		if fix == "serial" {
			spread(480)
			continue
		}
		work(480) // serial
	}
}

// Limits: lock.
func BenchmarkCache(b *testing.B) {
	var mu sync.Mutex
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(85)
			if fix == "lock" {
				work(15)
				continue
			}
			mu.Lock() // lock
			work(15)
			mu.Unlock()
		}
	})
}

// Limits: serial.
func BenchmarkCompress(b *testing.B) {
	blocks, packed := make(chan int, 8), make(chan int, 8)
	go func() {
		defer close(packed)
		fanOut(threads(), func(int) {
			for block := range blocks {
				work(210)
				packed <- block
			}
		})
	}()
	go func() {
		defer close(blocks)
		for i := range b.N {
			blocks <- i
		}
	}()
	fanOut(unless("serial", 1), func(int) {
		for range packed {
			work(90) // serial
		}
	})
}

// Limits: imbalance.
func BenchmarkQuarters(b *testing.B) {
	for b.Loop() {
		parts := unless("imbalance", 4)
		fanOut(parts, func(int) { work(4000 / parts) }) // imbalance
	}
}

// Limits: lock.
func BenchmarkJournal(b *testing.B) {
	var mu sync.Mutex
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(6000)
			if fix == "lock" {
				wait(2)
				continue
			}
			mu.Lock() // lock
			wait(2)
			mu.Unlock()
		}
	})
}

// Limits: lock.
func BenchmarkThrottle(b *testing.B) {
	slots := make(chan struct{}, unless("lock", 5))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			slots <- struct{}{} // lock
			work(150)
			<-slots
		}
	})
}

// Limits: serial, lock.
func BenchmarkIndex(b *testing.B) {
	var mu sync.Mutex
	for b.Loop() {
		if fix == "serial" {
			spread(4800)
		} else {
			work(4800) // serial
		}
		forEach(50, func(int) {
			work(60)
			if fix == "lock" {
				work(44)
				return
			}
			mu.Lock() // lock
			work(44)
			mu.Unlock()
		})
	}
}

// Limits: producer, lock.
func BenchmarkScan(b *testing.B) {
	var mu sync.Mutex
	var read atomic.Int64
	lines := make(chan int, 32)
	go func() {
		defer close(lines)
		fanOut(unless("producer", 1), func(int) {
			for read.Add(1) <= int64(b.N) {
				work(60) // producer
				lines <- 1
			}
		})
	}()
	fanOut(threads(), func(int) {
		for range lines {
			work(110)
			if fix == "lock" {
				work(30)
				continue
			}
			mu.Lock() // lock
			work(30)
			mu.Unlock()
		}
	})
}

// Limits: imbalance, serial.
func BenchmarkRender(b *testing.B) {
	for b.Loop() {
		sizes := []int{2000, 500, 500, 500, 400, 400, 400, 300, 300, 300, 200, 200}
		if fix == "imbalance" {
			spread(6000)
		} else {
			fanOut(len(sizes), func(tile int) { work(sizes[tile]) }) // imbalance
		}
		if fix == "serial" {
			spread(800)
			continue
		}
		work(800) // serial
	}
}

// Limits: lock, imbalance.
func BenchmarkRoutes(b *testing.B) {
	var mu sync.RWMutex
	var taken atomic.Int64
	fanOut(unless("imbalance", 8), func(int) { // imbalance
		for taken.Add(1) <= int64(b.N) {
			work(150)
			if fix == "lock" {
				work(50)
				continue
			}
			mu.Lock() // lock
			work(50)
			mu.Unlock()
		}
	})
}
