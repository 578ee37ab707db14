//! The run-time indices that could leave an array of a fixed length.

use super::{Editor, Type, operand_ids};
use rspirv::{
    dr::Instruction,
    spirv::{GlslStd450Op as Glsl, Op, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// An operand of an access chain.
pub(crate) struct LooseIndex {
    pub operand: usize,
    /// The length of the array that it picks from.
    pub length: u32,
}

/// Those of each access chain that has any. An index that a minimum has just bounded is left out.
pub(crate) fn loose_indices(editor: &Editor) -> FxHashMap<Word, Vec<LooseIndex>> {
    let minima = editor.instructions().filter(|it| editor.glsl_function(it) == Some(Glsl::UMin));
    let bounded: FxHashSet<_> = minima.filter_map(|it| it.result_id).collect();
    let is_loose = |id| editor.literal(id).is_none() && !bounded.contains(&id);
    let of_chain = |chain: &Instruction| {
        let mut ids = operand_ids(chain);
        let (mut ty, mut loose) = (editor.pointee(ids.next()?)?, Vec::new());
        for (operand, index) in (1..).zip(ids) {
            ty = match editor.ty(ty) {
                Type::Struct(members) => *members.get(editor.literal(index)? as usize)?,
                Type::Array { element, count } => {
                    let length = count.filter(|_| is_loose(index));
                    loose.extend(length.map(|length| LooseIndex { operand, length }));
                    element
                }
                _ => break,
            };
        }
        Some((chain.result_id?, loose)).filter(|(_, loose)| !loose.is_empty())
    };
    let is_chain =
        |it: &&Instruction| matches!(it.class.opcode, Op::AccessChain | Op::InBoundsAccessChain);
    editor.instructions().filter(is_chain).filter_map(of_chain).collect()
}
