package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlagsMayStandAnywhereAndBeJoined(t *testing.T) {
	for line, want := range map[string]string{
		"":                     "[-] false false",
		"a --workers 2 b":      "[a b] false false",
		"-cw SUMS -dir tree":   "[SUMS] true true",
		"-c --warn --quiet --": "[-] true false",
		"-dir tree -- -c":      "[tree -c] false false",
	} {
		c, err := parse(strings.Fields(line))
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if got := fmt.Sprint(c.paths, c.check, c.checker.Warn); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestFlagsThatCannotBeMeantAreRefused(t *testing.T) {
	for _, line := range []string{"-workers 0", "--strict", "-c -o x", "-c -dir a -dir b", "-json --tag", "-kernel none", "-exclude ["} {
		if _, err := parse(strings.Fields(line)); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

func TestAGlobWithASlashIsOfThePathBelowTheRoot(t *testing.T) {
	for glob, want := range map[string]bool{"*.o": true, "src/*.o": true, "/src/**": true, "tree/src/a.o": true, "lib/*.o": false, "src": false} {
		if got := (&config{excludes: []string{glob}}).excluded("tree", "tree/src/a.o"); got != want {
			t.Errorf("%s: got %v", glob, got)
		}
	}
}

func TestAFileIsReplacedOnlyByAWholeOne(t *testing.T) {
	for want, failure := range map[string]error{"new": nil, "old": errors.New("the disk is full")} {
		dir := t.TempDir()
		path := filepath.Join(dir, "SUMS")
		os.WriteFile(path, []byte("old"), 0o666)
		f, err := createAtomic(path)
		if err != nil {
			t.Fatal(err)
		}
		f.WriteString("new")
		meanwhile, _ := os.ReadFile(path)
		err = f.finish(failure)
		got, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(dir); err != failure || string(meanwhile) != "old" || string(got) != want || len(left) != 1 {
			t.Errorf("got %q and then %q, with %v and %v", meanwhile, got, left, err)
		}
	}
}

func TestDigestsGoToStdoutAndTroubleToStderr(t *testing.T) {
	var stdout, stderr strings.Builder
	status := Run(t.Context(), []string{"-", "no-such-file"}, strings.NewReader("abc"), &stdout, &stderr)
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // from FIPS 180-2
	if status != 1 || stdout.String() != abc+"  -\n" || !strings.HasPrefix(stderr.String(), "hasher: no-such-file: ") {
		t.Errorf("got %d, %q and %q", status, &stdout, &stderr)
	}
}
