package measure

import (
	"testing"
	"time"
)

func TestTheTimeLeftGoesByStudiesOfTheSameKind(t *testing.T) {
	jobs := []*job{{brief: true}, {brief: true}, {}, {}, {}, {}, {brief: true}}
	took := []time.Duration{1, 1, 30, 10, 10, 10, 1} // the first of the concurrent ones waits for a build
	for i, want := range []time.Duration{0, 0, 0, 21, 11, 1, 0} {
		jobs[i].took = took[i]
		if got := timeLeft(jobs); got != want {
			t.Errorf("after %d studies: got %d, want %d", i+1, got, want)
		}
	}
}
