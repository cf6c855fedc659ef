package traffic

import (
	"math"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Result describes the measured part of a run.
type Result struct {
	Throughput       float64 // 2xx and 3xx answers a second
	Requests, Failed int64
	Errors           []study.ErrorCount

	// Late is the share of the latency that went on waiting for the load itself.
	Late float64
	// Settled is how long after the start, warm-up included, the answers stopped being slower than at the end.
	Settled time.Duration

	latencies *hdrhistogram.Histogram
}

// Latency returns the seconds within which a share of the requests were answered.
// Its rank is rounded up, so that few requests do not make it seem lower than it is.
func (r *Result) Latency(share float64) float64 {
	if r.latencies == nil || r.latencies.TotalCount() == 0 {
		return 0
	}
	n := float64(r.latencies.TotalCount())
	rank := min(n, math.Ceil(share*(n+1.0/3)+1.0/3)) // Hyndman and Fan's, which is as often above as below
	return time.Duration(r.latencies.ValueAtPercentile(100 * rank / n)).Seconds()
}

// Stalled returns the share of all latency that belongs to requests far slower than p99.
func (r *Result) Stalled() float64 {
	const far = 5
	all := r.timeAbove(0)
	if all == 0 {
		return 0
	}
	return r.timeAbove(far*r.Latency(0.99)) / all
}

// timeAbove sums the latencies of more than so many seconds.
func (r *Result) timeAbove(seconds float64) (sum float64) {
	for _, bar := range r.latencies.Distribution() {
		if latency := time.Duration(bar.To).Seconds(); latency > seconds {
			sum += latency * float64(bar.Count)
		}
	}
	return sum
}

// A pace holds the mean latency of each slice of a run's first half minute.
type pace []struct {
	latency time.Duration
	answers int
}

const (
	sliceLength = 100 * time.Millisecond
	mostSlices  = 300
)

func (p *pace) add(at, latency time.Duration) {
	if i := int(at / sliceLength); i < mostSlices {
		*p = append(*p, make(pace, max(0, i+1-len(*p)))...)
		(*p)[i].latency += latency
		(*p)[i].answers++
	}
}

// settled returns the start of the first slice that is about as quick as the last third usually is.
func (p pace) settled() time.Duration {
	const slower = 1.25
	mean := func(i int) float64 { return p[i].latency.Seconds() / float64(p[i].answers) }
	var late []float64
	for i := len(p) * 2 / 3; i < len(p); i++ {
		if p[i].answers > 0 {
			late = append(late, mean(i))
		}
	}
	slices.Sort(late)
	for i := range p {
		if p[i].answers > 0 && mean(i) <= slower*late[len(late)/2] {
			return time.Duration(i) * sliceLength
		}
	}
	return 0
}
