//! Integer arithmetic, logic, shifts and bit fields.

use super::Sources;
use crate::Opcode;
use crate::lift::values::{Value, Values};
use crate::lift::writer::{BOOL, Id, UINT, Writer};
use spirv::{GlslStd450Op as Glsl, Op};

pub fn arithmetic(values: &mut Values, opcode: Opcode, [a, b, c, _]: Sources) -> Value {
    let (w, a) = (values.w, values.bits(a));
    let bits = match opcode {
        Opcode::Ineg => w.unary(Op::SNegate, UINT, a),
        Opcode::Iadd => w.uint(Op::IAdd, a, values.bits(b)),
        Opcode::Imad | Opcode::Umad => {
            w.uint(Op::IAdd, w.uint(Op::IMul, a, values.bits(b)), values.bits(c))
        }
        Opcode::Imin => w.glsl2(Glsl::SMin, UINT, a, values.bits(b)),
        Opcode::Imax => w.glsl2(Glsl::SMax, UINT, a, values.bits(b)),
        Opcode::Umin => w.umin(a, values.bits(b)),
        Opcode::Umax => w.glsl2(Glsl::UMax, UINT, a, values.bits(b)),
        Opcode::Msad => masked_differences(w, a, values.bits(b), values.bits(c)),
        _ => unreachable!("{opcode} is no integer arithmetic of one result"),
    };
    values.untyped(bits)
}

fn masked_differences(w: &Writer, reference: Id, source: Id, start: Id) -> Id {
    [0, 8, 16, 24].into_iter().fold(start, |sum, shift: u32| {
        let byte = |word| w.uint(Op::BitwiseAnd, w.uint(Op::ShiftRightLogical, word, shift), 0xFF);
        let reference = byte(reference);
        let difference = w.glsl(Glsl::SAbs, UINT, w.uint(Op::ISub, reference, byte(source)));
        w.uint(Op::IAdd, sum, w.select(UINT, w.test(Op::IEqual, reference, 0), 0, difference))
    })
}

/// One of the two results of an instruction.
pub fn half(values: &mut Values, opcode: Opcode, which: usize, [a, b, ..]: Sources) -> Value {
    let divides_safely = values.as_literal(b).is_some_and(|divisor| divisor != 0);
    let (w, a, b) = (values.w, values.bits(a), values.bits(b));
    let overflow = |op| {
        let pair = w.intern_type(Op::TypeStruct, &[UINT.0, UINT.0]);
        w.extract(UINT, w.binary(op, pair, a, b), 1)
    };
    let bits = match (opcode, which) {
        (Opcode::Imul, 0) => overflow(Op::SMulExtended),
        (Opcode::Umul, 0) => overflow(Op::UMulExtended),
        (Opcode::Imul | Opcode::Umul, _) => w.uint(Op::IMul, a, b),
        (Opcode::Uaddc, 0) => w.uint(Op::IAdd, a, b),
        (Opcode::Uaddc, _) => overflow(Op::IAddCarry),
        (Opcode::Usubb, 0) => w.uint(Op::ISub, a, b),
        (Opcode::Usubb, _) => overflow(Op::ISubBorrow),
        (Opcode::Udiv, _) if divides_safely => w.uint([Op::UDiv, Op::UMod][which], a, b),
        (Opcode::Udiv, _) => {
            // Division by zero gives all ones for quotient and remainder alike.
            let result = w.uint([Op::UDiv, Op::UMod][which], a, w.glsl2(Glsl::UMax, UINT, b, 1));
            w.select(UINT, w.test(Op::IEqual, b, 0), u32::MAX, result)
        }
        _ => unreachable!("{opcode} has no two integer results"),
    };
    values.untyped(bits)
}

pub fn bitwise(values: &mut Values, opcode: Opcode, sources: Sources) -> Value {
    logic_of_masks(values, opcode, sources).unwrap_or_else(|| {
        let bits = on_bits(values, opcode, sources);
        values.untyped(bits)
    })
}

/// The results of comparisons stay Booleans for as long as they can.
fn logic_of_masks(values: &mut Values, opcode: Opcode, [a, b, ..]: Sources) -> Option<Value> {
    let w = values.w;
    let truth = match (opcode, values.is_mask(a), values.is_mask(b)) {
        (Opcode::And, true, true) => w.test(Op::LogicalAnd, values.truth(a), values.truth(b)),
        (Opcode::Or, true, true) => w.test(Op::LogicalOr, values.truth(a), values.truth(b)),
        (Opcode::Not, true, _) => w.unary(Op::LogicalNot, BOOL, values.truth(a)),
        (Opcode::And, true, _) => {
            return Some(super::select(values, opcode, [a, b, Value::ZERO, a]));
        }
        (Opcode::And, _, true) => {
            return Some(super::select(values, opcode, [b, a, Value::ZERO, a]));
        }
        _ => return None,
    };
    Some(values.mask(truth))
}

fn on_bits(values: &mut Values, opcode: Opcode, [a, b, c, d]: Sources) -> Id {
    let w = values.w;
    let ones = |width| w.uint(Op::ISub, w.uint(Op::ShiftLeftLogical, 1, width), 1);
    let from_top = |bit| {
        let none = w.test(Op::IEqual, bit, u32::MAX);
        w.select(UINT, none, bit, w.uint(Op::ISub, 31, bit))
    };
    match opcode {
        Opcode::And => w.uint(Op::BitwiseAnd, values.bits(a), values.bits(b)),
        Opcode::Or => w.uint(Op::BitwiseOr, values.bits(a), values.bits(b)),
        Opcode::Xor => w.uint(Op::BitwiseXor, values.bits(a), values.bits(b)),
        Opcode::Not => w.unary(Op::Not, UINT, values.bits(a)),
        Opcode::Ishl => w.uint(Op::ShiftLeftLogical, values.bits(a), count(values, b)),
        Opcode::Ishr => w.uint(Op::ShiftRightArithmetic, values.bits(a), count(values, b)),
        Opcode::Ushr => w.uint(Op::ShiftRightLogical, values.bits(a), count(values, b)),
        Opcode::Countbits => w.unary(Op::BitCount, UINT, values.bits(a)),
        Opcode::Bfrev => w.unary(Op::BitReverse, UINT, values.bits(a)),
        Opcode::FirstbitLo => w.glsl(Glsl::FindILsb, UINT, values.bits(a)),
        Opcode::FirstbitHi => from_top(w.glsl(Glsl::FindUMsb, UINT, values.bits(a))),
        Opcode::FirstbitShi => from_top(w.glsl(Glsl::FindSMsb, UINT, values.bits(a))),
        Opcode::Ubfe => {
            let shifted = w.uint(Op::ShiftRightLogical, values.bits(c), count(values, b));
            w.uint(Op::BitwiseAnd, shifted, ones(count(values, a)))
        }
        Opcode::Ibfe => {
            let width = count(values, a);
            let shifted = w.uint(Op::ShiftRightArithmetic, values.bits(c), count(values, b));
            let spare = w.uint(Op::BitwiseAnd, w.uint(Op::ISub, 32, width), 31);
            w.select(UINT, w.test(Op::IEqual, width, 0), 0, w.extend_sign(shifted, spare))
        }
        Opcode::Bfi => {
            let (offset, base) = (count(values, b), values.bits(d));
            let field = w.uint(Op::ShiftLeftLogical, ones(count(values, a)), offset);
            let inserted = w.uint(Op::ShiftLeftLogical, values.bits(c), offset);
            let kept = w.uint(Op::BitwiseAnd, base, w.unary(Op::Not, UINT, field));
            w.uint(Op::BitwiseOr, w.uint(Op::BitwiseAnd, inserted, field), kept)
        }
        _ => unreachable!("{opcode} is not bitwise"),
    }
}

/// A count of bits, of which Direct3D reads the low five.
fn count(values: &mut Values, value: Value) -> Id {
    let bits = values.bits(value);
    let in_range = values.as_literal(value).is_some_and(|count| count < 32);
    if in_range { bits } else { values.w.uint(Op::BitwiseAnd, bits, 31) }
}
