package probe

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"

	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

const opsPerBatch = 1 << 14

// cycle assumes that an addition which needs the one before takes one cycle, as on every current CPU.
func cycle(r Request) (study.Sample, error) {
	const perTurn = 8
	x := rand.Uint64()
	return repeat(r.Duration, perTurn*opsPerBatch, func() error {
		x = addChain(x, x>>1, x>>2, x>>3, x>>4)
		return nil
	})
}

// addChain's terms are variables, and differ, so that neither the compiler nor the CPU can fold them.
//
//go:noinline
func addChain(x, a, b, c, d uint64) uint64 {
	for range opsPerBatch {
		x = x + a + b + c + d + a + b + c + d
	}
	return x
}

// A node fills a cache line.
type node struct {
	next *node
	_    [56]byte
}

// chase follows pointers round a working set in random order. Each load needs
// the one before, and no prefetcher can guess the next.
func chase(r Request) (study.Sample, error) {
	nodes := make([]node, max(r.Size/64, 2))
	adviseHugePages(nodes)
	for i := range nodes {
		nodes[i].next = &nodes[i]
	}
	for i := len(nodes) - 1; i > 0; i-- { // Sattolo's shuffle leaves a single cycle
		j := rand.IntN(i)
		nodes[i].next, nodes[j].next = nodes[j].next, nodes[i].next
	}
	at := &nodes[0]
	follow := func(steps int) error {
		p := at
		for range steps {
			p = p.next
		}
		at = p
		if at == nil {
			return errors.New("the chain is broken")
		}
		return nil
	}
	const mostWarmUp = 1 << 18
	follow(min(2*len(nodes), mostWarmUp))
	return repeat(r.Duration, opsPerBatch, func() error { return follow(opsPerBatch) })
}

func atomicAdd(r Request) (study.Sample, error) {
	var n atomic.Int64
	return repeat(r.Duration, opsPerBatch, func() error {
		for range opsPerBatch {
			n.Add(1)
		}
		return nil
	})
}

func mutexPair(r Request) (study.Sample, error) {
	var mu sync.Mutex
	guarded := 0
	return repeat(r.Duration, opsPerBatch, func() error {
		for range opsPerBatch {
			mu.Lock()
			guarded++
			mu.Unlock()
		}
		return nil
	})
}

const callsPerBatch = 1000

func systemCall(r Request) (study.Sample, error) {
	return repeat(r.Duration, callsPerBatch, func() error {
		for range callsPerBatch {
			cheapestCall()
		}
		return nil
	})
}

// fileWrite writes into the page cache, and does not wait for the disk.
func fileWrite(r Request) (study.Sample, error) {
	file, err := os.CreateTemp(r.Dir, "probe")
	if err != nil {
		return study.Sample{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	record := []byte(workload.Record)
	return repeat(r.Duration, callsPerBatch, func() error {
		_, err := file.Seek(0, io.SeekStart)
		for i := 0; i < callsPerBatch && err == nil; i++ {
			_, err = file.Write(record)
		}
		return err
	})
}
