package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sweetspot/sweetspot/internal/result"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sweetspot": func() {
		os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// The scripts' commands print their own figures, so that no result depends on real speed.
func TestScripts(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
			env.Setenv("GOPATH", filepath.Join(env.WorkDir, ".gopath"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS COMMAND... is like exec, but expects that exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
		},
	})
}

func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); status != 0 {
		t.Fatalf("%v: exit status %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

// contains reports whether every field of the JSON value old is in now, with the same value.
func contains(now, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if got, ok := fields[name]; !ok || !contains(got, value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := now.([]any)
		return slices.EqualFunc(items, old, contains)
	}
	return now == old
}

// The files in format1 were saved by the first release. Never regenerate them.
func TestSavedFilesOpenWhole(t *testing.T) {
	for _, name := range []string{"run", "bench", "base", "lab"} {
		path := "testdata/format1/" + name
		saved, err := os.ReadFile(path + ".json")
		var old, now any
		if err := errors.Join(err, json.Unmarshal(saved, &old), json.Unmarshal([]byte(output(t, "report", "-format", "json", path+".json")), &now)); err != nil {
			t.Fatal(err)
		}
		if !contains(now, old) {
			t.Errorf("%s.json lost something on its way through", name)
		}
		var want, got result.Report
		if err := errors.Join(json.Unmarshal(saved, &want), json.Unmarshal([]byte(output(t, "report", "-format", "json", path+".jsonl")), &got)); err != nil {
			t.Fatal(err)
		}
		sameSamples := func(a, b result.Study) bool {
			return (a.Limit == nil) == (b.Limit == nil) && slices.EqualFunc(a.Points, b.Points, func(p, q result.Point) bool {
				return p.Setting.Equal(q.Setting) && reflect.DeepEqual(p.Samples, q.Samples) && p.PeakRSS == q.PeakRSS
			})
		}
		if !slices.EqualFunc(got.Studies, want.Studies, sameSamples) || len(got.Claims) != len(want.Claims) || len(got.Changes) != len(want.Changes) {
			t.Errorf("%s.jsonl does not give the samples of its report", name)
		}
	}
}
