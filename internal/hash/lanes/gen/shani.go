package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A shaLane is the registers of one stream.
type shaLane struct {
	state, data reg.Register
	abef, cdgh  reg.Register
	w           [4]reg.Register // the latest 16 words of the schedule
	saved       operand.Mem
}

// shaNI interleaves two streams. Each SHA256RNDS2 waits for the one before it,
// so a single stream leaves the unit idle half the time. It uses SSE encodings
// only, since some CPUs have the SHA extensions but not AVX.
func shaNI() {
	k, swap := table("shaK", roundConstants()), table("shaSwap", byteSwap)
	build.TEXT("blocksSHA2", build.NOSPLIT, "func(stateA, stateB *[8]uint32, dataA, dataB *byte, blocks int)")
	build.Pragma("noescape")
	build.Doc("blocksSHA2 hashes one or more blocks of each of two streams.")
	lanes := []shaLane{
		{pointer("stateA"), pointer("dataA"), reg.X1, reg.X2, [4]reg.Register{reg.X3, reg.X4, reg.X5, reg.X6}, build.AllocLocal(32)},
		{pointer("stateB"), pointer("dataB"), reg.X7, reg.X8, [4]reg.Register{reg.X9, reg.X10, reg.X11, reg.X12}, build.AllocLocal(32)},
	}
	blocks := pointer("blocks")
	wk, tmp, mask := reg.X0, reg.X13, reg.X14
	build.MOVOU(swap, mask)
	for _, l := range lanes {
		build.MOVOU(at(l.state, 16), l.abef) // e f g h, from the low word
		build.MOVOU(at(l.state, 0), tmp)     // a b c d
		build.MOVO(l.abef, l.cdgh)
		build.SHUFPS(imm(0b00_01_00_01), tmp, l.abef) // f e b a
		build.SHUFPS(imm(0b10_11_10_11), tmp, l.cdgh) // h g d c
	}

	build.Label("block")
	for _, l := range lanes {
		build.MOVOU(l.abef, l.saved)
		build.MOVOU(l.cdgh, l.saved.Offset(16))
	}
	for quad := range 16 {
		for _, l := range lanes {
			now, next, last := l.w[quad%4], l.w[(quad+1)%4], l.w[(quad+3)%4]
			if quad < 4 {
				build.MOVOU(at(l.data, 16*quad), now)
				build.PSHUFB(mask, now)
			}
			build.MOVOU(k.Offset(16*quad), wk)
			build.PADDD(now, wk)
			build.SHA256RNDS2(wk, l.abef, l.cdgh)
			build.PSHUFD(imm(0x0e), wk, wk)
			build.SHA256RNDS2(wk, l.cdgh, l.abef)
			if quad >= 3 && quad < 15 {
				build.MOVO(now, tmp)
				build.PALIGNR(imm(4), last, tmp)
				build.PADDD(tmp, next)
				build.SHA256MSG2(now, next)
			}
			if quad >= 1 && quad < 13 {
				build.SHA256MSG1(now, last)
			}
		}
	}
	for _, l := range lanes {
		for i, half := range []reg.Register{l.abef, l.cdgh} {
			build.MOVOU(l.saved.Offset(16*i), tmp)
			build.PADDD(tmp, half)
		}
		build.ADDQ(imm(64), l.data)
	}
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))

	for _, l := range lanes {
		build.MOVO(l.abef, tmp)
		build.SHUFPS(imm(0b10_11_10_11), l.cdgh, tmp)
		build.SHUFPS(imm(0b00_01_00_01), l.cdgh, l.abef)
		build.MOVOU(tmp, at(l.state, 0))
		build.MOVOU(l.abef, at(l.state, 16))
	}
	build.RET()
}
