//! Hides from NVIDIA the words that are stored to an array at a computed index. Where it can tell
//! that all ones would replace 1.0, it takes both for "true" and drops the store.

use super::controls::{Control, Panel};
use crate::spirv::{Editor, UINT, operand_ids};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, StorageClass, Word},
};
use rustc_hash::FxHashSet;

/// The pointers that store to an element of a private array which an index picks at run time.
pub fn computed_pointers(editor: &Editor) -> FxHashSet<Word> {
    let arrays = editor.variables_in(StorageClass::Private);
    let is_computed = |chain: &&Instruction| {
        let mut ids = operand_ids(chain);
        chain.class.opcode == Op::AccessChain
            && ids.next().is_some_and(|base| arrays.contains(&base))
            && ids.any(|index| editor.global(index).is_none())
    };
    let pointers: FxHashSet<_> =
        editor.instructions().filter(is_computed).filter_map(|it| it.result_id).collect();
    let stores = editor.instructions().filter(|it| it.class.opcode == Op::Store);
    stores.filter_map(|it| operand_ids(it).next()).filter(|it| pointers.contains(it)).collect()
}

/// Adds a zero from the panel to each word that is stored through one of `pointers`.
pub fn hide(editor: &mut Editor, panel: Panel, pointers: &FxHashSet<Word>) {
    editor.rewrite(|editor, _, mut instruction| {
        if let (Op::Store, &[Operand::IdRef(pointer), Operand::IdRef(stored), ..]) =
            (instruction.class.opcode, &instruction.operands[..])
            && pointers.contains(&pointer)
            && let Some(word) = editor.value(stored).filter(|it| it.element == UINT)
        {
            let zero = panel.read(editor, Control::Zero);
            instruction.operands[1] = Operand::IdRef(editor.binary(Op::IAdd, word, zero).id);
        }
        editor.code.push(instruction);
    });
}
