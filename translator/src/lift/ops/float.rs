//! 32-bit float arithmetic.

use super::Sources;
use crate::Opcode;
use crate::lift::values::{EXPONENT, Value, Values};
use crate::lift::writer::{Arg, FLOAT, Id, UINT};
use spirv::{GlslStd450Op as Glsl, Op};

/// 2⁻¹⁰⁰. Adding a denormal to this much changes nothing, and no sum with it is a denormal.
const ABSORBING: f32 = f32::from_bits(27 << 23);

pub fn arithmetic(values: &mut Values, opcode: Opcode, [a, b, c, _]: Sources) -> Value {
    let w = values.w;
    match opcode {
        Opcode::Add => add(values, a, b),
        Opcode::Mul => multiply(values, a, b),
        Opcode::Mad => {
            let product = multiply(values, a, b);
            add(values, product, c)
        }
        Opcode::Div => {
            let quotient = w.float(Op::FDiv, values.operand(a), values.operand(b));
            values.computed(quotient)
        }
        Opcode::Min | Opcode::Max => {
            let op = if opcode == Opcode::Min { Glsl::NMin } else { Glsl::NMax };
            let chosen = w.exact(w.glsl2(op, FLOAT, values.operand(a), values.operand(b)));
            values.normal(chosen)
        }
        _ => function(values, opcode, a),
    }
}

/// An instruction of one source.
fn function(values: &mut Values, opcode: Opcode, source: Value) -> Value {
    let (w, x) = (values.w, values.operand(source));
    // SPIR-V leaves these functions undefined for all but positive numbers.
    let of_positive = |op, at_zero: Id| {
        let special = w.select(FLOAT, w.test(Op::FOrdEqual, x, 0f32), at_zero, f32::NAN);
        w.select(FLOAT, w.test(Op::FOrdGreaterThan, x, 0f32), w.glsl(op, FLOAT, x), special)
    };
    let normal = match opcode {
        Opcode::Rcp => return values.computed(w.float(Op::FDiv, 1f32, x)),
        Opcode::Exp => return values.computed(w.glsl(Glsl::Exp2, FLOAT, x)),
        Opcode::Log => of_positive(Glsl::Log2, f32::NEG_INFINITY.id(w)),
        Opcode::Sqrt => of_positive(Glsl::Sqrt, x),
        Opcode::Rsq => {
            let infinity = w.uint(Op::BitwiseOr, w.bitcast(UINT, x), EXPONENT);
            of_positive(Glsl::InverseSqrt, w.bitcast(FLOAT, infinity))
        }
        Opcode::Frc => {
            // For a tiny negative number, x - floor(x) rounds up to 1.
            let fraction = w.glsl(Glsl::Fract, FLOAT, x);
            let rounded_up = w.test(Op::FOrdGreaterThanEqual, fraction, 1f32);
            w.select(FLOAT, rounded_up, 1f32.next_down(), fraction)
        }
        Opcode::RoundNe => w.glsl(Glsl::RoundEven, FLOAT, x),
        Opcode::RoundNi => w.glsl(Glsl::Floor, FLOAT, x),
        Opcode::RoundPi => w.glsl(Glsl::Ceil, FLOAT, x),
        Opcode::RoundZ => w.glsl(Glsl::Trunc, FLOAT, x),
        _ => unreachable!("{opcode} is no function of one float"),
    };
    values.normal(normal)
}

#[inline]
fn add(values: &mut Values, a: Value, b: Value) -> Value {
    let w = values.w;
    if values.is_literal_from(a, ABSORBING) || values.is_literal_from(b, ABSORBING) {
        let sum = w.float(Op::FAdd, values.unflushed(a), values.unflushed(b));
        return values.normal(sum);
    }
    let sum = w.float(Op::FAdd, values.operand(a), values.operand(b));
    values.computed(sum)
}

#[inline]
fn multiply(values: &mut Values, a: Value, b: Value) -> Value {
    let product = values.w.float(Op::FMul, values.operand(a), values.operand(b));
    let grows = values.is_literal_from(a, 1.0) || values.is_literal_from(b, 1.0);
    if grows { values.normal(product) } else { values.computed(product) }
}

/// The products, summed from x on.
pub fn dot(values: &mut Values, lanes: &[Sources]) -> Value {
    let first = multiply(values, lanes[0][0], lanes[0][1]);
    lanes[1..].iter().fold(first, |sum, &[a, b, ..]| {
        let product = multiply(values, a, b);
        add(values, sum, product)
    })
}

pub fn sine_or_cosine(values: &mut Values, _: Opcode, which: usize, [x, ..]: Sources) -> Value {
    let result = values.w.glsl([Glsl::Sin, Glsl::Cos][which], FLOAT, values.operand(x));
    values.computed(result)
}

pub fn compare(values: &mut Values, op: Op, a: Value, b: Value) -> Id {
    // A denormal and zero lie on the same side of any other constant.
    if values.is_literal_from(a, f32::MIN_POSITIVE) || values.is_literal_from(b, f32::MIN_POSITIVE)
    {
        return values.w.test(op, values.unflushed(a), values.unflushed(b));
    }
    values.w.test(op, values.operand(a), values.operand(b))
}

/// `_sat`. One test turns negatives, denormals and NaN into +0.
pub fn saturate(values: &mut Values, value: Value) -> Value {
    let (w, x) = (values.w, values.unflushed(value));
    let positive = w.test(Op::FOrdGreaterThanEqual, x, f32::MIN_POSITIVE);
    values.normal(w.select(FLOAT, positive, w.glsl2(Glsl::NMin, FLOAT, x, 1f32), 0f32))
}
