package planted

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Cause: serial.
func BenchmarkPlanThenDo(b *testing.B) {
	for b.Loop() {
		sink.Add(churn(1_200_000))
		fanOut(4, func(int) { sink.Add(churn(200_000)) })
	}
}

// Cause: serial.
func BenchmarkFillThenSort(b *testing.B) {
	values := make([]uint64, 40_000)
	for b.Loop() {
		const parts = 8
		fanOut(parts, func(part int) {
			for i := part * len(values) / parts; i < (part+1)*len(values)/parts; i++ {
				values[i] = churn(25) * uint64(i*i+1)
			}
		})
		slices.Sort(values)
	}
}

// Cause: imbalance.
func BenchmarkShards(b *testing.B) {
	for b.Loop() {
		sizes := []int{2_000_000, 150_000, 150_000, 150_000}
		fanOut(len(sizes), func(shard int) { sink.Add(churn(sizes[shard])) })
	}
}

// Cause: imbalance.
func BenchmarkLargestLast(b *testing.B) {
	for b.Loop() {
		jobs := make(chan int, 21)
		for range 20 {
			jobs <- 50_000
		}
		jobs <- 2_500_000
		close(jobs)
		fanOut(4, func(int) {
			for size := range jobs {
				sink.Add(churn(size))
			}
		})
	}
}

// Cause: producer.
func BenchmarkGenerate(b *testing.B) {
	items := make(chan uint64)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for item := range items {
				sink.Add(item + churn(25_000))
			}
		})
	}
	for range b.N {
		items <- churn(100_000) // culprit
	}
	close(items)
	wg.Wait()
}

// Cause: producer.
func BenchmarkRecords(b *testing.B) {
	text := []byte("[" + strings.Repeat(`{"id":1234,"name":"a record"},`, 200) + "{}]")
	type record struct {
		ID   int
		Name string
	}
	batches := make(chan []record, 16)
	go func() {
		defer close(batches)
		for range b.N {
			var batch []record
			json.Unmarshal(text, &batch) // culprit
			batches <- batch
		}
	}()
	fanOut(3, func(int) {
		for batch := range batches {
			sink.Add(churn(150 * len(batch)))
		}
	})
}

// Cause: waiting.
func BenchmarkQueries(b *testing.B) {
	connections := make(chan struct{}, 4)
	for b.Loop() {
		fanOut(16, func(int) {
			connections <- struct{}{}
			time.Sleep(2 * time.Millisecond)
			<-connections
		})
	}
}

// Cause: waiting.
func BenchmarkDevice(b *testing.B) {
	r, w, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	go func() {
		defer w.Close()
		tick := time.NewTicker(2 * time.Millisecond)
		defer tick.Stop()
		for range b.N {
			<-tick.C
			w.Write([]byte{1})
		}
	}()
	for one := make([]byte, 1); err == nil; sink.Add(churn(20_000)) {
		_, err = r.Read(one)
	}
}
