package cli

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// goldenReports names a command line for each kind of report. Paths are below testdata.
var goldenReports = map[string]string{
	"run":      "report format1/run.jsonl",
	"bench":    "report format1/bench.jsonl",
	"base":     "report format1/base.jsonl -fail-slower 5%",
	"lab":      "report format1/lab.jsonl",
	"search":   "report golden/input/search.jsonl -min-speedup 2",
	"failure":  "report golden/input/failure.jsonl",
	"memory":   "report golden/input/memory.jsonl",
	"forecast": "report ../../testdata/forecast/Scan.jsonl",
	"threads":  "report ../../testdata/commands/imbalance_make.jsonl",
	"load":     "report ../../../docs/examples/thumbnail.jsonl",
	"served":   "report ../../../docs/examples/postgres.jsonl",
	"many":     "report golden/input/many.jsonl",
	"new-lock": "report ../../testdata/forecast/NewLock.jsonl -fail-forecast 20%",
	"saved":    "report format1/bench.json -tolerance 10%",

	"gobench":   "report golden/input/gobench.txt",
	"names":     "report golden/input/names.txt",
	"events":    "report golden/input/events.json",
	"summary":   "report golden/input/summary.txt",
	"delta":     "report golden/input/delta.txt",
	"hyperfine": "report golden/input/hyperfine.json",
	"long":      "report golden/input/long.csv",
	"wide":      "report golden/input/wide.md",
	"latency":   "report golden/input/latency.csv -require p99<50ms -require errors<1%",
	"observed":  "report golden/input/observed.tsv",
	"compare":   "compare golden/input/old.txt golden/input/new.txt -fail-slower 5% -min-speedup 3",
}

// A change of wording or of a figure shows up here as a diff. Run with -update to accept it.
func TestGoldenReports(t *testing.T) {
	t.Chdir("testdata")
	for name, command := range goldenReports {
		for _, format := range []string{"txt", "md", "csv", "json"} {
			// Other processors fuse multiplications and additions, which moves the last digits.
			if runtime.GOARCH != "amd64" && (format == "csv" || format == "json") {
				continue
			}
			var stdout, stderr strings.Builder
			args := append(strings.Fields(command), "-format", format)
			Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
			if stdout.Len() == 0 {
				t.Fatalf("%s printed no report: %s", command, &stderr)
			}
			checkGolden(t, filepath.Join("golden", name+"."+format), stdout.String())
		}
	}
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if changes := diff.Diff(path, want, "now", []byte(got)); changes != nil {
		t.Errorf("%s", changes)
	}
}

// Each recorded bottleneck pins the wording of its cause.
func TestGoldenCauses(t *testing.T) {
	for name, folder := range map[string]string{"causes": "benchmarks", "commands": "commands"} {
		journals, _ := filepath.Glob("../testdata/" + folder + "/*.jsonl")
		var all strings.Builder
		for _, path := range journals {
			all.WriteString(output(t, "report", path))
		}
		checkGolden(t, "testdata/golden/"+name+".txt", all.String())
	}
}
