//! Atomics, and the counters of append and consume buffers.

use super::access::Access;
use crate::lift::Lifter;
use crate::lift::bindings::{Image, Target, View};
use crate::lift::error::{Fault, Result};
use crate::lift::writer::{Arg, Id, UINT, scalar_type};
use crate::{Instruction, Mask, Opcode};
use d3d11::Scalar;
use spirv::{MemorySemantics, Op, Scope, StorageClass};

fn operation(opcode: Opcode) -> Op {
    use Opcode::*;
    match opcode {
        AtomicAnd | ImmAtomicAnd => Op::AtomicAnd,
        AtomicOr | ImmAtomicOr => Op::AtomicOr,
        AtomicXor | ImmAtomicXor => Op::AtomicXor,
        AtomicIadd | ImmAtomicIadd => Op::AtomicIAdd,
        AtomicImax | ImmAtomicImax => Op::AtomicSMax,
        AtomicImin | ImmAtomicImin => Op::AtomicSMin,
        AtomicUmax | ImmAtomicUmax => Op::AtomicUMax,
        AtomicUmin | ImmAtomicUmin => Op::AtomicUMin,
        AtomicCmpStore | ImmAtomicCmpExch => Op::AtomicCompareExchange,
        ImmAtomicExch => Op::AtomicExchange,
        _ => unreachable!("{opcode} is no atomic on memory"),
    }
}

impl Lifter<'_> {
    pub(super) fn atomic(&mut self, access: Access) -> Result {
        let (w, ins, op) = (self.w, access.ins, operation(access.opcode));
        let (pointer, scalar) = match access.view {
            View::Image(image) => (self.texel_pointer(access, image, op)?, image.scalar),
            view => {
                let lanes = Mask::first(1 + usize::from(view.stride()?.is_some()));
                let [first, second, ..] = self.source(ins, access.first_source, lanes)?;
                let word = self.address(view, first, second)?;
                (self.word_pointer(view, word), Scalar::Uint)
            }
        };
        let is_shared = matches!(access.view, View::Shared(_));
        let scope = (if is_shared { Scope::Workgroup } else { Scope::Device } as u32).id(w).0;
        let (ty, relaxed) = (scalar_type(scalar), MemorySemantics::RELAXED.bits().id(w).0);
        let mut argument =
            |position| self.scalar(ins, position).map(|value| self.values.typed(scalar, value).0);
        let value = argument(ins.operands.len() - 1)?;
        let old = if op == Op::AtomicCompareExchange {
            let comparand = argument(access.first_source + 1)?;
            w.result(op, ty, &[pointer.0, scope, relaxed, relaxed, value, comparand])
        } else {
            w.result(op, ty, &[pointer.0, scope, relaxed, value])
        };
        let has_destination = access.view_at == 1;
        if has_destination {
            let old = self.values.loaded(scalar, old);
            self.write(&ins.operands[0], [old; 4])?;
        }
        Ok(())
    }

    fn texel_pointer(&mut self, access: Access, image: Image, op: Op) -> Result<Id> {
        if image.scalar == Scalar::Float && op != Op::AtomicExchange {
            return Err(Fault::Resource("a view of integers"));
        }
        let (w, address) = (self.w, self.texel_address(access, image)?);
        let ty = w.pointer(StorageClass::Image, scalar_type(image.scalar));
        let operands = [image.handle.pointer.0, w.construct(UINT, &address).0, 0.id(w).0];
        Ok(image.handle.derived(w, w.result(Op::ImageTexelPointer, ty, &operands)))
    }

    /// `imm_atomic_alloc` gives the counter before it rises, `imm_atomic_consume` after it falls.
    pub(super) fn count(&mut self, ins: &Instruction, view: Target) -> Result {
        let (w, rises) = (self.w, ins.opcode == Opcode::ImmAtomicAlloc);
        let pointer = self.counter(view)?.word(w, 0.id(w));
        let step = if rises { 1 } else { u32::MAX };
        let [scope, relaxed, step] =
            [Scope::Device as u32, MemorySemantics::RELAXED.bits(), step].map(|word| word.id(w));
        let old = w.result(Op::AtomicIAdd, UINT, &[pointer.0, scope.0, relaxed.0, step.0]);
        let count = self.values.untyped(if rises { old } else { w.uint(Op::IAdd, old, step) });
        self.write(&ins.operands[0], [count; 4])
    }
}
