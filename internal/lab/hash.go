package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
)

// enough returns the first power of two that is at least n.
func enough(n int) int { return 1 << bits.Len(uint(n-1)) }

var hash = &Experiment{
	Name: "hash", Question: "how many workers should hash a tree of files?",
	designs: func(s *setup) []design {
		var counts []int
		for n := 1; n <= max(32, 2*enough(s.cpus)); n *= 2 {
			counts = append(counts, n)
		}
		size := s.size("size", workload.TreeBytes, workload.TreeBytes)
		params := workload.Params{Name: "hash", Path: cmp.Or(s.Dir, s.Keep, filepath.Join(s.temp, "tree"))}
		d := design{axes: []study.Axis{s.axis("workers", 1, ascending(counts...), "")}, seconds: 7}
		if s.Dir != "" {
			d.seconds = 60 // its size is unknown
		}
		d.prepare = func(ctx context.Context) (string, error) {
			if s.Dir == "" {
				if err := workload.Generate(ctx, params.Path, size); err != nil {
					return "", fmt.Errorf("cannot write the files to hash: %w; make room, or choose a place with -keep", err)
				}
			}
			data, err := workload.Survey(ctx, params.Path)
			if err == nil && data.Files == 0 {
				err = errors.New(params.Path + " holds no file")
			}
			if err != nil {
				return "", fmt.Errorf("%w; give -dir a folder of files that can all be read", err)
			}
			params.Want = data.Fold
			return describeTree(data), nil
		}
		d.request = func(at study.Setting) child.Request {
			params.Workers = whole(at, "workers")
			return s.run(params)
		}
		return []design{d}
	},
	claims: func(n int) []claim {
		workers := func(n int) study.Setting { return choose("workers", strconv.Itoa(n)) }
		return []claim{
			{
				id: "near-linear", study: "hash", many: true,
				text:   "Hashing scales almost linearly at first",
				tests:  speedup(workers(1), workers(2), above(1.5)),
				quoted: "1.6× at 2, 2.8× at 4",
			},
			{
				id: "diminishing", study: "hash",
				text:   "Returns diminish from about the core count",
				tests:  speedup(workers(enough(n)), workers(2*enough(n)), below(1.2)),
				quoted: "4.0× at 8, 4.6× at 16 and 4.2× at 32, on 10 cores",
			},
		}
	},
	find: func(f *findings) {
		st := f.study("hash")
		t := result.Finding{Label: "workers", Columns: []result.Column{
			{Name: "CPU use", Unit: result.Share}, {Name: "of all " + english.Plural(f.cpus, "CPU"), Unit: result.Share},
		}}
		for _, p := range st.Points {
			var use []float64
			for _, u := range p.Usage {
				use = append(use, u.CPU()/u.Wall)
			}
			if median := stats.Median(use); median >= 0 && !math.IsInf(median, 0) {
				figures := []*result.Figure{{Value: median}, {Value: median / float64(f.cpus)}}
				t.Rows = append(t.Rows, result.Row{Label: p.Setting.Get("workers"), Figures: figures})
			}
		}
		f.table(t)
	},
}

func describeTree(data workload.DataSet) string {
	const mostTypes = 12
	return fmt.Sprintf("The data set is %s, %s MB in all, from %s to %s each, of %s (%s).",
		english.Plural(data.Files, "file"), quantity.Digits(float64(data.Bytes)/1e6),
		quantity.Bytes(float64(data.Smallest)), quantity.Bytes(float64(data.Largest)),
		english.Plural(len(data.Types), "type"), strings.Join(data.Types[:min(len(data.Types), mostTypes)], ", "))
}
