//! Refuses variables so large that a driver's compiler would crash on them.

use super::Editor;
use crate::Cause;
use rspirv::{
    dr::Operand,
    spirv::{Op, StorageClass::*},
};

/// The most numbers in a variable that is not a resource: those of all Direct3D's 4,096 registers.
const MAX_NUMBERS: usize = 4 * 4096;

pub(super) fn check(editor: &Editor) -> Result<(), Cause> {
    for instruction in editor.module.all_inst_iter().filter(|it| it.class.opcode == Op::Variable) {
        if let [Operand::StorageClass(Private | Function | Workgroup | Input | Output), ..] =
            instruction.operands[..]
            && let Some(id) = instruction.result_id
            && editor.pointee(id).is_some_and(|ty| editor.scalars(ty) > MAX_NUMBERS)
        {
            let name = editor.name(id).map_or_else(String::new, |name| format!(" (`{name}`)"));
            return Err(Cause::Unsupported(format!(
                "a variable of over {MAX_NUMBERS} numbers outside a buffer{name}"
            )));
        }
    }
    Ok(())
}
