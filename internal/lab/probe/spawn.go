package probe

import (
	"errors"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Crowd is the number of goroutines that are said to be cheap.
const Crowd = 100_000

// PeerArg is the only argument of a probe's other process. A program that runs
// probes must call Peer when it is started so.
const PeerArg = "__peer"

// medianOf returns the median of a few calls that each time one start, after one to warm up.
func medianOf(start func() (time.Duration, error)) (study.Sample, error) {
	const starts = 5
	var times []float64
	for range 1 + starts {
		took, err := start()
		if err != nil {
			return study.Sample{}, err
		}
		times = append(times, took.Seconds())
	}
	return study.Timed(stats.Median(times[1:])), nil
}

// startProcess times a start up to the moment at which the kernel reports the new program in place.
func startProcess(b boundary) func(Request) (study.Sample, error) {
	return func(Request) (study.Sample, error) {
		runtime.LockOSThread() // a peer dies with the thread that started it
		defer runtime.UnlockOSThread()
		null, err := os.Open(os.DevNull)
		if err != nil {
			return study.Sample{}, err
		}
		defer null.Close()
		return medianOf(func() (time.Duration, error) {
			begin := time.Now()
			peer, err := startPeer(b, null, null)
			took := time.Since(begin)
			if err == nil {
				peer.Kill()
				_, err = peer.Wait()
			}
			return took, err
		})
	}
}

// A park holds goroutines until it is closed.
type park struct {
	gate  chan struct{}
	ended sync.WaitGroup
}

func newPark() *park { return &park{gate: make(chan struct{})} }

// add returns once n more goroutines have run. If locked, each keeps a thread to itself.
func (p *park) add(n int, locked bool) {
	var arrived sync.WaitGroup
	arrived.Add(n)
	p.ended.Add(n)
	for range n {
		go func() {
			defer p.ended.Done()
			if locked {
				runtime.LockOSThread() // the thread ends with the goroutine
			}
			arrived.Done()
			<-p.gate
		}()
	}
	arrived.Wait()
}

func (p *park) close() {
	close(p.gate)
	p.ended.Wait()
}

// startThread parks locked goroutines one at a time. Each keeps the thread that
// it ran on, so the runtime must make another before the next can run.
func startThread(Request) (study.Sample, error) {
	const spares, count = 16, 100
	runtime.GOMAXPROCS(1)
	p := newPark()
	defer p.close()
	p.add(spares, true) // uses up the runtime's idle threads
	threads := pprof.Lookup("threadcreate")
	before, start := threads.Count(), time.Now()
	p.add(count, true)
	took, made := time.Since(start), threads.Count()-before
	if made < count/2 {
		return study.Sample{}, errors.New("the runtime reused its threads, so none could be timed")
	}
	return study.Timed(took.Seconds() / float64(made)), nil
}

func residentGoroutines(r Request) (study.Sample, error) {
	p := newPark()
	defer p.close()
	before, start := readMemory(), time.Now()
	p.add(min(r.Size, Crowd), false)
	took, crowd := time.Since(start), readMemory()
	p.add(max(r.Size-Crowd, 0), false)
	sample, err := growth(before, r.Size)
	if r.Size >= Crowd {
		sample.Readings = append(sample.Readings, study.Reading{Name: CrowdTime, Value: took.Seconds()},
			study.Reading{Name: CrowdSize, Value: crowd.resident - before.resident})
	}
	return sample, err
}

func residentThreads(r Request) (study.Sample, error) {
	p := newPark()
	defer p.close()
	before := readMemory()
	p.add(r.Size, true)
	return growth(before, r.Size)
}

// memory is what a process holds, in bytes. What the platform does not tell is zero.
type memory struct{ resident, reserved float64 }

func growth(before memory, n int) (study.Sample, error) {
	after := readMemory()
	if after.resident <= before.resident {
		return unavailable("%s showed no growth in resident memory; park more", runtime.GOOS)
	}
	sample := study.NewSample(Resident, (after.resident-before.resident)/float64(n))
	if after.reserved > before.reserved {
		each := (after.reserved - before.reserved) / float64(n)
		sample.Readings = append(sample.Readings, study.Reading{Name: Reserved, Value: each})
	}
	return sample, nil
}
