//! Instructions that compute 32-bit results from their sources alone.

use super::{Reader, Result};
use crate::{Op, Value};
use smallvec::SmallVec;
use translator::{Instruction, Mask, Opcode};

/// The operation of an opcode that is just one, on its sources in their order. `is_second` asks for
/// the second destination.
fn plain(opcode: Opcode, is_second: bool) -> Option<Op> {
    Some(match (opcode, is_second) {
        (Opcode::Add, _) => Op::Add,
        (Opcode::Mul, _) => Op::Mul,
        (Opcode::Div, _) => Op::Div,
        (Opcode::Min, _) => Op::Min,
        (Opcode::Max, _) => Op::Max,
        (Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4, _) => Op::Dot,
        (Opcode::Rcp, _) => Op::Rcp,
        (Opcode::Sqrt, _) => Op::Sqrt,
        (Opcode::Rsq, _) => Op::Rsq,
        (Opcode::Exp, _) => Op::Exp2,
        (Opcode::Log, _) => Op::Log2,
        (Opcode::Sincos, false) => Op::Sin,
        (Opcode::Sincos, true) => Op::Cos,
        (Opcode::Frc, _) => Op::Fract,
        (Opcode::RoundNe, _) => Op::Round,
        (Opcode::RoundNi, _) => Op::Floor,
        (Opcode::RoundPi, _) => Op::Ceil,
        (Opcode::RoundZ, _) => Op::Trunc,
        (Opcode::Lt, _) => Op::Less,
        (Opcode::Eq, _) => Op::Equal,
        (Opcode::Ieq, _) => Op::IEqual,
        (Opcode::Ilt, _) => Op::ILess,
        (Opcode::Ult, _) => Op::ULess,
        (Opcode::Iadd, _) | (Opcode::Uaddc, false) => Op::IAdd,
        (Opcode::Ineg, _) => Op::INeg,
        (Opcode::Imul, false) => Op::IMulHigh,
        (Opcode::Umul, false) => Op::UMulHigh,
        (Opcode::Imul | Opcode::Umul, true) => Op::IMul,
        (Opcode::Udiv, false) => Op::UDiv,
        (Opcode::Udiv, true) => Op::URem,
        (Opcode::Imin, _) => Op::IMin,
        (Opcode::Imax, _) => Op::IMax,
        (Opcode::Umin, _) => Op::UMin,
        (Opcode::Umax, _) => Op::UMax,
        (Opcode::And, _) => Op::And,
        (Opcode::Or, _) => Op::Or,
        (Opcode::Xor, _) => Op::Xor,
        (Opcode::Not, _) => Op::Not,
        (Opcode::Ishl, _) => Op::Shl,
        (Opcode::Ushr, _) => Op::UShr,
        (Opcode::Ishr, _) => Op::IShr,
        (Opcode::Countbits, _) => Op::CountBits,
        (Opcode::Bfrev, _) => Op::ReverseBits,
        (Opcode::FirstbitLo, _) => Op::LowestBit,
        (Opcode::Ftoi, _) => Op::ToInt,
        (Opcode::Ftou, _) => Op::ToUint,
        (Opcode::Itof, _) => Op::FromInt,
        (Opcode::Utof, _) => Op::FromUint,
        (Opcode::F32tof16, _) => Op::ToHalf,
        (Opcode::F16tof32, _) => Op::FromHalf,
        (Opcode::Movc, _) | (Opcode::Swapc, true) => Op::Select,
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result {
        let count = instruction.destinations().count();
        let mut results = [[self.undefined(); 4]; 2];
        for (nth, result) in results.iter_mut().enumerate().take(count) {
            for lane in instruction.operands[nth].mask().lanes() {
                let lanes = match instruction.opcode {
                    Opcode::Dp2 => Mask::first(2),
                    Opcode::Dp3 => Mask::first(3),
                    Opcode::Dp4 => Mask::ALL,
                    _ => Mask(1 << lane),
                };
                let mut sources = SmallVec::<[Value; 8]>::new();
                for position in count..instruction.operands.len() {
                    for lane in lanes.lanes() {
                        sources.push(self.source(instruction, position, lane)?);
                    }
                }
                self.flow.is_precise = instruction.precise.has(lane);
                result[lane] = self.compute(instruction.opcode, nth == 1, &sources);
                self.flow.is_precise = false;
            }
        }
        self.write(instruction, &results)
    }

    fn compute(&mut self, opcode: Opcode, is_second: bool, sources: &[Value]) -> Value {
        let flow = &mut self.flow;
        if let Some(op) = plain(opcode, is_second) {
            return flow.op(op, sources);
        }
        match (opcode, sources) {
            (Opcode::Mov, &[a]) => flow.copy(a),
            (Opcode::Swapc, &[condition, a, b]) => flow.op(Op::Select, &[condition, b, a]),
            (Opcode::Mad, &[a, b, c]) => {
                let product = flow.op(Op::Mul, &[a, b]);
                flow.op(Op::Add, &[product, c])
            }
            (Opcode::Imad | Opcode::Umad, &[a, b, c]) => {
                let product = flow.op(Op::IMul, &[a, b]);
                flow.op(Op::IAdd, &[product, c])
            }
            (Opcode::Ge, &[a, b]) => flow.op(Op::LessEqual, &[b, a]),
            (Opcode::Ne, &[a, b]) => flow.unless(Op::Equal, a, b),
            (Opcode::Ine, &[a, b]) => flow.unless(Op::IEqual, a, b),
            (Opcode::Ige, &[a, b]) => flow.unless(Op::ILess, a, b),
            (Opcode::Uge, &[a, b]) => flow.unless(Op::ULess, a, b),
            (Opcode::Uaddc, &[a, b]) => {
                let sum = flow.op(Op::IAdd, &[a, b]);
                let carries = flow.op(Op::ULess, &[sum, a]);
                flow.with(Op::And, carries, 1)
            }
            (Opcode::Usubb, &[a, b]) if is_second => {
                let borrows = flow.op(Op::ULess, &[a, b]);
                flow.with(Op::And, borrows, 1)
            }
            (Opcode::Usubb, &[a, b]) => flow.subtract_integers(a, b),
            (Opcode::Ubfe | Opcode::Ibfe, &[width, offset, value]) => {
                flow.extract_bits(value, offset, width, opcode == Opcode::Ibfe)
            }
            (Opcode::Bfi, &[width, offset, field, base]) => {
                flow.insert_bits(base, field, offset, width)
            }
            (Opcode::FirstbitHi, &[a]) => self.first_bit_from_top(a),
            (Opcode::FirstbitShi, &[a]) => {
                let sign = flow.with(Op::IShr, a, 31);
                let unlike_sign = flow.op(Op::Xor, &[a, sign]);
                self.first_bit_from_top(unlike_sign)
            }
            (Opcode::Msad, &[reference, source, sum]) => {
                self.masked_differences(reference, source, sum)
            }
            _ => unreachable!("{opcode} is not 32-bit arithmetic"),
        }
    }

    /// The low `bits` bits, as a signed number.
    pub(super) fn sign_extended(&mut self, word: Value, bits: u32) -> Value {
        let [offset, width] = [0, bits].map(|it| self.flow.word(it));
        self.flow.extract_bits(word, offset, width, true)
    }

    fn first_bit_from_top(&mut self, word: Value) -> Value {
        let (top, none) = (self.flow.word(31), self.flow.word(u32::MAX));
        let from_bottom = self.flow.op(Op::HighestBit, &[word]);
        let from_top = self.flow.subtract_integers(top, from_bottom);
        self.flow.op(Op::Select, &[word, from_top, none])
    }

    /// Bytes that are zero in `reference` do not count.
    fn masked_differences(&mut self, reference: Value, source: Value, sum: Value) -> Value {
        let flow = &mut self.flow;
        [0, 8, 16, 24].into_iter().fold(sum, |sum, offset| {
            let [offset, width, zero] = [offset, 8, 0].map(|it| flow.word(it));
            let [a, b] = [reference, source].map(|it| flow.extract_bits(it, offset, width, false));
            let difference = flow.subtract_integers(a, b);
            let distance = flow.magnitude(difference);
            let counted = flow.op(Op::Select, &[a, distance, zero]);
            flow.op(Op::IAdd, &[sum, counted])
        })
    }
}
