package workload

import "sync"

// pingpong makes Size round trips. An operation is one switch.
func pingpong(p Params) (Trial, error) {
	return Trial{Run: func() (int, error) { return 2 * p.Size, PassToken(p.Size) }}, nil
}

// PassToken passes a token there and back between two goroutines, and returns when both are done.
func PassToken(trips int) error {
	ping, pong := make(chan int), make(chan int)
	token := 0
	var wg sync.WaitGroup
	wg.Go(func() {
		for range trips {
			ping <- token
			token = <-pong
		}
	})
	wg.Go(func() {
		for range trips {
			pong <- 1 + <-ping
		}
	})
	wg.Wait()
	return expect(token, trips)
}
