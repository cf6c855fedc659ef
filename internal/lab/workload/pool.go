package workload

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/sweetspot/sweetspot/internal/service"
	"github.com/sweetspot/sweetspot/pool"
)

// CallTime is how long the service of the pool workload takes, up to its capacity.
const CallTime = 2 * time.Millisecond

// pooled calls, for Size milliseconds, a service that slows down above Buffer
// calls at once. With no Workers, a new pool finds their number by itself.
func pooled(p Params) (Trial, error) {
	var options []pool.Option
	if p.Workers > 0 {
		options = append(options, pool.Fixed(p.Workers))
	}
	return Trial{Run: func() (int, error) {
		s := service.New(p.Buffer, service.Constant(CallTime), true, 1)
		g, _ := pool.WithContext(context.Background(), options...)
		var ended atomic.Int64
		sent := 0
		for deadline := time.Now().Add(time.Duration(p.Size) * time.Millisecond); time.Now().Before(deadline); sent++ {
			g.Go(func() error {
				s.Call()
				ended.Add(1)
				return nil
			})
		}
		if err := g.Wait(); err != nil {
			return 0, err
		}
		return sent, expect(int(ended.Load()), sent)
	}}, nil
}
