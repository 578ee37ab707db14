//! The core instructions that work lane by lane.

use super::{Reader, composite::two_vectors, parse::Id};
use crate::{Convertible, Derivative, Grain, Hazard, Op, Value};
use rspirv::spirv::Op as Spv;

impl Reader<'_> {
    pub(super) fn arithmetic(&mut self, op: Spv, ids: &[Id]) -> Option<Vec<Value>> {
        match op {
            Spv::IAddCarry | Spv::ISubBorrow | Spv::UMulExtended | Spv::SMulExtended => {
                self.lanewise(ids, |own, words| own.extended_integer(op, words)).map(two_vectors)
            }
            _ => self.lanewise(ids, |own, words| match *words {
                [x] => own.unary(op, x),
                [a, b] => own.binary(op, a, b).or_else(|| own.comparison(op, a, b)),
                [_, _, _] if op == Spv::Select => Some(own.op(Op::Select, words)),
                _ => own.bit_field(op, words),
            }),
        }
    }

    fn unary(&mut self, op: Spv, x: Value) -> Option<Value> {
        Some(match op {
            Spv::FNegate => self.op(Op::Neg, &[x]),
            Spv::SNegate => self.op(Op::INeg, &[x]),
            Spv::Not | Spv::LogicalNot => self.op(Op::Not, &[x]),
            Spv::BitCount => self.op(Op::CountBits, &[x]),
            Spv::BitReverse => self.op(Op::ReverseBits, &[x]),
            Spv::ConvertSToF => self.op(Op::FromInt, &[x]),
            Spv::ConvertUToF => self.op(Op::FromUint, &[x]),
            Spv::ConvertFToS => self.convert(Op::ToInt, x),
            Spv::ConvertFToU => self.convert(Op::ToUint, x),
            Spv::IsNan => self.unless(Op::Equal, x, x),
            Spv::IsInf => {
                let magnitude = self.op(Op::Abs, &[x]);
                self.with_float(Op::Equal, magnitude, f32::INFINITY)
            }
            Spv::DPdx => self.derivative(x, 0, Grain::Either),
            Spv::DPdy => self.derivative(x, 1, Grain::Either),
            Spv::Fwidth => self.width(x, Grain::Either),
            Spv::DPdxFine => self.derivative(x, 0, Grain::Fine),
            Spv::DPdyFine => self.derivative(x, 1, Grain::Fine),
            Spv::FwidthFine => self.width(x, Grain::Fine),
            Spv::DPdxCoarse => self.derivative(x, 0, Grain::Coarse),
            Spv::DPdyCoarse => self.derivative(x, 1, Grain::Coarse),
            Spv::FwidthCoarse => self.width(x, Grain::Coarse),
            _ => return None,
        })
    }

    fn binary(&mut self, op: Spv, a: Value, b: Value) -> Option<Value> {
        let plain = match op {
            Spv::FAdd => Op::Add,
            Spv::FMul | Spv::VectorTimesScalar | Spv::MatrixTimesScalar => Op::Mul,
            Spv::FDiv => Op::Div,
            Spv::IAdd => Op::IAdd,
            Spv::IMul => Op::IMul,
            Spv::BitwiseAnd | Spv::LogicalAnd => Op::And,
            Spv::BitwiseOr | Spv::LogicalOr => Op::Or,
            Spv::BitwiseXor | Spv::LogicalNotEqual => Op::Xor,
            Spv::FSub => return Some(self.subtract(a, b)),
            Spv::ISub => return Some(self.subtract_integers(a, b)),
            Spv::FRem => return Some(self.remainder(Op::Trunc, a, b)),
            Spv::FMod => return Some(self.remainder(Op::Floor, a, b)),
            Spv::ShiftLeftLogical => return Some(self.shift(Op::Shl, a, b)),
            Spv::ShiftRightLogical => return Some(self.shift(Op::UShr, a, b)),
            Spv::ShiftRightArithmetic => return Some(self.shift(Op::IShr, a, b)),
            _ => return self.divide(op, a, b),
        };
        Some(self.op(plain, &[a, b]))
    }

    fn comparison(&mut self, op: Spv, a: Value, b: Value) -> Option<Value> {
        let (test, [x, y], holds) = match op {
            Spv::IEqual => (Op::IEqual, [a, b], true),
            Spv::INotEqual => (Op::IEqual, [a, b], false),
            Spv::LogicalEqual => (Op::Xor, [a, b], false),
            Spv::ULessThan => (Op::ULess, [a, b], true),
            Spv::UGreaterThan => (Op::ULess, [b, a], true),
            Spv::ULessThanEqual => (Op::ULess, [b, a], false),
            Spv::UGreaterThanEqual => (Op::ULess, [a, b], false),
            Spv::SLessThan => (Op::ILess, [a, b], true),
            Spv::SGreaterThan => (Op::ILess, [b, a], true),
            Spv::SLessThanEqual => (Op::ILess, [b, a], false),
            Spv::SGreaterThanEqual => (Op::ILess, [a, b], false),
            Spv::FOrdEqual => (Op::Equal, [a, b], true),
            Spv::FUnordNotEqual => (Op::Equal, [a, b], false),
            Spv::FOrdLessThan => (Op::Less, [a, b], true),
            Spv::FOrdGreaterThan => (Op::Less, [b, a], true),
            Spv::FOrdLessThanEqual => (Op::LessEqual, [a, b], true),
            Spv::FOrdGreaterThanEqual => (Op::LessEqual, [b, a], true),
            Spv::FUnordLessThan => (Op::LessEqual, [b, a], false),
            Spv::FUnordGreaterThan => (Op::LessEqual, [a, b], false),
            Spv::FUnordLessThanEqual => (Op::Less, [b, a], false),
            Spv::FUnordGreaterThanEqual => (Op::Less, [a, b], false),
            // WGSL's `!=` promises nothing of a NaN, though `x != x` surely never finds one.
            Spv::FOrdNotEqual if self.is_wgsl && a != b => {
                let differs = self.unless(Op::Equal, a, b);
                return Some(self.of_numbers(&[a, b], differs));
            }
            Spv::FOrdNotEqual | Spv::FUnordEqual => {
                let sides = [[a, b], [b, a]].map(|it| self.op(Op::Less, &it));
                (Op::Or, sides, op == Spv::FOrdNotEqual)
            }
            _ => return None,
        };
        Some(if holds { self.op(test, &[x, y]) } else { self.unless(test, x, y) })
    }

    fn divide(&mut self, op: Spv, a: Value, b: Value) -> Option<Value> {
        let mut result = match op {
            Spv::UDiv => self.op(Op::UDiv, &[a, b]),
            Spv::UMod => self.op(Op::URem, &[a, b]),
            Spv::SDiv => self.divide_signed(Op::UDiv, a, b),
            // They differ only for negative operands, where Vulkan leaves both undefined.
            Spv::SRem | Spv::SMod => {
                let remainder = self.divide_signed(Op::URem, a, b);
                let zero = self.word(0);
                let signs = [a, b].map(|it| self.unless(Op::ILess, it, zero));
                let holds = self.all(signs);
                self.defined(Hazard::Remainder, holds, remainder)
            }
            _ => return None,
        };
        // naga puts 1 in the place of a divisor that would fail.
        if !self.is_wgsl {
            let mut holds = self.nonzero(b);
            if op == Spv::SDiv {
                let extremes = [(a, 1 << 31), (b, u32::MAX)];
                let [least, minus_one] = extremes.map(|(it, bits)| self.with(Op::IEqual, it, bits));
                let fits = self.unless(Op::And, least, minus_one);
                holds = self.all([holds, fits]);
            }
            result = self.defined(Hazard::Division, holds, result);
        }
        Some(result)
    }

    /// `a - b * round(a / b)`.
    fn remainder(&mut self, round: Op, a: Value, b: Value) -> Value {
        let quotient = self.op(Op::Div, &[a, b]);
        let whole = self.op(round, &[quotient]);
        let product = self.op(Op::Mul, &[b, whole]);
        let (remainder, is_zero) = (self.subtract(a, product), self.with_float(Op::Equal, b, 0.0));
        self.undefined_if(Hazard::Domain, is_zero, remainder)
    }

    fn shift(&mut self, op: Op, value: Value, count: Value) -> Value {
        let (shifted, holds) = (self.op(op, &[value, count]), self.with(Op::ULess, count, 32));
        if self.is_wgsl { shifted } else { self.defined(Hazard::Shift, holds, shifted) }
    }

    fn bit_field(&mut self, op: Spv, words: &[Value]) -> Option<Value> {
        let (whole, part, offset, width) = match (op, words) {
            (Spv::BitFieldInsert, &[base, field, offset, width]) => {
                (field, self.insert_bits(base, field, offset, width), offset, width)
            }
            (Spv::BitFieldSExtract | Spv::BitFieldUExtract, &[base, offset, width]) => {
                let is_signed = op == Spv::BitFieldSExtract;
                (base, self.extract_bits(base, offset, width, is_signed), offset, width)
            }
            _ => return None,
        };
        // Direct3D's fields have at most 31 bits.
        let is_whole = self.with(Op::IEqual, width, 32);
        let result = self.op(Op::Select, &[is_whole, whole, part]);
        let end = self.op(Op::IAdd, &[offset, width]);
        let bounds = [offset, width, end].map(|it| self.with(Op::ULess, it, 33));
        let holds = self.all(bounds);
        // naga clamps the offset and the width.
        Some(if self.is_wgsl { result } else { self.defined(Hazard::Shift, holds, result) })
    }

    /// The low word of a result, and its carry, borrow or high word.
    fn extended_integer(&mut self, op: Spv, words: &[Value]) -> Option<(Value, Value)> {
        let &[a, b] = words else { return None };
        let (low, overflows) = match op {
            Spv::IAddCarry => {
                let sum = self.op(Op::IAdd, words);
                (sum, self.op(Op::ULess, &[sum, a]))
            }
            Spv::ISubBorrow => (self.subtract_integers(a, b), self.op(Op::ULess, words)),
            Spv::UMulExtended => {
                return Some((self.op(Op::IMul, words), self.op(Op::UMulHigh, words)));
            }
            _ => return Some((self.op(Op::IMul, words), self.op(Op::IMulHigh, words))),
        };
        Some((low, self.with(Op::And, overflows, 1)))
    }

    fn convert(&mut self, op: Op, x: Value) -> Value {
        let floats @ Convertible { least, end } = Convertible::of(op);
        // naga clamps first, so the greatest result is the greatest that a float holds exactly.
        if let Some(x) = self.unclamped(x, least, floats.greatest()).filter(|_| self.is_wgsl) {
            let converted = self.op(op, &[x]);
            let limit = if op == Op::ToInt { Op::IMin } else { Op::UMin };
            let limited = self.with(limit, converted, floats.greatest() as u32);
            return self.of_numbers(&[x], limited);
        }
        let below = self.float((least - 1.0).min(least.next_down()));
        let bounds = [self.op(Op::Less, &[below, x]), self.with_float(Op::Less, x, end)];
        let (holds, converted) = (self.all(bounds), self.op(op, &[x]));
        self.defined(Hazard::Conversion, holds, converted)
    }

    /// The operand of an `FClamp` with these bounds.
    fn unclamped(&self, clamped: Value, low: f32, high: f32) -> Option<Value> {
        let inner = |value: Value, op: Op, bound: f32| match self[value].operands[..] {
            [x, own] if self[value].op == op && self.literal(own) == Some(bound.to_bits()) => {
                Some(x)
            }
            _ => None,
        };
        let is_guarded = self[clamped].op == Op::Defined(Hazard::Nan);
        let clamped = is_guarded.then(|| self[clamped].operands[1])?;
        inner(inner(clamped, Op::Min, high)?, Op::Max, low)
    }

    fn derivative(&mut self, x: Value, axis: u8, grain: Grain) -> Value {
        let derivative = self.op(Op::Derivative(Derivative { axis, grain }), &[x]);
        self.in_quad(derivative)
    }

    fn width(&mut self, x: Value, grain: Grain) -> Value {
        let slopes = [0, 1].map(|axis| self.derivative(x, axis, grain));
        let magnitudes = slopes.map(|it| self.op(Op::Abs, &[it]));
        self.op(Op::Add, &magnitudes)
    }

    /// A result that needs the other pixels of the quad.
    pub(super) fn in_quad(&mut self, value: Value) -> Value {
        let ends_at_discard = self.parsed.has_kill && !self.is_wgsl;
        self.among_neighbours(value, ends_at_discard)
    }

    pub(super) fn with_float(&mut self, op: Op, value: Value, literal: f32) -> Value {
        self.with(op, value, literal.to_bits())
    }

    pub(super) fn undefined_if(&mut self, hazard: Hazard, fails: Value, value: Value) -> Value {
        let holds = self.op(Op::Not, &[fails]);
        self.defined(hazard, holds, value)
    }

    /// A result that is undefined if any of the operands is a NaN.
    pub(super) fn of_numbers(&mut self, operands: &[Value], value: Value) -> Value {
        let are_numbers = Vec::from_iter(operands.iter().map(|&it| self.op(Op::Equal, &[it, it])));
        let holds = self.all(are_numbers);
        self.defined(Hazard::Nan, holds, value)
    }
}
