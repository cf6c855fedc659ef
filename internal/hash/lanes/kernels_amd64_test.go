//go:build !purego

package lanes

import (
	"slices"
	"testing"
)

func init() {
	c := thisCPU()
	if c.avx512 && c.sha {
		otherKernels = append(otherKernels, avx512NoSHA)
	}
	// Sixteen lanes of plain code let any CPU test how streams move between widths.
	standIn := func(g width) width { return width{g.lanes, g.fewest, oneByOne} }
	for _, k := range []*Kernel{avx512, avx512NoSHA} {
		same := &Kernel{Name: "the widths of " + k.Name, Lanes: k.Lanes}
		for _, g := range k.widths {
			same.widths = append(same.widths, standIn(g))
		}
		otherKernels = append(otherKernels, same)
	}
}

func oneByOne(streams []*Stream, n int) {
	for _, s := range streams {
		all := s.pending
		s.pending = all[:n*BlockSize]
		s.alone()
		s.pending = all
	}
}

func TestEachCPUGetsItsFastestKernelFirst(t *testing.T) {
	for name, c := range map[string]struct {
		cpu  cpu
		want []*Kernel
	}{
		"Ice Lake":     {cpu{intel: true, sha: true, avx2: true, avx512: true}, []*Kernel{avx512, shaNI, avx2}},
		"Cascade Lake": {cpu{intel: true, avx2: true, avx512: true}, []*Kernel{avx512NoSHA, avx2}},
		"Alder Lake":   {cpu{intel: true, sha: true, avx2: true}, []*Kernel{shaNI, avx2}},
		"Zen 4":        {cpu{sha: true, avx2: true, avx512: true}, []*Kernel{shaNI, avx512, avx2}},
		"Haswell":      {cpu{intel: true, avx2: true}, []*Kernel{avx2}},
		"Nehalem":      {cpu{intel: true}, nil},
	} {
		if got := c.cpu.kernels(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestStreamsMoveToNarrowerCodeAsLanesEmpty(t *testing.T) {
	for streams, want := range map[int]int{16: 16, 12: 12, 11: 8, 6: 6, 5: 2, 2: 2, 1: 1} {
		if got := avx512.Takes(streams); got != want {
			t.Errorf("of %d streams it takes %d, want %d", streams, got, want)
		}
	}
}
