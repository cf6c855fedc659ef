// Spinner shares a fixed amount of arithmetic among as many threads as its argument says.
package main

import (
	"os"
	"strconv"
	"sync"
	"sync/atomic"
)

func main() {
	const steps = 40_000_000
	threads, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	var wg sync.WaitGroup
	var sum atomic.Uint64
	for range threads {
		wg.Go(func() {
			x := uint64(1)
			for range steps / threads {
				x = (x ^ x>>29) * 0x9e3779b97f4a7c15
			}
			sum.Add(x)
		})
	}
	wg.Wait()
}
