//! Vulkan wants the sample mask as an array, where naga declares one word.

use crate::spirv::{Editor, ids};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Op, StorageClass},
};

/// Makes each mask an array of one word, which its loads and stores then take the first of.
pub(super) fn make_arrays(editor: &mut Editor) {
    for class in [StorageClass::Input, StorageClass::Output] {
        let mask = editor.built_in_variable(class, BuiltIn::SampleMask);
        let is_word = |ty| editor.global(ty).is_some_and(|it| it.class.opcode == Op::TypeInt);
        let Some(mut mask) = mask.filter(|it| is_word(it.ty)) else { continue };
        let [first, length] = [0, 1]
            .map(|it| editor.intern(Op::Constant, Some(mask.ty), vec![Operand::LiteralBit32(it)]));
        let to_word = editor.pointer_type(class, mask.ty);
        mask.ty = editor.declare(Op::TypeArray, None, ids(&[mask.ty, length]));
        editor.set_class(mask, class);

        let mut functions = std::mem::take(&mut editor.module.functions);
        for block in functions.iter_mut().flat_map(|it| &mut it.blocks) {
            for mut instruction in std::mem::take(&mut block.instructions) {
                if matches!(instruction.class.opcode, Op::Load | Op::Store)
                    && instruction.operands[0] == Operand::IdRef(mask.id)
                {
                    let (word, path) = (editor.id(), ids(&[mask.id, first]));
                    block.instructions.push(Instruction::new(
                        Op::AccessChain,
                        Some(to_word),
                        Some(word),
                        path,
                    ));
                    instruction.operands[0] = Operand::IdRef(word);
                }
                block.instructions.push(instruction);
            }
        }
        editor.module.functions = functions;
    }
}
