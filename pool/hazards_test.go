package pool_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sweetspot/sweetspot/internal/service"
	"github.com/sweetspot/sweetspot/pool"
)

// A crowd counts how many are inside at once.
type crowd struct {
	mu          sync.Mutex
	inside, top int
}

func (c *crowd) visit(d time.Duration) {
	c.mu.Lock()
	c.inside++
	c.top = max(c.top, c.inside)
	c.mu.Unlock()
	time.Sleep(d)
	c.mu.Lock()
	c.inside--
	c.mu.Unlock()
}

func TestACrawlFinishesWithinAnyMax(t *testing.T) {
	for _, most := range []int{1, 3, 256} {
		synctest.Test(t, func(t *testing.T) {
			g, _ := pool.WithContext(t.Context(), pool.Max(most))
			var pages atomic.Int64
			var site crowd
			var crawl func(depth int)
			crawl = func(depth int) {
				g.Go(func() error {
					site.visit(time.Millisecond)
					for i := 0; i < 12 && depth > 0; i++ {
						crawl(depth - 1)
					}
					site.visit(time.Millisecond)
					pages.Add(1)
					return nil
				})
			}
			crawl(3)
			if err := g.Wait(); err != nil || pages.Load() != 1+12+144+1728 || site.top > most {
				t.Errorf("Max(%d): %v, after %d pages with up to %d at once", most, err, pages.Load(), site.top)
			}
		})
	}
}

func TestParentsThatWaitForTheirChildrenFinish(t *testing.T) {
	for _, c := range []struct{ most, children, depth int }{{1, 1, 10}, {256, 1, 10}, {2, 2, 9}, {256, 5, 4}} {
		synctest.Test(t, func(t *testing.T) {
			g, _ := pool.WithContext(t.Context(), pool.Max(c.most))
			var leaves crowd
			var split func(depth int) chan struct{}
			split = func(depth int) chan struct{} {
				done := make(chan struct{})
				g.Go(func() error {
					defer close(done)
					var children []chan struct{}
					for i := 0; i < c.children && depth > 0; i++ {
						children = append(children, split(depth-1))
					}
					for _, child := range children {
						<-child
					}
					if depth == 0 {
						leaves.visit(time.Millisecond)
					}
					return nil
				})
				return done
			}
			start := time.Now()
			split(c.depth)
			if err := g.Wait(); err != nil || time.Since(start) > 3*time.Second || leaves.top > c.most {
				t.Errorf("%+v: %v after %s, with up to %d at work", c, err, time.Since(start), leaves.top)
			}
		})
	}
}

func TestAnOutsideProducerIsHeldBackBesideTasksThatSubmit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, _ := pool.WithContext(t.Context(), pool.Max(2))
		var started atomic.Int64
		for i := range int64(20) {
			g.Go(func() error {
				started.Add(1)
				g.Go(func() error { return nil })
				time.Sleep(10 * time.Second)
				return nil
			})
			if synctest.Wait(); started.Load() != i+1 {
				t.Fatalf("Go returned for task %d with %d started", i+1, started.Load())
			}
		}
		g.Wait()
	})
}

func TestWaitMayRaceWithGo(t *testing.T) {
	for range 3000 {
		g, _ := pool.WithContext(t.Context())
		go g.Wait()
		for range 20 {
			g.Go(func() error { return nil })
		}
		if err := g.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
}

func TestSlowTasksDoNotBuryAFragileService(t *testing.T) {
	for _, task := range []time.Duration{80 * time.Millisecond, 2 * time.Second} {
		// Tasks that end at one instant wake in any order, so runs differ by a few percent, even on a fake clock.
		var ended []int
		for range 5 {
			synctest.Test(t, func(t *testing.T) {
				s := service.New(11, service.Constant(task), true, 1)
				g, _ := pool.WithContext(t.Context())
				done := service.Drive(300*task, 0, s.Call, func(call func()) { g.Go(func() error { call(); return nil }) })
				g.Wait()
				ended = append(ended, int(done))
				if s.Peak() > 33 {
					t.Errorf("tasks of %s: up to %d at once", task, s.Peak())
				}
			})
		}
		slices.Sort(ended)
		if median := ended[2]; median < 11*300*80/100 { // it is about 85%
			t.Errorf("tasks of %s: %v of 3,300 ended", task, ended)
		}
	}
}

func TestNoJobIsLostToRefusals(t *testing.T) {
	eachWay(t, func(t *testing.T, run runner) {
		s := service.New(10, service.Constant(20*time.Millisecond), false, 1)
		var done atomic.Int64
		refused, start := false, time.Now()
		err := run(t.Context(), 2000, func(context.Context, int) error {
			if !s.TryCall() {
				return pool.OverloadedFor(errBroken, 200*time.Millisecond)
			}
			done.Add(1)
			return nil
		}, pool.Observe(func(s pool.Stats) { refused = refused || s.Reason == pool.Refused && s.Limit == 10 }))
		if took := time.Since(start); err != nil || done.Load() != 2000 || took > 4400*time.Millisecond || !refused {
			t.Errorf("%v, with %d done in %s, where 4 s is the least; Stats said so: %t", err, done.Load(), took, refused)
		}
	})
}

func TestNoJobIsLostToAQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		start, used := time.Now(), map[time.Duration]int{}
		err := pool.ForEach(t.Context(), upTo(1000), func(context.Context, int) error {
			time.Sleep(time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			second := time.Since(start).Truncate(time.Second)
			if used[second]++; used[second] > 100 {
				return pool.Overloaded(nil)
			}
			return nil
		})
		if err != nil || time.Since(start) > 20*time.Second { // twice the least; one run in 150 takes over 15 s
			t.Errorf("%v after %s", err, time.Since(start))
		}
	})
}

type advice struct{ error }

func (advice) RetryAfter() time.Duration { return time.Minute }

func TestRetriesAreBoundedAndHonourAdvice(t *testing.T) {
	eachWay(t, func(t *testing.T, run runner) {
		tries, start := 0, time.Now()
		err := run(t.Context(), 1, func(context.Context, int) error { tries++; return pool.Overloaded(advice{errBroken}) }, pool.Retries(2))
		if _, ok := errors.AsType[advice](err); !ok || tries != 3 || time.Since(start).Round(time.Second) != 2*time.Minute {
			t.Errorf("%v, after %d tries and %s", err, tries, time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start = time.Now()
		err = run(ctx, 9, func(context.Context, int) error { return pool.OverloadedFor(nil, time.Hour) })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) > 2*time.Second {
			t.Errorf("a pause that was cancelled gave %v after %s", err, time.Since(start))
		}
	})
}
