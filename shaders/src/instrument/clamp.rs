//! Keeps indices inside their arrays.
//!
//! Outside a buffer, a stray index reaches the memory of the driver, and so of this process. There
//! it always picks the first element. A second run has every stray index pick the last, as WebGPU
//! and some drivers do, so that a port cannot rest on either choice.

use crate::spirv::{Editor, LooseIndex, Value, loose_indices, operand_ids};
use d3d11::Stage;
use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Capability, GlslStd450Op as Glsl, Op, StorageClass, Word},
};
use rustc_hash::FxHashSet;

/// Makes each stray index pick the last element.
pub fn clamp_indices(editor: &mut Editor) {
    redirect(editor, |_| true, |editor, length| editor.binary_with(Op::ISub, length, 1));
}

/// Makes each stray index outside a buffer pick the first element. Says whether any could stray.
pub fn confine_indices(editor: &mut Editor) -> bool {
    redirect(editor, |index| !index.is_in_buffer, |editor, _| editor.uint(0))
        | confine_samples(editor)
}

/// lavapipe looks up the sample that an input is interpolated at, and crashes far past its table.
fn confine_samples(editor: &mut Editor) -> bool {
    const MOST_SAMPLES: u32 = 32;
    if !editor.declares(Capability::InterpolationFunction) {
        return false;
    }
    editor.rewrite(|editor, _, mut instruction| {
        if editor.glsl_function(&instruction) == Some(Glsl::InterpolateAtSample) {
            let own = editor.unsigned(instruction.operands[3].unwrap_id_ref());
            let inside = editor.binary_with(Op::BitwiseAnd, own, MOST_SAMPLES - 1);
            instruction.operands[3] = Operand::IdRef(inside.id);
        }
        editor.code.push(instruction);
    });
    true
}

fn redirect(
    editor: &mut Editor,
    applies: impl Fn(&LooseIndex) -> bool,
    instead: impl Fn(&mut Editor, Value) -> Value,
) -> bool {
    let (loose, control_points) = (loose_indices(editor), own_control_points(editor));
    let mut is_changed = false;
    editor.rewrite(|editor, _, mut instruction| {
        for index in instruction.result_id.and_then(|id| loose.get(&id)).into_iter().flatten() {
            let operand = &mut instruction.operands[index.operand];
            if applies(index) && !control_points.contains(&operand.unwrap_id_ref()) {
                let (own, length) =
                    (editor.unsigned(operand.unwrap_id_ref()), index.length(editor));
                let (is_inside, other) =
                    (editor.test(Op::ULessThan, own, length), instead(editor, length));
                *operand = Operand::IdRef(editor.select(is_inside, own, other).id);
                is_changed = true;
            }
        }
        editor.code.push(instruction);
    });
    is_changed
}

/// The loads of a hull shader's invocation ID, by which alone it may index the outputs that it writes.
fn own_control_points(editor: &Editor) -> FxHashSet<Word> {
    let variable = editor.built_in_variable(StorageClass::Input, BuiltIn::InvocationId);
    let Some(variable) = variable.filter(|_| editor.stage() == Stage::Hull) else {
        return FxHashSet::default();
    };
    let loads = editor.instructions().filter(|it| operand_ids(it).next() == Some(variable.id));
    loads.filter_map(|it| it.result_id).collect()
}
