package workload

import "time"

// The variants of matrix.
const (
	CPU   = "cpu"
	Sleep = "sleep"
)

const matrixTasks = 4

// matrix runs four tasks, in turn or all at once. Each takes Size steps of arithmetic, or sleeps for Size microseconds.
func matrix(p Params) (Trial, error) {
	task := func() uint64 { return spin(1, p.Size) }
	want := uint64(1)
	if p.Variant == Sleep {
		task = func() uint64 {
			time.Sleep(time.Duration(p.Size) * time.Microsecond)
			return 1
		}
	} else {
		want = task()
	}
	return Trial{Run: func() (int, error) {
		var results [matrixTasks]uint64
		if p.Workers == 0 {
			for i := range results {
				results[i] = task()
			}
		} else {
			inParts(matrixTasks, matrixTasks, func(i, _, _ int) { results[i] = task() })
		}
		return 1, expect(results, [...]uint64{want, want, want, want})
	}}, nil
}
