package probe

import (
	"iter"
	"runtime"

	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
)

const tripsPerBatch = 5000

func coroutineSwitch(r Request) (study.Sample, error) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(0) {
		}
	})
	defer stop()
	return repeat(r.Duration, 2*tripsPerBatch, func() error {
		for range tripsPerBatch {
			next()
		}
		return nil
	})
}

func goroutineSwitch(many bool) func(Request) (study.Sample, error) {
	return func(r Request) (study.Sample, error) {
		if !many {
			runtime.GOMAXPROCS(1)
		} else if runtime.GOMAXPROCS(0) < 2 {
			return unavailable(needsTwo)
		}
		return repeat(r.Duration, 2*tripsPerBatch, func() error { return workload.PassToken(tripsPerBatch) })
	}
}

const needsTwo = "it needs two CPUs, and this process may use one"

// startGoroutine times a relay on one thread, in which each goroutine starts the next and ends.
func startGoroutine(r Request) (study.Sample, error) {
	runtime.GOMAXPROCS(1)
	done, left := make(chan struct{}), 0
	var relay func()
	relay = func() {
		left--
		if left > 0 {
			go relay()
		} else {
			done <- struct{}{}
		}
	}
	return repeat(r.Duration, tripsPerBatch, func() error {
		left = tripsPerBatch
		go relay()
		<-done
		return nil
	})
}
