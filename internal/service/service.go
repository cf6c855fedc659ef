// Package service simulates what a worker pool may be calling, so that the
// right number of workers is known. The lab, the tests and the benchmarks share it.
package service

import (
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

// A Service is a semaphore around a sleep.
type Service struct {
	times     Times
	overloads bool

	mu                     sync.Mutex
	free                   sync.Cond
	rng                    *rand.Rand
	capacity, inside, load int
	arrived, entered, peak int
}

// Times draws how long a call takes.
type Times func(*rand.Rand) time.Duration

// Constant calls all take d.
func Constant(d time.Duration) Times { return func(*rand.Rand) time.Duration { return d } }

// Around calls take from a half to one and a half times d.
func Around(d time.Duration) Times {
	return func(rng *rand.Rand) time.Duration { return d/2 + time.Duration(rng.Int64N(int64(d))) }
}

// Uniform calls take from 1 to 10 ms.
func Uniform(rng *rand.Rand) time.Duration {
	return time.Millisecond + time.Duration(rng.Int64N(int64(9*time.Millisecond)))
}

// HeavyTailed calls follow a Pareto law of index 1.5 from 1 ms, cut off at 200 ms. Their mean is near 3 ms.
func HeavyTailed(rng *rand.Rand) time.Duration {
	return time.Duration(min(math.Pow(1-rng.Float64(), -1/1.5), 200) * float64(time.Millisecond))
}

// New returns a service with the given number of slots. If it overloads, a
// call's time is multiplied by the square of the load over the capacity.
func New(capacity int, times Times, overloads bool, seed uint64) *Service {
	s := &Service{capacity: capacity, times: times, overloads: overloads, rng: rand.New(rand.NewPCG(seed, 1))}
	s.free.L = &s.mu
	return s
}

// Resize changes the capacity.
func (s *Service) Resize(capacity int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.capacity = capacity
	s.letIn()
}

// letIn admits callers in the order in which they came.
func (s *Service) letIn() {
	for ; s.entered < s.arrived && s.inside < s.capacity; s.entered++ {
		s.inside++
		s.free.Signal()
	}
}

// Peak returns the most calls that it has had at once.
func (s *Service) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

// Call waits for a slot, and holds it for the time of one call.
func (s *Service) Call() {
	s.mu.Lock()
	s.call()
}

// TryCall is like Call, but reports false at once if there is no free slot.
func (s *Service) TryCall() bool {
	s.mu.Lock()
	if s.load >= s.capacity {
		s.mu.Unlock()
		return false
	}
	s.call()
	return true
}

// call needs the lock, and releases it.
func (s *Service) call() {
	ticket := s.arrived
	s.arrived++
	s.load++
	s.peak = max(s.peak, s.load)
	for s.letIn(); s.entered <= ticket; {
		s.free.Wait()
	}
	d := s.times(s.rng)
	if excess := float64(s.load) / float64(s.capacity); s.overloads && excess > 1 {
		d = time.Duration(float64(d) * excess * excess)
	}
	s.mu.Unlock()

	time.Sleep(d)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.inside--
	s.load--
	s.letIn()
}
