//! Instructions on scalar doubles. `Fma` is left out, since a driver may round its product or not.

use super::{
    Reader,
    parse::Id,
    types::{Kind, Type},
};
use crate::{Double, Hazard, Number, Op, Value};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv};

const SIGN: u32 = 1 << 31;

impl Reader<'_> {
    /// Whether an instruction takes or gives a double.
    pub(super) fn has_double(&self, result: &Type, operands: &[Id]) -> bool {
        let is_double = |ty: &Type| matches!(ty.kind, Kind::Double);
        is_double(result)
            || operands.iter().any(|&it| self.data(it).is_ok_and(|it| is_double(&it.0)))
    }

    pub(super) fn double_arithmetic(
        &mut self,
        op: Spv,
        result: &Type,
        ids: &[Id],
    ) -> Option<Vec<Value>> {
        let gives_double = matches!(result.kind, Kind::Double);
        let (op, words) = match (op, &self.all_words(ids)?[..]) {
            (Spv::FNegate, &[low, high]) => return Some(vec![low, self.with(Op::Xor, high, SIGN)]),
            (Spv::FConvert, &[x]) if gives_double => (Double::From(Number::Float), vec![x]),
            (Spv::ConvertSToF, &[x]) => (Double::From(Number::Int), vec![x]),
            (Spv::ConvertUToF, &[x]) => (Double::From(Number::Uint), vec![x]),
            (Spv::FConvert, &[a, b]) if !gives_double => (Double::To(Number::Float), vec![a, b]),
            (Spv::ConvertFToS, &[a, b]) => return Some(self.integer_of([a, b], Number::Int)),
            (Spv::ConvertFToU, &[a, b]) => return Some(self.integer_of([a, b], Number::Uint)),
            (Spv::FSub, &[a, b, c, d]) => (Double::Add, vec![a, b, c, self.with(Op::Xor, d, SIGN)]),
            (Spv::FUnordNotEqual, &[a, b, c, d]) => {
                let is_equal = self.op(Op::Double(Double::Equal, 0), &[a, b, c, d]);
                return Some(vec![self.op(Op::Not, &[is_equal])]);
            }
            (op, &[a, b, c, d]) => match op {
                Spv::FAdd => (Double::Add, vec![a, b, c, d]),
                Spv::FMul => (Double::Mul, vec![a, b, c, d]),
                Spv::FDiv => (Double::Div, vec![a, b, c, d]),
                Spv::FOrdEqual => (Double::Equal, vec![a, b, c, d]),
                Spv::FOrdLessThan => (Double::Less, vec![a, b, c, d]),
                Spv::FOrdLessThanEqual => (Double::LessEqual, vec![a, b, c, d]),
                Spv::FOrdGreaterThan => (Double::Less, vec![c, d, a, b]),
                Spv::FOrdGreaterThanEqual => (Double::LessEqual, vec![c, d, a, b]),
                _ => return None,
            },
            _ => return None,
        };
        Some(
            (0..=u8::from(gives_double))
                .map(|half| self.op(Op::Double(op, half), &words))
                .collect(),
        )
    }

    pub(super) fn double_function(&mut self, function: Glsl, ids: &[Id]) -> Option<Vec<Value>> {
        let words = self.all_words(ids)?;
        let op = match (function, &words[..]) {
            (Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32, [_, _]) => return Some(words),
            (Glsl::FAbs, &[low, high]) => return Some(vec![low, self.with(Op::And, high, !SIGN)]),
            (Glsl::FMin, [_, _, _, _]) => Double::Min,
            (Glsl::FMax, [_, _, _, _]) => Double::Max,
            _ => return None,
        };
        let are_numbers = [&words[..2], &words[2..]]
            .map(|it| self.op(Op::Double(Double::Equal, 0), &[it, it].concat()));
        let (holds, halves) =
            (self.all(are_numbers), [0, 1].map(|it| self.op(Op::Double(op, it), &words)));
        Some(halves.map(|half| self.defined(Hazard::Nan, holds, half)).into())
    }

    /// A conversion, which is undefined unless the integer holds the whole part.
    fn integer_of(&mut self, double: [Value; 2], number: Number) -> Vec<Value> {
        let ends = match number {
            Number::Int => [f64::from(i32::MIN) - 1.0, f64::from(i32::MAX) + 1.0],
            _ => [-1.0, f64::from(u32::MAX) + 1.0],
        };
        let [below, above] =
            ends.map(|it| [0, 32].map(|shift| self.word((it.to_bits() >> shift) as u32)));
        let bounds = [[below, double], [double, above]]
            .map(|it| self.op(Op::Double(Double::Less, 0), it.as_flattened()));
        let (holds, converted) =
            (self.all(bounds), self.op(Op::Double(Double::To(number), 0), &double));
        vec![self.defined(Hazard::Conversion, holds, converted)]
    }

    fn all_words(&self, ids: &[Id]) -> Option<Vec<Value>> {
        Some(ids.iter().map(|&it| self.words(it).ok()).collect::<Option<Vec<_>>>()?.concat())
    }
}
