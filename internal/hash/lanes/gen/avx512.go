package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Truth tables for VPTERNLOGD, over its destination and then its two sources.
const (
	xorOfThree = 0x96
	choice     = 0xca // the first picks between the others
	majority   = 0xe8
)

// An avx512Kernel is one in which each vector holds one word of every stream.
// With 32 registers, the state and the schedule never leave them.
type avx512Kernel struct {
	tables
	lanes int
	v     [8]reg.Register  // a to h
	w     [16]reg.Register // the latest words of the schedule
	free  []reg.Register
}

func newAVX512Kernel(t tables, lanes int) *avx512Kernel {
	k := &avx512Kernel{tables: t, lanes: lanes}
	width := map[int]reg.Spec{8: reg.S256, 16: reg.S512}[lanes]
	for i := range reg.Index(32) {
		k.free = append(k.free, reg.Vector.Lookup(i, width))
	}
	for i := range k.v {
		k.v[i] = k.take()
	}
	return k
}

func (k *avx512Kernel) take() reg.Register {
	r := k.free[0]
	k.free = k.free[1:]
	return r
}

func (k *avx512Kernel) release(registers ...reg.Register) { k.free = append(k.free, registers...) }

// avx512 writes the kernel of 8 or 16 lanes. The narrower has a third port to run on, so it is the quicker when half would be empty.
func avx512(t tables, lanes int) {
	name := fmt.Sprintf("blocksAVX512x%d", lanes)
	build.TEXT(name, build.NOSPLIT, vectorSignature)
	build.Pragma("noescape")
	build.Doc(fmt.Sprintf("%s hashes one or more blocks of each of %d streams. state[w][i] is word w of stream i.", name, lanes))
	k := newAVX512Kernel(t, lanes)
	state, data, blocks := pointer("state"), pointer("data"), pointer("blocks")
	offset := build.GP64()
	build.XORQ(offset, offset)
	for i, v := range k.v {
		build.VMOVDQU32(stateWord(state, i), v)
	}

	build.Label("block")
	k.transpose(data, offset)
	for t := range 64 {
		k.round(t)
		if t < 48 {
			k.schedule(t + 16)
		}
	}
	for i, v := range k.v {
		build.VPADDD(stateWord(state, i), v, v)
		build.VMOVDQU32(v, stateWord(state, i))
	}
	build.ADDQ(imm(64), offset)
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))
	build.VZEROUPPER()
	build.RET()
}

// transpose reads a block of each stream into the schedule. Each row is gathered by loads, a quarter of
// a block from every fourth stream, which leaves the one port that shuffles only 4×4 squares to turn.
func (k *avx512Kernel) transpose(data, offset reg.Register) {
	for i := range k.w {
		k.w[i] = k.take()
	}
	for stream := range k.lanes {
		block := build.GP64()
		build.MOVQ(at(data, 8*stream), block)
		build.ADDQ(offset, block)
		for quad := range 4 {
			row := k.w[4*quad+stream%4]
			if stream < 4 {
				build.VBROADCASTI32X4(at(block, 16*quad), row)
			} else {
				build.VINSERTI32X4(imm(stream/4), at(block, 16*quad), row, row)
			}
		}
	}
	for quad := range 4 {
		rows := k.w[4*quad:][:4]
		var pairs [4]reg.Register
		for i, unpack := range []func(...operand.Op){build.VPUNPCKLDQ, build.VPUNPCKHDQ} {
			pairs[2*i], pairs[2*i+1] = k.take(), k.take()
			unpack(rows[1], rows[0], pairs[2*i])
			unpack(rows[3], rows[2], pairs[2*i+1])
		}
		for i, word := range rows {
			join := []func(...operand.Op){build.VPUNPCKLQDQ, build.VPUNPCKHQDQ}[i%2]
			join(pairs[i/2*2+1], pairs[i/2*2], word)
			build.VPSHUFB(k.swap, word, word)
		}
		k.release(pairs[:]...)
	}
}

// addMixed adds to sum the xor of x rotated right twice, and x moved right by last.
func (k *avx512Kernel) addMixed(sum, x reg.Register, r1, r2 int, last func(...operand.Op), r3 int) {
	first, second, third := k.take(), k.take(), k.take()
	build.VPRORD(imm(r1), x, first)
	build.VPRORD(imm(r2), x, second)
	last(imm(r3), x, third)
	build.VPTERNLOGD(imm(xorOfThree), third, second, first)
	build.VPADDD(first, sum, sum)
	k.release(first, second, third)
}

// addLogic adds to sum a bitwise function of x, y and z.
func (k *avx512Kernel) addLogic(sum reg.Register, table int, x, y, z reg.Register) {
	result := k.take()
	build.VMOVDQA32(x, result)
	build.VPTERNLOGD(imm(table), z, y, result)
	build.VPADDD(result, sum, sum)
	k.release(result)
}

func (k *avx512Kernel) round(t int) {
	a, b, c, d, e, f, g, h := k.v[0], k.v[1], k.v[2], k.v[3], k.v[4], k.v[5], k.v[6], k.v[7]
	build.VPADDD_BCST(k.k.Offset(4*t), h, h)
	build.VPADDD(k.w[t%16], h, h)
	k.addLogic(h, choice, e, f, g)
	k.addMixed(h, e, 6, 11, build.VPRORD, 25)
	build.VPADDD(h, d, d)
	k.addLogic(h, majority, a, b, c)
	k.addMixed(h, a, 2, 13, build.VPRORD, 22)
	k.v = [8]reg.Register{h, a, b, c, d, e, f, g}
}

// schedule computes word t, in the place of word t-16.
func (k *avx512Kernel) schedule(t int) {
	word := k.w[t%16]
	k.addMixed(word, k.w[(t-15)%16], 7, 18, build.VPSRLD, 3)
	build.VPADDD(k.w[(t-7)%16], word, word)
	k.addMixed(word, k.w[(t-2)%16], 17, 19, build.VPSRLD, 10)
}
