//go:build !purego

package lanes

import "sync"

// On Ice Lake and on later Xeons alike, a block of each lane costs about 7 blocks of a lone SHA-NI stream
// in sixteen lanes, and 4.6 in eight. So sixteen lanes beat eight from 12 streams, and eight beat SHA-NI from 6.
// Without SHA-NI, a lone stream is a third as fast.
var (
	sixteen = width{16, 12, func(s []*Stream, n int) { vector(blocksAVX512x16, 1, s, 0, n) }}
	eight   = width{8, 6, eightLanes}
	pair    = width{2, 2, func(s []*Stream, n int) {
		blocksSHA2(&s[0].state, &s[1].state, &s[0].pending[0], &s[1].pending[0], n)
	}}

	avx512      = &Kernel{Name: "avx512", Lanes: 16, Gain: 2.3, widths: []width{sixteen, eight, pair}}
	avx512NoSHA = &Kernel{Name: "avx512", Lanes: 16, Gain: 7, widths: []width{sixteen, {8, 2, eightLanes}}}
	shaNI       = &Kernel{Name: "sha-ni", Lanes: 2, Gain: 1.5, widths: []width{pair}}
	avx2        = &Kernel{Name: "avx2", Lanes: 8, Gain: 3, widths: []width{{8, 3, fourOrEightLanes}}}
)

func eightLanes(s []*Stream, n int) { vector(blocksAVX512x8, 1, s, 0, n) }

func fourOrEightLanes(s []*Stream, n int) {
	even := 0
	if len(s) <= 4 && n >= 2 {
		even = n &^ 1
		vector(blocksAVX4, 2, s, 0, even)
	}
	if n > even {
		vector(blocksAVX8, 1, s, even, n-even)
	}
}

func accelerated() []*Kernel { return thisCPU().kernels() }

// kernels returns those that a CPU can run, the fastest first.
func (c cpu) kernels() (kernels []*Kernel) {
	add := func(k *Kernel, canRun bool) {
		if canRun {
			kernels = append(kernels, k)
		}
	}
	// On AMD's Zen 4, sixteen full lanes gain at most a tenth over SHA-NI, and lanes are often not full.
	add(avx512, c.avx512 && c.sha && c.intel)
	add(shaNI, c.sha)
	add(avx512, c.avx512 && c.sha && !c.intel)
	add(avx512NoSHA, c.avx512 && !c.sha)
	add(avx2, c.avx2)
	return kernels
}

// vector runs a kernel whose streams are stride words apart, on n blocks after the first skip.
// Empty lanes hash the first stream again.
func vector(kernel func(*[8][16]uint32, *[16]*byte, int), stride int, streams []*Stream, skip, n int) {
	args := vectorArgs.Get().(*arguments)
	for i := len(streams); i < len(args.data); i++ {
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
	state [8][16]uint32
	data  [16]*byte
}

var vectorArgs = sync.Pool{New: func() any { return new(arguments) }}
