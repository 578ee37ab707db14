//! Finds the inputs that are loaded, and then never looked at.
//!
//! naga loads every member of an entry point's structure, and ports share one structure, such as
//! Bevy's `VertexOutput`, among shaders that each read a few members.

use super::{Editor, Type, Variable, make_private, operand_ids};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The inputs with a location whose values go nowhere, apart from those that ask for sample rate.
pub(super) fn inputs(editor: &Editor) -> Vec<Variable> {
    let mut users = FxHashMap::<Word, Vec<&Instruction>>::default();
    for instruction in editor.instructions() {
        operand_ids(instruction).for_each(|id| users.entry(id).or_default().push(instruction));
    }
    let mut variables = editor.variables();
    variables.retain(|own| {
        own.class == StorageClass::Input
            && editor.has(own.id, Decoration::Location)
            && !editor.has(own.id, Decoration::Sample)
            && !is_looked_at(editor, &users, own.id)
    });
    variables
}

/// Makes an input a private zero, so that nothing has to feed it.
pub(super) fn detach(editor: &mut Editor, input: Variable) {
    let zero = editor.intern(Op::ConstantNull, Some(input.ty), Vec::new());
    make_private(editor, input);
    let mut globals = editor.module.types_global_values.iter_mut();
    if let Some(global) = globals.find(|it| it.result_id == Some(input.id)) {
        global.operands.push(Operand::IdRef(zero));
    }
}

/// Follows a variable's value into one structure, through calls, and out of it again.
fn is_looked_at(
    editor: &Editor,
    users: &FxHashMap<Word, Vec<&Instruction>>,
    variable: Word,
) -> bool {
    // Each is an id that is the value, or a structure with the value as that member.
    let (mut pending, mut seen) = (vec![(variable, None)], FxHashSet::default());
    while let Some(holder @ (id, member)) = pending.pop() {
        if !seen.insert(holder) {
            continue;
        }
        for user in users.get(&id).into_iter().flatten() {
            let result = user.result_id.unwrap_or_default();
            let places = (0..).zip(operand_ids(user)).filter(|&(_, own)| own == id).map(|it| it.0);
            let is_structure =
                user.result_type.is_some_and(|ty| matches!(editor.ty(ty), Type::Struct(_)));
            match (user.class.opcode, member) {
                (Op::Load, None) => pending.push((result, None)),
                (Op::CompositeConstruct, None) if is_structure => {
                    pending.extend(places.map(|at: u32| (result, Some(at))));
                }
                (Op::CompositeExtract, Some(member)) => {
                    pending.extend((user.operands[1] == member.into()).then_some((result, None)));
                }
                (Op::FunctionCall, _) => {
                    let mut functions = editor.module.functions.iter();
                    let callee = functions.find(|it| it.def_id() == operand_ids(user).next());
                    let parameter = |at: u32| callee?.parameters.get(at as usize - 1)?.result_id;
                    pending.extend(places.filter_map(parameter).map(|id| (id, member)));
                }
                _ => return true,
            }
        }
    }
    false
}
