//! Keeps each index inside its array, as WebGPU and some drivers do. lavapipe reads zero outside
//! one, which hides a loop that turns once too often.

use crate::spirv::{Editor, UINT, loose_indices};
use rspirv::{dr::Operand, spirv::Op};

pub fn clamp_indices(editor: &mut Editor) {
    let loose = loose_indices(editor);
    editor.rewrite(|editor, _, mut instruction| {
        for index in instruction.result_id.and_then(|id| loose.get(&id)).into_iter().flatten() {
            let operand = &mut instruction.operands[index.operand];
            let Some(own) = editor.value(operand.unwrap_id_ref()) else { continue };
            let (own, last) = (editor.cast(own, UINT), editor.uint(index.length - 1));
            let is_inside = editor.test(Op::ULessThan, own, last);
            *operand = Operand::IdRef(editor.select(is_inside, own, last).id);
        }
        editor.code.push(instruction);
    });
}
