package workload

import (
	"fmt"
	"os"
	"path"
	"slices"
	"testing"
)

func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{LoadArg}) {
		m.Run()
	} else if Load(os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

// prepare fills in the folder and the sequential result that some workloads need.
func prepare(tb testing.TB, p Params) Trial {
	if p.Path = tb.TempDir(); p.Name == "hash" {
		err := Generate(tb.Context(), p.Path, p.Size)
		data, surveyErr := Survey(tb.Context(), p.Path)
		if p.Want += data.Fold; err != nil || surveyErr != nil || data.Files != TreeFiles || len(data.Types) != 8 {
			tb.Fatal(data, err, surveyErr)
		}
	}
	trial, err := Prepare(p)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(trial.Close)
	return trial
}

func TestEveryVariantGivesTheSequentialResult(t *testing.T) {
	variants := map[string][]string{
		"matrix": {CPU, Sleep}, "sort": {Resort, Merge}, "serve": {Light, Heavy}, "counter": {Mutex, Atomic, Adjacent, Padded, Batched},
	}
	for name := range workloads {
		if variants[name] == nil {
			variants[name] = []string{""}
		}
		for _, variant := range variants[name] {
			t.Run(name+"/"+variant, func(t *testing.T) {
				for _, workers := range []int{3, 128} { // uneven parts, and more workers than items
					if ops, err := prepare(t, Params{Name: name, Variant: variant, Workers: workers, Buffer: 64, Size: 50}).Run(); err != nil || ops < 1 {
						t.Errorf("%d workers: %d operations, %v", workers, ops, err)
					}
				}
			})
		}
	}
}

func TestAWrongResultIsAnError(t *testing.T) {
	if _, err := prepare(t, Params{Name: "hash", Size: 1000, Want: 1}).Run(); err == nil {
		t.Error("got no error")
	}
}

// bench runs a workload at the lab's full size, and reports the time of one of its own operations.
func bench(b *testing.B, name string, p Params) {
	b.Run(name, func(b *testing.B) {
		trial, total := prepare(b, p), 0
		for b.Loop() {
			ops, err := trial.Run()
			if total += ops; err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(total), "ns/op")
	})
}

// byWorkers benchmarks each count of workers. Zero is the sequential function.
func byWorkers(b *testing.B, p Params, counts ...int) {
	for _, p.Workers = range counts {
		bench(b, path.Join(p.Variant, fmt.Sprintf("workers=%d", p.Workers)), p)
	}
}

func byBuffer(b *testing.B, p Params, sizes ...int) {
	for _, p.Buffer = range sizes {
		bench(b, fmt.Sprintf("buffer=%d", p.Buffer), p)
	}
}

func BenchmarkMatrix(b *testing.B) {
	byWorkers(b, Params{Name: "matrix", Variant: CPU, Size: 6_000_000}, 0, matrixTasks)
	byWorkers(b, Params{Name: "matrix", Variant: Sleep, Size: 500_000}, 0, matrixTasks)
}

func BenchmarkSum(b *testing.B) { byWorkers(b, Params{Name: "sum", Size: 10_000_000}, 0, 2, 8, 32) }

func BenchmarkSort(b *testing.B) {
	for _, join := range []string{Resort, Merge} {
		byWorkers(b, Params{Name: "sort", Variant: join, Size: 20_000}, 0, 2, 8)
	}
}

func BenchmarkSearch(b *testing.B) { byWorkers(b, Params{Name: "search", Size: 1000}, 0, 8, 32, 256) }

func BenchmarkPingPong(b *testing.B) { bench(b, "switch", Params{Name: "pingpong", Size: 1_000_000}) }

func BenchmarkBuffer(b *testing.B) {
	byBuffer(b, Params{Name: "buffer", Size: 1_000_000, Workers: 10}, 0, 1, 10, 25, 100, 1000)
}

func BenchmarkHash(b *testing.B) {
	byWorkers(b, Params{Name: "hash", Size: TreeBytes}, 1, 2, 4, 8, 16, 32)
}

func BenchmarkCounter(b *testing.B) {
	for _, way := range []string{Mutex, Atomic, Adjacent, Padded, Batched} {
		byWorkers(b, Params{Name: "counter", Variant: way, Size: 10_000_000}, 1, 2, 8)
	}
}

func BenchmarkWrite(b *testing.B) {
	byBuffer(b, Params{Name: "write", Size: 500_000}, 0, 256, 4<<10, 64<<10)
}

func BenchmarkServe(b *testing.B) {
	bench(b, Light, Params{Name: "serve", Variant: Light, Size: 30_000, Workers: 16})
	bench(b, Heavy, Params{Name: "serve", Variant: Heavy, Size: 2500, Workers: 16})
}

func BenchmarkPool(b *testing.B) {
	bench(b, "auto", Params{Name: "pool", Size: 5000, Buffer: 24})
	byWorkers(b, Params{Name: "pool", Size: 1000, Buffer: 24}, 2, 24, 48)
}
