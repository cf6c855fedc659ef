package pool_test

import (
	"context"
	"runtime"
	"syscall"
	"testing"

	"github.com/sweetspot/sweetspot/pool"
)

func TestALockedThreadIsNotPassedOn(t *testing.T) {
	threads := map[int]bool{}
	pool.ForEach(t.Context(), upTo(20), func(context.Context, int) error {
		runtime.LockOSThread()
		threads[syscall.Gettid()] = true
		return nil
	}, pool.Fixed(1))
	if len(threads) != 20 {
		t.Errorf("20 tasks had %d threads", len(threads))
	}
}
