package lanes

import (
	"fmt"
	"slices"
	"strings"
)

// A Kernel hashes up to Lanes streams together. Given fewer, it moves them to narrower code.
type Kernel struct {
	Name  string
	Lanes int
	Gain  float64 // about how many times as much as one stream it hashes, when it is full

	widths []width // from the widest. Below the last, a stream is hashed alone
}

// A width is the code for one number of lanes.
type width struct {
	lanes  int
	fewest int                            // streams from which it beats the next width
	blocks func(streams []*Stream, n int) // hashes the first n blocks of each
}

var generic = &Kernel{Name: "generic", Lanes: 1, Gain: 1}

// Kernels returns those that this machine can run, the fastest first.
func Kernels() []*Kernel { return append(accelerated(), generic) }

// Find returns the named kernel, or the fastest for "auto".
func Find(name string) (*Kernel, error) {
	var names []string
	for _, k := range Kernels() {
		if k.Name == name || name == "auto" {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return nil, fmt.Errorf("this CPU and build have no kernel %q; use auto, %s", name, strings.Join(names, ", "))
}

// widthFor returns nil if the streams are best hashed alone.
func (k *Kernel) widthFor(streams int) *width {
	for i := range k.widths {
		if streams >= k.widths[i].fewest {
			return &k.widths[i]
		}
	}
	return nil
}

// Takes returns how many of so many streams Advance works on.
func (k *Kernel) Takes(streams int) int {
	if g := k.widthFor(streams); g != nil {
		return min(streams, g.lanes)
	}
	return min(streams, 1)
}

// Advance hashes the first Takes streams until at least one is hungry.
func (k *Kernel) Advance(streams []*Stream) {
	g := k.widthFor(len(streams))
	streams = streams[:k.Takes(len(streams))]
	if g == nil {
		for _, s := range streams {
			s.alone()
		}
		return
	}
	shortest := slices.MinFunc(streams, func(a, b *Stream) int { return len(a.pending) - len(b.pending) })
	size := len(shortest.pending)
	if size > 0 {
		g.blocks(streams, size/BlockSize)
	}
	for _, s := range streams {
		s.pending = s.pending[size:]
	}
}
