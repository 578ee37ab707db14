//! Atomics, on words and on counters.

use super::{lane::Lane, run::Run};
use crate::{Reason, Undefined, Vector, code::Op, memory::Atomic};
use translator::Opcode;

impl Run<'_> {
    pub fn atomic(&mut self, op: &Op, lane: &mut Lane) {
        let result = self.try_atomic(op, lane);
        let (word, undefined) = result.unwrap_or((0, Some(self.undefined(Reason::DroppedAtomic))));
        self.step.results[0].vector = Vector { bits: [word; 4], undefined: [undefined; 4] };
    }

    fn try_atomic(&mut self, op: &Op, lane: &mut Lane) -> Option<(u32, Option<Undefined>)> {
        let (region, store) = self.writable(op, lane, op.sources.len().min(1))?;
        let access = self.access(store, lane);
        let returned = op.destinations.iter().any(|destination| destination.mask.count() > 0);
        if op.sources.is_empty() {
            // Allocating returns the count before the step, and consuming the count after it.
            let step = if op.opcode == Opcode::ImmAtomicAlloc { 1 } else { -1 };
            let count = (Atomic::Count, |old: u32| old.wrapping_add_signed(step));
            let (old, undefined) =
                self.stores[region.counter?].update(0, count, None, returned, access);
            return Some((old.wrapping_add_signed(step.min(0)), undefined));
        }
        let address = self.step.sources[0].vector.bits;
        let at = match region.typed() {
            Some(format) => {
                region.element(address, format).filter(|_| format.block_bytes() == 4)?
            }
            None => self.written_word(store, region.word([address[0], address[1]], 0))?,
        };
        let (operation, operand) =
            (operation(op.opcode, self.scalar(1), self.scalar(2)), self.undefined_source(1..));
        Some(self.stores[store].update(at, operation, operand, returned, access))
    }
}

/// `a` is the value, or else the comparand and `b` the value.
fn operation(opcode: Opcode, a: u32, b: u32) -> (Atomic, impl FnOnce(u32) -> u32) {
    use Opcode::*;
    let (atomic, function): (_, fn(u32, u32, u32) -> u32) = match opcode {
        AtomicAnd | ImmAtomicAnd => (Atomic::And, |old, a, _| old & a),
        AtomicOr | ImmAtomicOr => (Atomic::Or, |old, a, _| old | a),
        AtomicXor | ImmAtomicXor => (Atomic::Xor, |old, a, _| old ^ a),
        AtomicIadd | ImmAtomicIadd => (Atomic::Add, |old, a, _| old.wrapping_add(a)),
        AtomicUmin | ImmAtomicUmin => (Atomic::Min, |old, a, _| old.min(a)),
        AtomicUmax | ImmAtomicUmax => (Atomic::Max, |old, a, _| old.max(a)),
        AtomicImin | ImmAtomicImin => {
            (Atomic::SignedMin, |old, a, _| old.cast_signed().min(a.cast_signed()).cast_unsigned())
        }
        AtomicImax | ImmAtomicImax => {
            (Atomic::SignedMax, |old, a, _| old.cast_signed().max(a.cast_signed()).cast_unsigned())
        }
        ImmAtomicExch => (Atomic::Exchange, |_, a, _| a),
        AtomicCmpStore | ImmAtomicCmpExch => {
            (Atomic::Exchange, |old, a, b| if old == a { b } else { old })
        }
        _ => unreachable!("{opcode} is not an atomic on a word"),
    };
    (atomic, move |old| function(old, a, b))
}
