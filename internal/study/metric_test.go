package study

import "testing"

func TestDirectionOf(t *testing.T) {
	for name, want := range map[string]Direction{
		"MB/s": Higher, "req/sec": Higher, "QPS": Higher, "tps": Higher,
		"ms": Lower, "ns/op": Lower, "B/op": Lower, "allocs/op": Lower, "p99-ms": Lower,
		"score": "", "errors/s": "", "ms/s": "",
	} {
		if got, known := DirectionOf(name); got != want || known != (want != "") {
			t.Errorf("DirectionOf(%q) = %q, %v; want %q", name, got, known, want)
		}
	}
}
