package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/hash/lanes"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/stats"
)

// A tree is a data set, with the speed that hasher must reach on it.
type tree struct {
	name        string
	files       int
	size        sizer // nil for the lab's data set
	rounds      int
	least       float64 // times the fastest peer
	leastWide   float64 // the same, where it chooses AVX-512
	alsoWithout bool    // measure it without SHA-NI too
}

// A sizer gives the length of each file in turn.
type sizer func(file int, r *rand.Rand) int64

func between(least, most int64) sizer {
	return func(_ int, r *rand.Rand) int64 { return least + r.Int64N(most-least+1) }
}

// oneLong makes a tree whose time is that of its longest file, unless that file is left to wait in a lane.
func oneLong(file int, _ *rand.Rand) int64 {
	if file == 0 {
		return 512 << 20
	}
	return 2 << 20
}

var trees = []tree{
	{"185 files, 117 MB", workload.TreeFiles, nil, 30, 1.25, 1.4, false},
	{"96 files of 4 to 10 MiB", 96, between(4<<20, 10<<20), 15, 1, 1.7, false},
	{"8 files of 128 MiB", 8, between(128<<20, 128<<20), 7, 1.3, 1.3, true},
	{"50,000 files under 8 KB", 50_000, between(1, 7999), 15, 1.5, 1.6, false},
	{"512 MiB and 250 files of 2 MiB", 251, oneLong, 7, 1, 1, false},
	{"one file of 1 GiB", 1, between(1<<30, 1<<30), 5, 1, 1, false},
}

func (t tree) write(ctx context.Context, dir string) error {
	if t.size == nil {
		return workload.Generate(ctx, dir, workload.TreeBytes)
	}
	source := rand.NewChaCha8([32]byte{})
	for i := range t.files {
		folder := filepath.Join(dir, strconv.Itoa(i/250))
		if i%250 == 0 {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return err
			}
		}
		file, err := os.Create(filepath.Join(folder, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, source, t.size(i, rand.New(source)))
		if err := cmp.Or(err, file.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func hasher(b *bench) error {
	kernelGains()
	if hasKernel("avx512") {
		_, err := b.output("", "go", "build", "-o", b.temp+"/", "./miniopool")
		if err != nil {
			return err
		}
	}
	dir := b.path("tree")
	for _, t := range trees {
		if !b.cases.MatchString(t.name) {
			continue
		}
		if err := errors.Join(t.write(b.ctx, dir), b.hashTree(t, dir), os.RemoveAll(dir)); err != nil {
			return err
		}
	}
	if !b.cases.MatchString("memory") {
		return nil
	}
	return errors.Join(b.hasherMemory(dir), os.RemoveAll(dir))
}

func hasKernel(name string) bool {
	_, err := lanes.Find(name)
	return err == nil
}

// otherTools returns the peers that are not built here.
func (t tree) otherTools(dir string) []*contender {
	const openssl = `find "$0" -type f -print0 | xargs -0 -P "$1" -n "$2" openssl dgst -sha256`
	cpus := runtime.GOMAXPROCS(0)
	batch := max(1, t.files/(4*cpus))
	return []*contender{
		command("xargs -P openssl", "sh", "-c", openssl, dir, strconv.Itoa(cpus), strconv.Itoa(batch)),
		command("rhash -r", "rhash", "--sha256", "-r", dir),
		command("sha256deep -r", "sha256deep", "-r", dir),
		command("sha256sum", "find", dir, "-type", "f", "-exec", "sha256sum", "{}", "+"),
	}
}

func (b *bench) withKernel(name, dir string) *contender {
	return command("hasher -kernel "+name, b.path("hasher"), "-kernel", name, dir)
}

func withoutSHANI(c *contender) *contender {
	c.spec.Env = []string{"GODEBUG=cpu.sha=off"}
	return c
}

func (b *bench) hashTree(t tree, dir string) error {
	ours := command("hasher", b.path("hasher"), dir)
	plain := command("plain Go pool", b.path("plainpool"), dir)
	peers := append([]*contender{plain}, t.otherTools(dir)...)
	if hasKernel("avx512") {
		minio := command("minio's AVX-512 server", b.path("miniopool"), dir)
		if err := b.sameDigests(minio, plain); err != nil {
			return err
		}
		peers = append(peers, minio)
	}
	all, least := append([]*contender{ours}, peers...), t.least
	var narrow *contender // the kernel that it would use without AVX-512
	if kernels := lanes.Kernels(); kernels[0].Name == "avx512" {
		narrow = b.withKernel(kernels[1].Name, dir)
		all, least = append(all, narrow), t.leastWide
	}
	vector := withoutSHANI(b.withKernel("avx2", dir))
	scalar := withoutSHANI(command("plain pool, no SHA-NI", b.path("plainpool"), dir))
	if hasKernel("avx2") && t.alsoWithout {
		all = append(all, vector, scalar)
	}
	if _, err := b.output("", "sync"); err != nil { // or the writing would go on during the rounds
		return err
	}
	if err := cmp.Or(b.sameDigests(ours, plain), b.interleave(t.rounds, all...)); err != nil {
		return err
	}
	fmt.Println(t.name + ":")
	for _, c := range all {
		fmt.Printf("  %-22s %8s\n", c.name, quantity.Duration(c.median()))
	}
	best := slices.MinFunc(peers, func(a, b *contender) int { return cmp.Compare(a.median(), b.median()) })
	gain := ours.over(best)
	b.target(gain >= least, "%.2f× as fast as the fastest peer, %s (at least %g×)", gain, best.name, least)
	if narrow != nil {
		const noise = 0.03 // where both run the same code
		b.target(ours.over(narrow) >= 1-noise, "%.2f× as fast as %s (no slower)", ours.over(narrow), narrow.name)
	}
	if vector.seconds != nil {
		gain := vector.over(scalar)
		b.target(gain >= 2.5, "with AVX2, %.2f× as fast as the plain pool without SHA-NI (at least 2.5×)", gain)
	}
	return nil
}

// sameDigests checks that two programs print the same lines, in any order.
func (b *bench) sameDigests(x, y *contender) error {
	var lines [2][]string
	for i, c := range []*contender{x, y} {
		out, err := b.output("", c.spec.Args...)
		if err != nil {
			return err
		}
		lines[i] = slices.Sorted(strings.Lines(string(out)))
	}
	if !slices.Equal(lines[0], lines[1]) {
		return fmt.Errorf("%s and %s give different digests", x.name, y.name)
	}
	return nil
}

// kernelGains prints each kernel's rate on one core, against one stream through crypto/sha256 in the same rounds.
func kernelGains() {
	const size = 64 << 10
	for _, k := range lanes.Kernels() {
		streams, data := make([]*lanes.Stream, k.Lanes), make([]byte, k.Lanes*size)
		for i := range streams {
			streams[i] = new(lanes.Stream)
		}
		var rates, gains []float64
		for range 500 {
			start := time.Now()
			for i, s := range streams {
				s.Reset()
				s.Feed(data[i*size:][:size], false)
			}
			k.Advance(streams)
			took := time.Since(start)
			sha256.Sum256(data)
			alone := time.Since(start) - took
			rates = append(rates, float64(len(data))/took.Seconds())
			gains = append(gains, float64(alone)/float64(took))
		}
		fmt.Printf("kernel %-8s %4.0f MB/s on one core, %.2f× crypto/sha256\n", k.Name, stats.Median(rates)/1e6, stats.Median(gains))
	}
}

// hasherMemory takes the hardest case for a million files, which is all in one folder.
func (b *bench) hasherMemory(dir string) error {
	large := b.path("sparse")
	if err := errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(large, nil, 0o666), os.Truncate(large, 10<<30)); err != nil {
		return err
	}
	for i := range 1_000_000 {
		if err := cmp.Or(os.WriteFile(filepath.Join(dir, fmt.Sprintf("file-%07d.dat", i)), nil, 0o666), b.ctx.Err()); err != nil {
			return err
		}
	}
	many := command("a million files", b.path("hasher"), dir)
	long := command("a file of 10 GiB", b.path("hasher"), large)
	wide := command("a million files, as on 128 cores", b.path("hasher"), dir)
	wide.spec.Env = []string{"GOMAXPROCS=128"}
	if err := b.once(wide); err != nil {
		return err
	}
	fmt.Printf("%s: a peak of %s\n", wide.name, quantity.Bytes(float64(wide.peak)))
	for _, c := range []*contender{many, long} {
		if err := b.once(c); err != nil {
			return err
		}
		b.target(c.peak < 64<<20, "%s: a peak of %s, in %s (under 64 MiB)",
			c.name, quantity.Bytes(float64(c.peak)), quantity.Duration(c.median()))
	}
	return os.Remove(large)
}
