//! Refuses variables so large that a driver's compiler would crash on them.

use super::{Editor, Type};
use crate::Cause;
use rspirv::{
    dr::Operand,
    spirv::{Op, StorageClass::*, Word},
};
use rustc_hash::FxHashMap;

/// The most numbers in a variable that is not a resource: those of all Direct3D's 4,096 registers.
const MAX_NUMBERS: u64 = 4 * 4096;

pub(super) fn check(editor: &Editor) -> Result<(), Cause> {
    let sizes = sizes(editor);
    for instruction in editor.module.all_inst_iter().filter(|it| it.class.opcode == Op::Variable) {
        if let [Operand::StorageClass(Private | Function | Workgroup | Input | Output), ..] =
            instruction.operands[..]
            && let Some(id) = instruction.result_id
            && let Some(size) = editor.pointee(id).and_then(|ty| sizes.get(&ty))
            && *size > MAX_NUMBERS
        {
            let name = editor.name(id).map_or_else(String::new, |name| format!(" (`{name}`)"));
            return Err(Cause::Unsupported(format!(
                "a variable of over {MAX_NUMBERS} numbers outside a buffer{name}"
            )));
        }
    }
    Ok(())
}

/// How many numbers each type holds. A type is declared after its parts.
fn sizes(editor: &Editor) -> FxHashMap<Word, u64> {
    let mut sizes = FxHashMap::default();
    for id in editor.module.types_global_values.iter().filter_map(|it| it.result_id) {
        let of = |part: Word| sizes.get(&part).copied().unwrap_or(1u64);
        let size = match editor.ty(id) {
            Type::Struct(members) => members.into_iter().map(of).fold(0, u64::saturating_add),
            Type::Vector { lane: part, count }
            | Type::Matrix { column: part, count }
            | Type::Array { element: part, count: Some(count) } => {
                of(part).saturating_mul(count.into())
            }
            _ => continue,
        };
        sizes.insert(id, size);
    }
    sizes
}
