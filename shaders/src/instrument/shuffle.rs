//! Deals the IDs of a thread group out anew. A driver runs threads in one fixed order, which can
//! hide a race; this runs them in another.

use super::controls::{Control, Panel};
use crate::{
    Effects, Memory,
    effects::covers_group_memory,
    spirv::{Editor, Element, UINT, make_private, threads},
};
use rspirv::spirv::{BuiltIn, Op, StorageClass};

pub fn shuffle(editor: &mut Editor, panel: Panel) {
    let Some(size @ [width, height, depth]) = threads(editor) else { return };
    let effects = Effects::of_module(editor);
    if effects.uses_subgroups {
        return;
    }
    if effects.channels().all(|it| it == Memory::Group) {
        drop_idle_barriers(editor);
    }
    let ids =
        [BuiltIn::LocalInvocationIndex, BuiltIn::LocalInvocationId, BuiltIn::GlobalInvocationId];
    let variables = ids.map(|id| editor.built_in_variable(StorageClass::Input, id));
    variables.iter().flatten().for_each(|&variable| make_private(editor, variable));

    let count = width * height * depth;
    let physical = editor.built_in(BuiltIn::LocalInvocationIndex, UINT, 1);
    let stride = panel.read(editor, Control::ThreadStride);
    let offset = editor.binary_with(Op::UDiv, stride, 3);
    let step = editor.binary(Op::IMul, physical, stride);
    let step = editor.binary(Op::IAdd, step, offset);
    let step = editor.binary_with(Op::UMod, step, count);
    let last = editor.uint(count - 1);
    let index = editor.binary(Op::ISub, last, step);

    let [spans, size] = [[1, width, width * height], size].map(|it| editor.constant(UINT, &it));
    let local = editor.splat(index, 3);
    let local = editor.binary(Op::UDiv, local, spans);
    let local = editor.binary(Op::UMod, local, size);
    let group = editor.built_in(BuiltIn::WorkgroupId, UINT, 3);
    let first = editor.binary(Op::IMul, group, size);
    let global = editor.binary(Op::IAdd, first, local);
    for (variable, value) in variables.into_iter().zip([index, local, global]) {
        if let Some(variable) = variable
            && let Some((scalar, _)) = editor.lanes(variable.ty)
        {
            let value = editor.cast(value, Element::Number(scalar));
            editor.store(variable.id, value);
        }
    }
    editor.prepend();
}

/// A barrier for buffers and images orders nothing where threads talk only through the group's
/// memory, though a driver may let it.
fn drop_idle_barriers(editor: &mut Editor) {
    // A fence next to it may be what covers the group's memory.
    let has_fences = editor.instructions().any(|it| it.class.opcode == Op::MemoryBarrier);
    if has_fences {
        return;
    }
    editor.rewrite(|editor, _, instruction| {
        if instruction.class.opcode != Op::ControlBarrier
            || covers_group_memory(editor, &instruction)
        {
            editor.code.push(instruction);
        }
    });
}
