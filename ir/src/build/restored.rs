//! Knows the guards with which a port restores one of Direct3D's rules, and gives the plain operation.

use super::Builder;
use crate::{Convertible, Hazard, Op, Operands, Query, Sampling, TRUE, Value};
use d3d11::Shape;

const INT_END: f32 = Convertible::INT.end;
const UINT_END: f32 = Convertible::UINT.end;
/// More layers than a texture has.
const LAYERS: i32 = 1 << 16;

impl Builder {
    fn parts<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        (self[value].op == op).then(|| self[value].operands[..].try_into().ok())?
    }

    fn is(&self, value: Value, bits: u32) -> bool {
        self.literal(value) == Some(bits)
    }

    /// The operand of a conversion as GLSL or WGSL has it, which is Direct3D's for every number
    /// that the type can hold.
    fn converted(&self, value: Value, op: Op) -> Option<Value> {
        let (limit, end) = if op == Op::ToInt { (Op::IMin, INT_END) } else { (Op::UMin, UINT_END) };
        let (conversion, is_number) = match self[value].op {
            Op::Defined(Hazard::Conversion) => (self[value].operands[1], None),
            _ => {
                let [is_number, limited] = self.parts(value, Op::Defined(Hazard::Nan))?;
                let [conversion, most] = self.parts(limited, limit)?;
                self.is(most, end.next_down() as u32).then_some((conversion, Some(is_number)))?
            }
        };
        let [x] = self.parts(conversion, op)?;
        is_number.is_none_or(|it| self.on_path(it, Op::Equal) == Some([x, x])).then_some(x)
    }

    /// The operands of a test that a result needs, which need not hold where that is not reached.
    fn on_path(&self, holds: Value, test: Op) -> Option<[Value; 2]> {
        self.parts(self.parts(holds, Op::Or).map_or(holds, |[_elsewhere, it]| it), test)
    }

    /// The arms of a selection on `0 < x`.
    fn if_positive(&self, value: Value, x: Value) -> Option<[Value; 2]> {
        let [test, yes, no] = self.parts(value, Op::Select)?;
        let [zero, tested] = self.parts(test, Op::Less)?;
        (self.is(zero, 0) && tested == x).then_some([yes, no])
    }

    pub(super) fn restored(&mut self, test: Value, yes: Value, no: Value) -> Option<Value> {
        let &[a, b] = &self[test].operands[..] else { return None };
        let (op, operands) = match self[test].op {
            Op::LessEqual => self.saturating_to_uint([a, b], yes, no),
            Op::Less => self
                .saturating_to_int([a, b], yes, no)
                .or_else(|| self.half_toward_zero([a, b], yes, no)),
            Op::ULess if self.is(no, 0) => self.size_of_any_mip([a, b], yes),
            Op::IEqual if self.is(b, 0) && self.is(yes, TRUE) => self.checked_division(test, a, no),
            _ => None,
        }?;
        Some(self.op(op, &operands))
    }

    /// `x >= 2³² ? ~0 : x > 0 ? uint(x) : 0`.
    fn saturating_to_uint(
        &self,
        [end, x]: [Value; 2],
        yes: Value,
        no: Value,
    ) -> Option<(Op, Operands)> {
        let [inside, below] = self.if_positive(no, x)?;
        let is_whole = self.is(end, UINT_END.to_bits()) && self.is(yes, TRUE) && self.is(below, 0);
        (is_whole && self.converted(inside, Op::ToUint)? == x).then(|| (Op::ToUint, [x][..].into()))
    }

    /// `abs(x) < 2³¹ ? int(x) : x > 0 ? MAX : x < 0 ? MIN : 0`.
    fn saturating_to_int(
        &self,
        [size, end]: [Value; 2],
        yes: Value,
        no: Value,
    ) -> Option<(Op, Operands)> {
        let x = self.converted(yes, Op::ToInt)?;
        let [above, rest] = self.if_positive(no, x)?;
        let [is_negative, below, nan] = self.parts(rest, Op::Select)?;
        let [tested, zero] = self.parts(is_negative, Op::Less)?;
        let literals =
            [(end, INT_END.to_bits()), (above, TRUE >> 1), (below, 1 << 31), (nan, 0), (zero, 0)];
        let is_whole = literals.iter().all(|&(it, bits)| self.is(it, bits));
        (is_whole && tested == x && self.parts(size, Op::Abs)? == [x])
            .then(|| (Op::ToInt, [x][..].into()))
    }

    /// The nearest half, less one step if that is farther from zero.
    fn half_toward_zero(
        &self,
        sizes: [Value; 2],
        yes: Value,
        nearest: Value,
    ) -> Option<(Op, Operands)> {
        let [x] = self.parts(nearest, Op::ToNearestHalf)?;
        let ([own], [stepped, step]) = (self.parts(sizes[0], Op::Abs)?, self.parts(yes, Op::IAdd)?);
        // Its size is taken of the float, or of the half's bits.
        let rounded = match self.parts(sizes[1], Op::Abs) {
            Some([float]) => self.parts::<1>(float, Op::FromHalf)?[0],
            None => {
                let [bits] = self.parts(sizes[1], Op::FromHalf)?;
                self.parts::<2>(bits, Op::And).filter(|it| self.is(it[1], 0x7FFF))?[0]
            }
        };
        let is_same = own == x && stepped == nearest && rounded == nearest;
        (is_same && self.is(step, TRUE)).then(|| (Op::ToHalf, [x][..].into()))
    }

    /// `mip < mips ? size(mip) : 0`.
    fn size_of_any_mip(&self, [mip, mips]: [Value; 2], size: Value) -> Option<(Op, Operands)> {
        let guarded = self.parts(size, Op::Defined(Hazard::Index));
        let size = guarded.map_or(size, |[_, it]| it);
        let op @ Op::Query(view, Query::Size(_)) = self[size].op else { return None };
        let is_same = self[mips].op == Op::Query(view, Query::Mips)
            && guarded
                .is_none_or(|[exists, _]| self.on_path(exists, Op::ULess) == Some([mip, mips]))
            && self.parts(size, op)? == [mip];
        is_same.then(|| (op, [mip][..].into()))
    }

    /// A division where the divisor is not zero. naga divides by 1 where it is.
    fn checked_division(
        &self,
        is_zero: Value,
        divisor: Value,
        result: Value,
    ) -> Option<(Op, Operands)> {
        let result = self.parts(result, Op::Defined(Hazard::Division)).map_or(result, |[_, it]| it);
        let op = Some(self[result].op).filter(|it| matches!(it, Op::UDiv | Op::URem))?;
        let [dividend, used] = self.parts(result, op)?;
        let otherwise =
            self.parts(used, Op::Select).filter(|it: &[_; 3]| it[0] == is_zero).map(|it| it[2]);
        (used == divisor || otherwise == Some(divisor))
            .then(|| (op, [dividend, divisor][..].into()))
    }

    /// A sample rounds its layer to even and clamps it, so doing that first changes nothing.
    pub(super) fn sample_of_rounded_layer(
        &mut self,
        sampling: Sampling,
        operands: &[Value],
    ) -> Option<Value> {
        let at = Some(sampling.axes()).filter(|_| {
            matches!(sampling.shape, Shape::D1Array | Shape::D2Array | Shape::CubeArray)
        })?;
        let mut operands = Operands::from(operands);
        let whole = self.parts(operands[at], Op::FromInt).map(|[it]| it);
        let guarded = whole.and_then(|it| self.parts::<2>(it, Op::Defined(Hazard::Nan)));
        let rounded = match guarded.map(|it| it[1]).or(whole) {
            Some(limited) => {
                let limit = self.parts(limited, Op::IMin).filter(|&[_, most]| {
                    self.literal(most).is_some_and(|it| it.cast_signed() >= LAYERS)
                });
                self.parts::<1>(limit.map_or(limited, |it| it[0]), Op::ToInt)?[0]
            }
            None => operands[at],
        };
        [operands[at]] = self.parts(rounded, Op::Round)?;
        if let Some([is_number, _]) = guarded {
            operands[at] = self.op(Op::Defined(Hazard::Nan), &[is_number, operands[at]]);
        }
        Some(self.op(Op::Sample(sampling), &operands))
    }
}
