//! Has all threads of a group share the zeroing of its arrays.
//!
//! naga has the first thread store a whole array of zeros. Lavapipe makes a store of each element,
//! and takes seconds to compile a thousand of them.

use crate::spirv::{Editor, UINT, ids, operand_ids, threads};
use rspirv::spirv::{BuiltIn, Op, StorageClass};

/// Only for naga's modules, whose entry point starts by zeroing each variable, and then has a barrier.
/// It says whether there was such an array.
pub fn share_out(editor: &mut Editor) -> bool {
    let Some(count) = threads(editor).map(|it| it.iter().product::<u32>()) else { return false };
    let (mut waiting, mut arrays) = (editor.variables_in(StorageClass::Workgroup), Vec::new());
    let entry = editor.entry();
    editor.rewrite(|editor, function, instruction| {
        let is = |id, op| editor.global(id).is_some_and(|it| it.class.opcode == op);
        if function == entry
            && instruction.class.opcode == Op::Store
            && let [variable, value] = Vec::from_iter(operand_ids(&instruction))[..]
            && let Some(at) = waiting.iter().position(|&it| it == variable)
            && is(value, Op::ConstantNull)
            && let Some(ty) = editor.type_of(value).filter(|&it| is(it, Op::TypeArray))
        {
            return arrays.push((waiting.swap_remove(at), editor.parts(ty).unwrap_or_default()));
        }
        editor.code.push(instruction);
    });
    if arrays.is_empty() {
        return false;
    }
    let thread = editor.built_in(BuiltIn::LocalInvocationIndex, UINT, 1);
    for (variable, elements) in arrays {
        let (length, element) = (elements.len() as u32, elements[0]);
        let zero = editor.intern(Op::ConstantNull, Some(element), Vec::new());
        let pointer_type = editor.pointer_type(StorageClass::Workgroup, element);
        for first in (0..length).step_by(count as usize) {
            let index = editor.binary_with(Op::IAdd, thread, first);
            let index = editor.binary_with(Op::UMod, index, length);
            let pointer = editor.emit(Op::AccessChain, pointer_type, ids(&[variable, index.id]));
            editor.effect(Op::Store, ids(&[pointer, zero]));
        }
    }
    editor.prepend();
    true
}
