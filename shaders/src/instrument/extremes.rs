//! Clamps each result that overflows or underflows into range, to show which outputs depend on one.

use super::arithmetic::{Rounding, arguments, rounding};
use crate::spirv::{Editor, FLOAT, UINT, Value, ids};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

const INFINITY: u32 = 0x7F80_0000;
const SMALLEST_NORMAL: u32 = 0x0080_0000;

pub fn clamp_extremes(editor: &mut Editor) {
    editor.rewrite(|editor, _, instruction| {
        let function = editor.glsl_function(&instruction);
        let kind = rounding(editor, &instruction);
        // These are zero only for a zero operand; the others can also cancel to zero.
        let never_zero =
            matches!(kind, Some(Rounding::Product | Rounding::Quotient | Rounding::Power))
                || matches!(function, Some(Glsl::Exp | Glsl::Exp2));
        if kind.is_none() {
            return editor.code.push(instruction);
        }
        let operands: Vec<_> =
            arguments(&instruction).into_iter().flat_map(|id| editor.leaves(id)).collect();
        // An infinity from a zero is a pole, as in 1/0 or log(0), and no overflow.
        let has_pole =
            never_zero || matches!(function, Some(Glsl::Log | Glsl::Log2 | Glsl::InverseSqrt));
        editor.intercept(instruction, |editor, raw| match editor.value(raw) {
            Some(result) if result.element == FLOAT => {
                replace(editor, result, &operands, never_zero, has_pole).id
            }
            _ => raw,
        });
    });
}

fn replace(
    editor: &mut Editor,
    result: Value,
    operands: &[Value],
    never_zero: bool,
    has_pole: bool,
) -> Value {
    let infinite = within(editor, result, INFINITY..INFINITY + 1);
    let tiny = within(editor, result, u32::from(!never_zero)..SMALLEST_NORMAL);
    let mut extreme = editor.binary(Op::LogicalOr, infinite, tiny);
    for &operand in operands.iter().filter(|it| it.element == FLOAT) {
        let mut ordinary = within(editor, operand, u32::from(has_pole)..INFINITY);
        if ordinary.lanes != 1 && ordinary.lanes != result.lanes {
            let ty = editor.vector_type(ordinary.element, 1);
            ordinary =
                Value { id: editor.emit(Op::All, ty, ids(&[ordinary.id])), lanes: 1, ..ordinary };
        }
        extreme = editor.binary(Op::LogicalAnd, extreme, ordinary);
    }
    let bits = editor.cast(result, UINT);
    let sign = editor.binary_with(Op::BitwiseAnd, bits, 1 << 31);
    let [large, small] =
        [ir::Rounding::LARGEST.to_bits(), SMALLEST_NORMAL].map(|word| editor.filled(bits, word));
    let edge = editor.select(infinite, large, small);
    let edge = editor.binary(Op::BitwiseOr, sign, edge);
    let edge = editor.cast(edge, FLOAT);
    editor.select(extreme, edge, result)
}

/// Whether the bits of a float's magnitude lie in a range.
fn within(editor: &mut Editor, value: Value, range: std::ops::Range<u32>) -> Value {
    let bits = editor.cast(value, UINT);
    let magnitude = editor.binary_with(Op::BitwiseAnd, bits, 0x7FFF_FFFF);
    let above = editor.binary_with(Op::ISub, magnitude, range.start);
    editor.test_with(Op::ULessThan, above, range.end - range.start)
}
