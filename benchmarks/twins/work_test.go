package twins

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// slept is how much longer everything takes when work is slept, so that a sleep's own error is small. Zero computes.
	slept, _ = strconv.Atoi(os.Getenv("TWINS_SLEEP"))
	// stepsPerMicrosecond makes computing and waiting keep their proportion on any CPU.
	stepsPerMicrosecond = setting("TWINS_STEPS", 650)

	fix = os.Getenv("TWINS_FIX")

	// cores keeps more sleepers than GOMAXPROCS from working at once.
	cores = make(chan struct{}, runtime.GOMAXPROCS(0))

	sink atomic.Uint64
)

func setting(name string, otherwise int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return otherwise
}

// work keeps a core busy for so many microseconds.
//
//go:noinline
func work(microseconds int) {
	if slept > 0 {
		cores <- struct{}{}
		nap(microseconds)
		<-cores
		return
	}
	x := uint64(microseconds) | 1
	for range microseconds * stepsPerMicrosecond {
		x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	}
	if x == 0 {
		sink.Store(x)
	}
}

// wait stands for I/O, which needs no core.
func wait(milliseconds int) {
	if slept > 0 {
		nap(1000 * milliseconds)
		return
	}
	time.Sleep(time.Duration(milliseconds) * time.Millisecond)
}

func threads() int { return runtime.GOMAXPROCS(0) }

// fanOut runs f on n goroutines, and waits for them.
func fanOut(n int, f func(worker int)) {
	var wg sync.WaitGroup
	for worker := range n {
		wg.Go(func() { f(worker) })
	}
	wg.Wait()
}

// spread divides some work evenly among the cores.
func spread(microseconds int) {
	n := threads()
	fanOut(n, func(int) { work(microseconds / n) })
}

// forEach has a worker for each core take the next of n tasks.
func forEach(n int, task func(i int)) {
	var next atomic.Int64
	fanOut(threads(), func(int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			task(i)
		}
	})
}

// unless returns n, or the number of cores in the twin that has the given cause fixed.
func unless(cause string, n int) int {
	if fix == cause {
		return threads()
	}
	return n
}
