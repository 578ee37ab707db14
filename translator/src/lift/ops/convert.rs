//! Conversions between floats, halves and integers.

use super::Sources;
use crate::Opcode;
use crate::lift::values::{EXPONENT, MANTISSA, SIGN, Value, Values};
use crate::lift::writer::{Arg, BOOL, FLOAT, Id, UINT, Writer};
use spirv::{GlslStd450Op as Glsl, Op};

/// What the exponents of a float and of a half differ by, in place in a float.
const REBIAS: u32 = (127 - 15) << 23;
const HALF_INFINITY: u32 = 0x7C00;

pub fn convert(values: &mut Values, opcode: Opcode, [source, ..]: Sources) -> Value {
    let w = values.w;
    let integer = match opcode {
        Opcode::Itof | Opcode::Utof => {
            let op = if opcode == Opcode::Itof { Op::ConvertSToF } else { Op::ConvertUToF };
            // Unless it is exact, lavapipe 26 takes a conversion there and back to change nothing.
            let float = w.exact(w.unary(op, FLOAT, values.bits(source)));
            return values.normal(float);
        }
        Opcode::F16tof32 => {
            let bits = from_half(w, values.bits(source));
            return values.untyped_if_normal(bits, true);
        }
        Opcode::Ftoi => to_signed(w, FLOAT, values.unflushed(source), |bound| bound),
        Opcode::Ftou => to_unsigned(w, FLOAT, values.unflushed(source), |bound| bound),
        Opcode::F32tof16 => to_half(w, values.bits(source)),
        _ => unreachable!("{opcode} is no conversion"),
    };
    values.untyped(integer)
}

/// Truncates a float of type `ty`, saturating; NaN gives 0. `widen` makes constants of that type.
pub fn to_signed<T: Arg>(w: &Writer, ty: Id, x: Id, widen: fn(f32) -> T) -> Id {
    const LIMIT: f32 = 2_147_483_648.0;
    let within = w.unary(Op::ConvertFToS, UINT, w.glsl2(Glsl::NMax, ty, x, widen(-LIMIT)));
    let too_large = w.test(Op::FOrdGreaterThanEqual, x, widen(LIMIT));
    let saturated = w.select(UINT, too_large, i32::MAX as u32, within);
    w.select(UINT, w.unary(Op::IsNan, BOOL, x), 0, saturated)
}

/// As [`to_signed`], to an unsigned integer.
pub fn to_unsigned<T: Arg>(w: &Writer, ty: Id, x: Id, widen: fn(f32) -> T) -> Id {
    const LIMIT: f32 = 4_294_967_296.0;
    let within = w.unary(Op::ConvertFToU, UINT, w.glsl2(Glsl::NMax, ty, x, widen(0.0)));
    w.select(UINT, w.test(Op::FOrdGreaterThanEqual, x, widen(LIMIT)), u32::MAX, within)
}

/// Rounds toward zero, so that no finite number becomes infinite, and makes denormals.
fn to_half(w: &Writer, bits: Id) -> Id {
    let magnitude = w.uint(Op::BitwiseAnd, bits, !SIGN);
    let below = |bound: u32| w.test(Op::ULessThan, magnitude, bound);

    let rebiased = w.uint(Op::ShiftRightLogical, w.uint(Op::ISub, magnitude, REBIAS), 13);
    let normal = w.umin(rebiased, HALF_INFINITY - 1);
    let significand = w.uint(Op::BitwiseOr, w.uint(Op::BitwiseAnd, bits, MANTISSA), MANTISSA + 1);
    let shift = w.uint(Op::ISub, 126, w.uint(Op::ShiftRightLogical, magnitude, 23));
    let denormal = w.uint(Op::ShiftRightLogical, significand, w.umin(shift, 31));

    let finite = w.select(UINT, below(REBIAS + (1 << 23)), denormal, normal);
    let special = w.select(UINT, below(EXPONENT + 1), HALF_INFINITY, HALF_INFINITY | 0x200);
    let sign = w.uint(Op::BitwiseAnd, w.uint(Op::ShiftRightLogical, bits, 16), 0x8000);
    w.uint(Op::BitwiseOr, sign, w.select(UINT, below(EXPONENT), finite, special))
}

fn from_half(w: &Writer, bits: Id) -> Id {
    const SMALLEST: f32 = 1.0 / (1 << 24) as f32;
    let magnitude = w.uint(Op::BitwiseAnd, bits, 0x7FFF);
    let below = |bound: u32| w.test(Op::ULessThan, magnitude, bound);

    let bias = w.select(UINT, below(HALF_INFINITY), REBIAS, 2 * REBIAS);
    let normal = w.uint(Op::IAdd, w.uint(Op::ShiftLeftLogical, magnitude, 13), bias);
    let denormal = w.float(Op::FMul, w.unary(Op::ConvertUToF, FLOAT, magnitude), SMALLEST);
    let unsigned = w.select(UINT, below(0x400), w.bitcast(UINT, denormal), normal);
    let sign = w.uint(Op::BitwiseAnd, w.uint(Op::ShiftLeftLogical, bits, 16), SIGN);
    w.uint(Op::BitwiseOr, sign, unsigned)
}
