//! Undoes what FXC made of operators and conditions. These rewrites keep every bit.

use super::{Buffer, Graph, Id, Intrinsic, Kind, raise::Raiser};
use crate::Language;
use ir::{Memory, Op, TRUE};

const SIGN: u32 = 1 << 31;

impl Graph {
    /// The operands of an operation, in both orders.
    pub(super) fn either(&self, id: Id, op: Op) -> impl Iterator<Item = [Id; 2]> + use<> {
        self.operands(id, op).into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
    }

    /// The other operand of an operation on this literal.
    pub(super) fn with_literal(&self, id: Id, op: Op, bits: u32) -> Option<Id> {
        let mut orders = self.either(id, op).take(if op.commutes() { 2 } else { 1 });
        orders.find(|&[_, b]| self.literal(b) == Some(bits)).map(|[a, _]| a)
    }

    pub(super) fn with_float(&self, id: Id, op: Op, value: f32) -> Option<Id> {
        self.with_literal(id, op, value.to_bits())
    }

    pub(super) fn is_float(&self, id: Id, value: f32) -> bool {
        self.literal(id) == Some(value.to_bits())
    }

    /// Whether one float is the other with its sign flipped.
    pub(super) fn are_opposite(&self, a: Id, b: Id) -> bool {
        self.operands(a, Op::Neg) == Some([b])
            || self.operands(b, Op::Neg) == Some([a])
            || self.literal(a).is_some_and(|bits| self.literal(b) == Some(bits ^ SIGN))
    }

    fn contradicts(&self, a: Id, b: Id) -> bool {
        self.operands(a, Op::Not) == Some([b]) || self.operands(b, Op::Not) == Some([a])
    }

    /// The word that a value is shifted down from by a constant, or else the value.
    pub(super) fn origin(&self, id: Id) -> Id {
        self.operands(id, Op::UShr)
            .filter(|&[_, it]| self.literal(it).is_some())
            .map_or(id, |it| it[0])
    }

    /// The signed number whose magnitude this is.
    fn signed(&self, magnitude: Id) -> Option<Id> {
        match self[magnitude].kind {
            Kind::Call(Intrinsic::IAbs) => Some(self[magnitude].operands[0]),
            _ => self.literal(magnitude).filter(|&it| it < SIGN).map(|_| magnitude),
        }
    }
}

impl Raiser<'_> {
    pub(super) fn idiom(&mut self, op: Op, operands: &[Id]) -> Option<Id> {
        let exact = match *operands {
            [a] => self.unary(op, a),
            [a, b] if op.commutes() => self.binary(op, a, b).or_else(|| self.binary(op, b, a)),
            [condition, yes, no] if op == Op::Select => self.select(condition, yes, no),
            _ => None,
        };
        exact
            .or_else(|| if self.is_precise() { None } else { self.intrinsic(op, operands) })
            .or_else(|| self.reshaped(op, operands))
    }

    fn unary(&mut self, op: Op, a: Id) -> Option<Id> {
        match op {
            Op::Not if let Some(bits) = self.literal(a) => Some(self.word(!bits)),
            Op::Neg if let Some(bits) = self.literal(a) => Some(self.word(bits ^ SIGN)),
            Op::Not | Op::Neg => self.operands(a, op).map(|[inner]| inner),
            _ => None,
        }
    }

    fn binary(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        match (op, self.literal(b)) {
            (Op::And, Some(TRUE)) | (Op::Or, Some(0)) => Some(a),
            (Op::And | Op::Or, _) if a == b => Some(a),
            (Op::And, Some(0)) | (Op::Or, Some(TRUE)) => Some(b),
            (Op::And, Some(mask)) if self[a].range.integers.bits & !mask == 0 => Some(a),
            (Op::And, Some(mask)) if self.fields.contains(&(self.origin(a), mask)) => {
                // As a shift by zero, the lowest field makes one vector with the others.
                let zero = self.word(0);
                let is_shifted = self.origin(a) != a;
                let operands =
                    [if is_shifted { a } else { self.add(Kind::Op(Op::UShr), &[a, zero]) }, b];
                Some(self.add(Kind::Op(Op::And), &operands))
            }

            (Op::Or, _) => self.shortened_path(a, b),
            (Op::IMax, _) if self.operands(b, Op::INeg) == Some([a]) => {
                Some(self.add(Kind::Call(Intrinsic::IAbs), &[a]))
            }
            // HLSL's `DecrementCounter` gives the count after the step.
            (Op::IAdd, Some(TRUE)) if self.language == Language::Hlsl => {
                let [atomic] = self.operands(a, Op::Previous)?;
                let is_counter =
                    matches!(self[atomic].place()?.buffer, Buffer::Memory(Memory::Counter(_)));
                (is_counter && self.literal(*self[atomic].operands.last()?) == Some(TRUE))
                    .then_some(a)
            }
            _ => None,
        }
    }

    /// The path past `if (a) { if (b) break; }` is `!a || a && !b`, which is `!(a && b)`.
    fn shortened_path(&mut self, passed: Id, entered: Id) -> Option<Id> {
        let [first, rest] = self.operands(entered, Op::And)?;
        self.contradicts(passed, first).then(|| {
            let left = self.op(Op::Not, &[rest]);
            let both = self.op(Op::And, &[first, left]);
            self.op(Op::Not, &[both])
        })
    }

    fn select(&mut self, condition: Id, yes: Id, no: Id) -> Option<Id> {
        match (self.literal(condition), self.polarity(condition)) {
            (Some(bits), _) => Some(if bits == 0 { no } else { yes }),
            _ if yes == no => Some(yes),
            (_, (inner, false)) => Some(self.op(Op::Select, &[inner, no, yes])),
            _ if let Some(nested) = self.nested_branch(condition, yes, no) => Some(nested),
            _ => {
                let tested = self.with_literal(condition, Op::IEqual, 0)?;
                self.signed_division(tested, yes, no).or_else(|| self.highest_bit(tested, yes, no))
            }
        }
    }

    /// After `if (a) { if (b) continue; … }`, a selection on `a && b` belongs within the one on `a`.
    fn nested_branch(&mut self, both: Id, left: Id, rest: Id) -> Option<Id> {
        let [first, second] = self.operands(both, Op::And).filter(|_| self.is_flow())?;
        let (outer, holds) = self.polarity(first);
        let [_, yes, no] = self.operands(rest, Op::Select).filter(|it: &[_; 3]| it[0] == outer)?;
        let (entered, passed) = if holds { (yes, no) } else { (no, yes) };
        let inner = self.op(Op::Select, &[second, left, entered]);
        Some(self.op(Op::Select, &[first, inner, passed]))
    }

    /// FXC divides the magnitudes, and then gives the result its sign.
    fn signed_division(&mut self, sign: Id, result: Id, negated: Id) -> Option<Id> {
        let signs = self.with_literal(sign, Op::And, SIGN)?;
        (self.operands(negated, Op::INeg)? == [result]).then_some(())?;
        let &[a, b] = &self[result].operands[..] else { return None };
        let mask = self.literal(b).filter(|&it| it < SIGN - 1 && (it + 1).is_power_of_two());
        let (function, b) = match self[result].kind {
            Kind::Op(Op::UDiv) => (Intrinsic::IDiv, self.signed(b)?),
            Kind::Op(Op::URem) => (Intrinsic::IRem, self.signed(b)?),
            Kind::Op(Op::UShr) => {
                (Intrinsic::IDiv, self.word(1 << self.literal(b).filter(|&it| it < 31)?))
            }
            Kind::Op(Op::And) => (Intrinsic::IRem, self.word(mask? + 1)),
            _ => return None,
        };
        let a = self.signed(a)?;
        let has_sign = match function {
            Intrinsic::IRem => signs == a,
            _ => self.either(signs, Op::Xor).any(|it| it == [a, b]),
        };
        has_sign.then(|| self.add(Kind::Call(function), &[a, b]))
    }

    /// Bytecode counts from the top, and FXC turns that round again.
    fn highest_bit(&mut self, word: Id, if_zero: Id, otherwise: Id) -> Option<Id> {
        let from_other_end = |id| self.operands(self.with_literal(id, Op::IAdd, 31)?, Op::INeg);
        let [from_top] = from_other_end(otherwise)?;
        let [_, _, counted] = self.operands(from_top, Op::Select)?;
        let [bit] = from_other_end(counted)?;
        let is_same = self.operands(bit, Op::HighestBit)? == [word]
            && self.with_literal(self[from_top].operands[0], Op::IEqual, 0) == Some(word);
        (is_same && self.literal(if_zero) == Some(TRUE)).then_some(bit)
    }

    /// Forms that read better, or that leave more for other idioms to find.
    fn reshaped(&mut self, op: Op, operands: &[Id]) -> Option<Id> {
        Some(match (op, operands) {
            (Op::Add, &[a, b]) if a == b => {
                let two = self.float(2.0);
                self.op(Op::Mul, &[a, two])
            }
            (Op::Dot, &[a, same_a, b, same_b]) if (a, b) == (same_a, same_b) => {
                let product = self.op(Op::Mul, &[a, b]);
                self.op(Op::Add, &[product, product])
            }
            // A product with zero may hide a NaN, so a proof takes it only as it stands.
            (Op::Mul, &[a, b]) if !self.is_float(a, 0.0) && !self.is_float(b, 0.0) => {
                let factors = match [a, b].map(|it| self.operands(it, Op::Neg)) {
                    [Some([a]), _] => [a, b],
                    [_, Some([b])] => [a, b],
                    _ => return None,
                };
                let product = self.op(Op::Mul, &factors);
                self.op(Op::Neg, &[product])
            }
            // With the outermost condition first, the rest can be computed within its branch.
            (Op::And, &[path, last]) if self.is_flow() && self[path].is_flow => {
                let [first, second] = self.operands(path, Op::And)?;
                let is_short =
                    !self[second].is_flow || self.operands::<2>(second, Op::And).is_none();
                let rest = is_short.then(|| self.add(Kind::Op(Op::And), &[second, last]))?;
                self.add(Kind::Op(Op::And), &[first, rest])
            }
            _ => return None,
        })
    }
}
