//! Takes each derivative that need not be fine from the top row or the left column of its quad, as
//! GPUs do. lavapipe computes them all as fine ones.

use crate::spirv::{Editor, FLOAT, UINT, Value, operand_ids};
use rspirv::spirv::{BuiltIn, Capability, Op};

/// The fine derivative along x, and along y.
const FINE: [Op; 2] = [Op::DPdxFine, Op::DPdyFine];

pub fn coarsen(editor: &mut Editor) {
    editor.rewrite(|editor, _, instruction| {
        let axes: &[usize] = match instruction.class.opcode {
            Op::DPdx | Op::DPdxCoarse => &[0],
            Op::DPdy | Op::DPdyCoarse => &[1],
            Op::Fwidth | Op::FwidthCoarse => &[0, 1],
            _ => &[],
        };
        let operand = operand_ids(&instruction).next().filter(|_| !axes.is_empty());
        let Some(operand) = operand.and_then(|id| editor.value(id)) else {
            return editor.code.push(instruction);
        };
        editor.require(Capability::DerivativeControl);
        editor.intercept(instruction, |editor, _| match *axes {
            [axis] => coarse(editor, operand, axis).id,
            _ => {
                let [x, y] = [0, 1].map(|axis| {
                    let slope = coarse(editor, operand, axis);
                    magnitude(editor, slope)
                });
                editor.binary(Op::FAdd, x, y).id
            }
        });
    });
}

/// With the second row or column at zero, a derivative across them hands both the first one's
/// value, negated and exact.
fn coarse(editor: &mut Editor, operand: Value, axis: usize) -> Value {
    let across = 1 - axis;
    let position = editor.built_in(BuiltIn::FragCoord, FLOAT, 4);
    let position = editor.lane(position, across as u32);
    let pixel = editor.apply(Op::ConvertFToU, UINT, &[position]);
    let parity = editor.binary_with(Op::BitwiseAnd, pixel, 1);
    let is_first = editor.test_with(Op::IEqual, parity, 0);
    let fine = editor.apply(FINE[axis], FLOAT, &[operand]);
    let zero = editor.filled(fine, 0);
    let kept = editor.select(is_first, fine, zero);
    let negated = editor.apply(FINE[across], FLOAT, &[kept]);
    editor.apply(Op::FNegate, FLOAT, &[negated])
}

fn magnitude(editor: &mut Editor, value: Value) -> Value {
    let bits = editor.cast(value, UINT);
    let bits = editor.binary_with(Op::BitwiseAnd, bits, 0x7FFF_FFFF);
    editor.cast(bits, FLOAT)
}
