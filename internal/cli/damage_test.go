package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// damage calls f after each way of removing or emptying one field or item below v, and then undoes it.
// Of a long list it touches only the first items.
func damage(v any, f func()) {
	try := func(get func() any, set func(any)) {
		old := get()
		for _, broken := range []any{nil, []any{}, []any{map[string]any{}}, 0.0, -1.0, "", "observations", "versus"} {
			if broken == nil || reflect.TypeOf(broken) == reflect.TypeOf(old) {
				set(broken)
				f()
			}
		}
		set(old)
		damage(old, f)
	}
	switch v := v.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			try(func() any { return v[name] }, func(x any) { v[name] = x })
		}
	case []any:
		for i := range min(len(v), 1) {
			try(func() any { return v[i] }, func(x any) { v[i] = x })
		}
	}
}

func TestADamagedFileGivesAReportOrAnErrorAndNoPanic(t *testing.T) {
	check := func(text []byte) {
		for _, flags := range []string{"-format html", "-tolerance 10% -format json"} {
			func() {
				defer func() {
					if p := recover(); p != nil {
						t.Fatalf("%s: %v\n%s\n%.3000s", flags, p, debug.Stack(), text)
					}
				}()
				var stderr strings.Builder
				status := Run(t.Context(), strings.Fields("report "+flags), bytes.NewReader(text), io.Discard, &stderr)
				if strings.Contains(stderr.String(), "unsupported value") { // such as NaN
					t.Fatalf("%s: %s\n%.3000s", flags, &stderr, text)
				}
				if status == misused && !strings.Contains(stderr.String(), "saved comparison") {
					t.Fatalf("%s: %s", flags, &stderr)
				}
			}()
		}
	}
	check([]byte(`{"format":1,"machines":[{}],"studies":[{"kind":"observations","metric":{"unit":"rps","better":"higher"}}]}`))
	names := []string{
		"format1/bench.json", "format1/bench.jsonl", "format1/base.json", "golden/observed.json",
		"golden/forecast.json", "../../testdata/forecast/Scan.jsonl",
		"format1/threads.jsonl", "format1/resources.jsonl", "format1/stalls.jsonl",
	}
	if testing.Short() {
		names = nil
	}
	for _, name := range names {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var values []any
		for dec := json.NewDecoder(bytes.NewReader(data)); dec.More(); {
			values = append(values, nil)
			if err := dec.Decode(&values[len(values)-1]); err != nil {
				t.Fatal(err)
			}
		}
		// In a journal, these are the description, the first sample and the evidence.
		for _, i := range slices.Compact([]int{min(1, len(values)-1), min(2, len(values)-1), len(values) - 1}) {
			damage(values[i], func() {
				var text bytes.Buffer
				for _, v := range values {
					line, _ := json.Marshal(v)
					text.Write(append(line, '\n'))
				}
				// Marshalling sorts the header's fields, of which the first tells a journal.
				check(bytes.Replace(text.Bytes(), []byte(`{"command"`), []byte(header(name)), 1))
			})
		}
	}
}

func header(name string) string {
	if strings.HasSuffix(name, ".jsonl") {
		return `{"journal":1,"command"`
	}
	return `{"command"`
}
