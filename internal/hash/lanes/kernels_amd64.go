//go:build !purego

package lanes

import "sync"

var (
	shaNI = &Kernel{Name: "sha-ni", Lanes: 2, fewest: 2, blocks: func(s []*Stream, n int) {
		blocksSHA2(&s[0].state, &s[1].state, &s[0].pending[0], &s[1].pending[0], n)
	}}
	avx2 = &Kernel{Name: "avx2", Lanes: 8, fewest: 3, blocks: func(s []*Stream, n int) {
		even := 0
		if len(s) <= 4 && n >= 2 {
			even = n &^ 1
			vector(blocksAVX4, 2, s, 0, even)
		}
		if n > even {
			vector(blocksAVX8, 1, s, even, n-even)
		}
	}}
)

// features asks the CPU directly. A library would ask dozens of times at
// start-up, and in a virtual machine each question is a trap.
var features = sync.OnceValues(func() (hasSHA, hasAVX2 bool) {
	const (
		ssse3, osxsave, avx = 1 << 9, 1 << 27, 1 << 28 // leaf 1, ECX
		avx2, sha           = 1 << 5, 1 << 29          // leaf 7, EBX
		vectorState         = 0b110
	)
	if highest, _, _ := cpuid(0); highest < 7 {
		return false, false
	}
	_, _, basic := cpuid(1)
	_, extended, _ := cpuid(7)
	return extended&sha != 0 && basic&ssse3 != 0,
		extended&avx2 != 0 && basic&(osxsave|avx) == osxsave|avx && savedState()&vectorState == vectorState
})

func accelerated() (kernels []*Kernel) {
	hasSHA, hasAVX2 := features()
	if hasSHA {
		kernels = append(kernels, shaNI)
	}
	if hasAVX2 {
		kernels = append(kernels, avx2)
	}
	return kernels
}

// vector runs an AVX2 kernel, whose streams are stride words apart, on n blocks
// after the first skip. Empty lanes hash the first stream again.
func vector(kernel func(*[8][8]uint32, *[8]*byte, int), stride int, streams []*Stream, skip, n int) {
	args := vectorArgs.Get().(*arguments)
	for i := range args.data {
		args.data[i] = &streams[0].pending[skip*BlockSize]
	}
	for i, s := range streams {
		args.data[i] = &s.pending[skip*BlockSize]
		for w, word := range s.state {
			args.state[w][stride*i] = word
		}
	}
	kernel(&args.state, &args.data, n)
	for i, s := range streams {
		for w := range s.state {
			s.state[w] = args.state[w][stride*i]
		}
	}
	vectorArgs.Put(args)
}

// arguments escape through the function value, so they are pooled.
type arguments struct {
	state [8][8]uint32
	data  [8]*byte
}

var vectorArgs = sync.Pool{New: func() any { return new(arguments) }}
