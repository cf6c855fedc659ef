package benchtext

import (
	"fmt"
	"strings"
	"testing"
)

func TestParser(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"plain":            {"BenchmarkA-4 \t 10\t 5 ns/op\t 8 B/op", "BenchmarkA-4 5e-09 sec/op 8 B/op"},
		"no ns/op":         {"BenchmarkA \t 10\t 7.5 MB/s", "BenchmarkA 7.5 MB/s"},
		"verbose":          {"BenchmarkA\nBenchmarkA/x\nBenchmarkA/x-2 \t 1\t 5 ns/op", "BenchmarkA/x-2 5e-09 sec/op"},
		"split by output":  {"BenchmarkA-2 \tstarting\nerror: x\n      10\t 5 ns/op", "BenchmarkA-2 5e-09 sec/op"},
		"a long line":      {strings.Repeat("x", 70000) + "\nBenchmarkA 1 5 ns/op", "BenchmarkA 5e-09 sec/op"},
		"a CI log":         {"2026-01-02T03:04:05.6Z \x1b[32mBenchmarkA-2\x1b[0m 1 5 ns/op", "BenchmarkA-2 5e-09 sec/op"},
		"a Markdown row":   {"| `BenchmarkA-2` | 1 | 1,500 ns/op |", "BenchmarkA-2 1.5e-06 sec/op"},
		"a remark":         {"BenchmarkA 1 5 ns/op : ~10% faster", "BenchmarkA 5e-09 sec/op"},
		"talk":             {"Benchmarking 3 things in 2 ways", ""},
		"go test -json":    {`{"Action":"output","Output":"BenchmarkA-2 \t"}` + "\n" + `{"Action":"output","Output":" 1\t 5 ns/op\n"}`, "BenchmarkA-2 5e-09 sec/op"},
		"a log like a key": {"cpu: M1\nBenchmarkA 1 5 ns/op\ncpu: 80%\nBenchmarkB 1 5 ns/op", "M1BenchmarkA 5e-09 sec/op M1BenchmarkB 5e-09 sec/op"},
	} {
		var got []string
		p := Parser{Result: func(r *Result) error {
			got = append(got, r.CPU+string(r.Name))
			for _, reading := range r.Readings {
				got = append(got, fmt.Sprint(reading.Value, " ", reading.Name))
			}
			return nil
		}}
		for line := range strings.SplitSeq(c.text, "\n") {
			p.Line([]byte(line))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSplitProcs(t *testing.T) {
	for names, want := range map[string]string{
		"A/size-10 A/size-10-2 A/size-10-16": "[{A/size-10 1} {A/size-10 2} {A/size-10 16}]",
		"A/size-10 A/size-20":                "[{A/size-10 1} {A/size-20 1}]",
		"A/workers-1 A/workers-4":            "[{A/workers-1 1} {A/workers-4 1}]",
		"A/workers-1-8 A/workers-4-8":        "[{A/workers-1 8} {A/workers-4 8}]",
		"A/x-10 A/x-1000":                    "[{A/x-10 1} {A/x-1000 1}]",
		"A/x-2 A/x-4":                        "[{A/x 2 true} {A/x 4 true}]",
		"A A-2 A/x#01-2":                     "[{A 1} {A 2} {A/x#01 2}]",
	} {
		if got := strings.ReplaceAll(fmt.Sprint(SplitProcs(strings.Fields(names))), " false", ""); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestGroup(t *testing.T) {
	for _, c := range []struct{ names, key, want string }{
		{"A/workers=8 A/workers=2", "", "A[{workers [2 8]}]"},
		{"A/workers-2 A/workers-8", "", "A[{workers [2 8]}]"},
		{"A/Workers2 A/Workers8", "", "A[{workers [2 8]}]"},
		{"A/1_worker A/8_workers", "", "A[{workers [1 8]}]"},
		{"A/size=1/jobs=1 A/size=1/jobs=2 A/size=9/jobs=1 A/size=9/jobs=2", "", "A/size=1[{jobs [1 2]}] A/size=9[{jobs [1 2]}]"},
		{"A/items-100-workers-4-mutex A/items-100-workers-8-mutex", "", "A/items-100-mutex[{workers [4 8]}]"},
		{"A/producers_1_consumers_4_buffered A/producers_1_consumers_8_buffered", "", "A/producers_1_buffered[{consumers [4 8]}]"},
		{"A/Test_4_workers_100_items A/Test_8_workers_100_items", "", "A/Test_100_items[{workers [4 8]}]"},
		{"Int32Chan Int64Chan SHA256Parallel SHA512Parallel", "", "Int32Chan[] Int64Chan[] SHA256Parallel[] SHA512Parallel[]"},
		{"A/1 A/10", "", "A[{n [1 10]}]?"},
		{"A/items=1 A/items=10", "", "A/items=1[] A/items=10[]"},
		{"A10x2x1M A50x2x1M", "", "A10x2x1M[] A50x2x1M[]"},
		{"A/x A/x#01", "", "A/x[] A/x#01[]"},
		{"A/size=1 A/size=10", "size", "A[{size [1 10]}]"},
		{"A/impl=map A/impl=list", "impl", "A[{impl [map list]}]"},
		{"A/workers=2 A/workers=1", "name", "A[{name [workers=2 workers=1]}]"},
	} {
		var got []string
		for _, f := range Group(strings.Fields(c.names), strings.Fields(c.key)) {
			got = append(got, strings.ReplaceAll(fmt.Sprint(f.Name, f.Axes), " 0 false}", "}")+map[bool]string{true: "?"}[f.Guess != nil])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %s", c.names, got, c.want)
		}
	}
}
