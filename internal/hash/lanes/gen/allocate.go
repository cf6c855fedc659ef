package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// allocateVectors gives each virtual vector register one of the 16 that AVX2
// has, where avo would use all 32 of AVX-512. A linear scan is enough, since no
// vector lives from one pass of a loop to the next.
var allocateVectors = pass.FunctionPass(func(fn *ir.Function) error {
	virtual := func(instruction *ir.Instruction, f func(i int, r reg.Register)) {
		for i, o := range instruction.Operands {
			if r, ok := o.(reg.Register); ok && r.Kind() == reg.KindVector && r.ID().IsVirtual() {
				f(i, r)
			}
		}
	}
	lastUse := map[reg.ID]*ir.Instruction{}
	for _, instruction := range fn.Instructions() {
		virtual(instruction, func(_ int, r reg.Register) { lastUse[r.ID()] = instruction })
	}
	var free []reg.Index
	for i := range reg.Index(16) {
		free = append(free, i)
	}
	assigned := map[reg.ID]reg.Index{}
	for _, instruction := range fn.Instructions() {
		var ended []reg.ID
		physical := func(r reg.Register) reg.Register { return reg.Vector.Lookup(assigned[r.ID()], reg.Spec(r.Mask())) }
		virtual(instruction, func(i int, r reg.Register) {
			if _, ok := assigned[r.ID()]; !ok {
				assigned[r.ID()], free = free[0], free[1:]
			}
			if lastUse[r.ID()] == instruction {
				ended, lastUse[r.ID()] = append(ended, r.ID()), nil
			}
			instruction.Operands[i] = physical(r)
		})
		for _, id := range ended {
			free = append(free, assigned[id])
		}
		for _, list := range [][]operand.Op{instruction.Inputs, instruction.Outputs} {
			for i, o := range list {
				if r, ok := o.(reg.Register); ok && r.Kind() == reg.KindVector && r.ID().IsVirtual() {
					list[i] = physical(r)
				}
			}
		}
	}
	return nil
})
