package workload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The generated tree.
const (
	TreeFiles = 185
	TreeBytes = 117_000_000
)

// Generate writes the same tree every time: files of eight types, whose sizes
// are spread evenly on a log scale over three decades and add up to about total.
// It overwrites nothing.
func Generate(ctx context.Context, dir string, total int) error {
	types := []string{"csv", "jpg", "json", "log", "mp4", "pdf", "png", "zip"}
	source := rand.NewChaCha8([32]byte{})
	weights, sum := make([]float64, TreeFiles), 0.0
	for i, rank := range rand.New(source).Perm(TreeFiles) {
		weights[i] = math.Pow(1000, float64(rank)/(TreeFiles-1))
		sum += weights[i]
	}
	for i, weight := range weights {
		kind := types[i%len(types)]
		if err := os.MkdirAll(filepath.Join(dir, kind), 0o777); err != nil {
			return err
		}
		name := filepath.Join(dir, kind, fmt.Sprintf("%03d.%s", i, kind))
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, source, int64(float64(total)*weight/sum))
		if err := cmp.Or(err, file.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A DataSet describes the regular files of a tree.
type DataSet struct {
	Files                    int
	Bytes, Smallest, Largest int64
	Types                    []string // extensions, sorted
	Fold                     uint64   // the sum of the digests' first words, by crypto/sha256
}

// Survey reads a tree, one file after another.
func Survey(ctx context.Context, dir string) (DataSet, error) {
	d := DataSet{Smallest: math.MaxInt64}
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		digest := sha256.New()
		size, err := io.Copy(digest, file)
		d.Files, d.Bytes, d.Fold = d.Files+1, d.Bytes+size, d.Fold+binary.BigEndian.Uint64(digest.Sum(nil))
		d.Smallest, d.Largest = min(d.Smallest, size), max(d.Largest, size)
		kind := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
		if at, known := slices.BinarySearch(d.Types, kind); !known && kind != "" {
			d.Types = slices.Insert(d.Types, at, kind)
		}
		return cmp.Or(err, ctx.Err())
	})
	return d, err
}
