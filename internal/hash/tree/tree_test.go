package tree

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/sweetspot/sweetspot/internal/hash/lanes"
)

// plant writes files of the given sizes, and returns their paths and digests in the order of a walk.
func plant(t *testing.T, dir string, sizes []int) (want []string) {
	source := rand.NewChaCha8([32]byte{})
	for i, size := range sizes {
		data, path := make([]byte, size), fmt.Sprintf("%s/%02d/%04d", dir, i/40, i)
		source.Read(data)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
		want = append(want, fmt.Sprintf("%s %x <nil>", path, sha256.Sum256(data)))
	}
	return want
}

func hashAll(t *testing.T, opts Options, paths ...string) (got []string, stats Stats) {
	stats, err := Hash(t.Context(), opts, func(s *Source[int]) error {
		for _, path := range paths {
			s.Path(path)
		}
		return nil
	}, func(r *Result[int]) error {
		got = append(got, fmt.Sprintf("%s %x %v", r.Path(), r.Sum, r.Err))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return got, stats
}

func TestEveryKernelAndWorkerCountGivesTheSameDigestsInOrder(t *testing.T) {
	t.Run("fresh files", testDigests)
	t.Run("old files", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(200 * 365 * 24 * time.Hour)
			testDigests(t)
		})
	})
}

func testDigests(t *testing.T) {
	var sizes []int
	for size := range 200 {
		sizes = append(sizes, size)
	}
	for _, edge := range []int{16 << 10, 64 << 10, 128 << 10, pieceSize} {
		for _, off := range []int{-65, -64, -9, -8, -1, 0, 1, 55, 56, 64} {
			sizes = append(sizes, edge+off)
		}
	}
	sizes = append(sizes, worthReadAhead+2*pieceSize, 3*worthGiving, worthReadAhead+pieceSize+1)
	dir := t.TempDir()
	want := plant(t, dir, sizes)
	for _, k := range lanes.Kernels() {
		for _, opts := range []Options{{Workers: 1}, {Workers: 3}, {Workers: 128}, {Sequential: true}} {
			opts.Kernel = k
			if got, stats := hashAll(t, opts, dir); !slices.Equal(got, want) || stats.Files != int64(len(sizes)) {
				t.Errorf("%s, %+v: the digests differ, with %+v", k.Name, opts, stats)
			}
		}
	}
}

func TestShortReads(t *testing.T) {
	data := bytes.Repeat([]byte("abcdefg"), pieceSize/3)
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		got, _ := hashAll(t, Options{Stdin: wrap(bytes.NewReader(data))}, "-")
		if want := fmt.Sprintf("- %x <nil>", sha256.Sum256(data)); got[0] != want {
			t.Errorf("got %s, want %s", got[0], want)
		}
	}
}

func TestAHugeFolderIsListedInPasses(t *testing.T) {
	dir := t.TempDir()
	want := plant(t, dir, make([]int, 40))
	var got []string
	passes := 0
	for l, after := (listing{partial: true}), ""; l.partial; passes++ {
		l = list(dir+"/00", after, 10*entryBytes)
		for _, e := range l.entries {
			got, after = append(got, e.name), e.name
		}
	}
	if len(got) != len(want) || !slices.IsSorted(got) || passes < 4 {
		t.Errorf("got %v in %d passes", got, passes)
	}
}

func TestAFileThatChangesWhileItIsReadHasNoDigest(t *testing.T) {
	for name, sizes := range map[string][2]int{"grows": {1 << 20, 2 << 20}, "shrinks": {1 << 20, 10}, "is small": {100, 200}} {
		dir := t.TempDir()
		plant(t, dir, sizes[:1])
		w := &worker{engine: newEngine(Options{})}
		j := &job{dir: dir + "/00/", name: "0000", batch: new(batch)}
		w.start(j)
		w.feed(w.active[0])
		os.Truncate(j.dir+j.name, int64(sizes[1]))
		for len(w.active) > 0 {
			w.step()
		}
		if w.opener.close(); j.err != ErrChanged {
			t.Errorf("it %s: got %v", name, j.err)
		}
	}
}

func TestAFileThatVanishesIsNamedAndTheRestAreHashed(t *testing.T) {
	dir := t.TempDir()
	want := plant(t, dir, []int{1, 2, 3})
	got, _ := hashAll(t, Options{Exclude: func(_, path string) bool {
		if strings.HasSuffix(path, "0001") {
			os.Remove(path)
		}
		return false
	}}, dir)
	if len(got) != 3 || got[0] != want[0] || got[2] != want[2] || strings.HasSuffix(got[1], "<nil>") {
		t.Errorf("got %q", got)
	}
}
