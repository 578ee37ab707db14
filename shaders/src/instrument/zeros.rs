//! Hides zeros from lavapipe. Where it can tell that an operand is zero, it takes `x / 0` and `0 / x`
//! to be 0, and release 22.3 also folds `x * 0` and `x + 0`; release 26 takes `max(x, -0)` for
//! `max(x, 0)`. That loses NaNs, infinities and signs.
//!
//! Such an operand is `or`ed with a zero that is made from an unknown value. The driver's front end
//! cannot see through that, and its back end, which keeps IEEE 754, removes it again.

use super::arithmetic::arguments;
use crate::spirv::{Editor, FLOAT, Type, UINT, Value, ids};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, GlslStd450Op as Glsl, Op, StorageClass, Word},
};
use rustc_hash::FxHashSet;

/// Says whether there were any.
pub fn hide_zeros(editor: &mut Editor) -> bool {
    let mut hid_any = false;
    // Results that the driver cannot work out while it compiles, and the block's latest scalar one.
    let (mut unknown, mut latest) = (FxHashSet::default(), None);
    editor.rewrite(|editor, _, mut instruction| {
        let (op, function) = (instruction.class.opcode, editor.glsl_function(&instruction));
        let is_arithmetic = matches!(op, Op::FMul | Op::FDiv | Op::FAdd | Op::FSub | Op::Dot)
            || function == Some(Glsl::Fma);
        let is_choice = matches!(function, Some(Glsl::NMin | Glsl::NMax));
        let (operands, result) =
            (arguments(&instruction), instruction.result_id.unwrap_or_default());
        let is_safe =
            |editor: &Editor, id| unknown.contains(&id) || has_zero(editor, id) == Some(false);
        if is_arithmetic || is_choice {
            // Code that does not ask for exact arithmetic keeps only the zeros that it spells out.
            let is_exact = editor.has(result, Decoration::NoContraction);
            let first = instruction.operands.len() - operands.len();
            let opaque = operands.iter().copied().find(|id| unknown.contains(id)).or(latest);
            for (position, &own) in operands.iter().enumerate() {
                let is_spelt = is_arithmetic && has_zero(editor, own).is_some();
                let is_plain_bound = is_choice && editor.literal(own) == Some(0);
                if !is_safe(editor, own) && !is_plain_bound && (is_exact || is_spelt) {
                    let other = opaque.unwrap_or(operands[usize::from(position == 0)]);
                    instruction.operands[first + position] =
                        Operand::IdRef(hide(editor, own, other));
                    hid_any = true;
                }
            }
        }
        let inherits = operands.iter().any(|id| unknown.contains(id))
            && (is_arithmetic || passes_on(op) && operands.iter().all(|&id| is_safe(editor, id)));
        if inherits || reads_outside(editor, &instruction) {
            unknown.insert(result);
            latest = editor
                .value(result)
                .filter(|it| it.lanes == 1 && it.element == FLOAT)
                .map(|it| it.id)
                .or(latest);
        }
        latest = latest.filter(|_| !rspirv::grammar::reflect::is_block_terminator(op));
        editor.code.push(instruction);
    });
    hid_any
}

/// Whether a constant has a lane that is +0 or -0; `None` if it is no constant.
fn has_zero(editor: &Editor, id: Word) -> Option<bool> {
    let constant = editor.global(id)?;
    let is_zero = |operand: &Operand| match *operand {
        Operand::IdRef(lane) => has_zero(editor, lane) != Some(false),
        Operand::LiteralBit32(bits) => bits << 1 == 0,
        Operand::LiteralBit64(bits) => bits << 1 == 0,
        _ => true,
    };
    match constant.class.opcode {
        Op::Constant | Op::ConstantComposite => Some(constant.operands.iter().any(is_zero)),
        Op::ConstantNull => Some(true),
        _ => None,
    }
}

/// Whether its result stays unknown, given an unknown operand and no zero.
fn passes_on(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Bitcast
            | CompositeExtract
            | FNegate
            | ExtInst
            | BitwiseAnd
            | BitwiseOr
            | ConvertSToF
            | ConvertUToF
    )
}

fn reads_outside(editor: &Editor, instruction: &Instruction) -> bool {
    use StorageClass::{Input, StorageBuffer, Uniform};
    let class = || {
        let pointer = editor.type_of(instruction.operands.first()?.id_ref_any()?)?;
        editor.global(pointer)?.operands.first()
    };
    match instruction.class.opcode {
        Op::Load => matches!(class(), Some(Operand::StorageClass(Input | Uniform | StorageBuffer))),
        _ => instruction.class.opname.starts_with("ImageSample"),
    }
}

fn hide(editor: &mut Editor, own: Word, other: Word) -> Word {
    let (Some(ty), Some(bits), Some(others)) =
        (editor.type_of(own), words(editor, own), words(editor, other))
    else {
        return own;
    };
    let count = editor.apply(Op::BitCount, UINT, &[others]);
    let zero = editor.binary_with(Op::ShiftRightLogical, count, 6);
    let hidden = editor.binary(Op::BitwiseOr, bits, zero);
    editor.emit(Op::Bitcast, ty, ids(&[hidden.id]))
}

/// The bits of floats, or of one double.
fn words(editor: &mut Editor, id: Word) -> Option<Value> {
    if let Type::Number { bits: 64, .. } = editor.ty(editor.type_of(id)?) {
        let pair = editor.vector_type(UINT, 2);
        return Some(Value {
            id: editor.emit(Op::Bitcast, pair, ids(&[id])),
            element: UINT,
            lanes: 2,
        });
    }
    editor.value(id).map(|value| editor.cast(value, UINT))
}
