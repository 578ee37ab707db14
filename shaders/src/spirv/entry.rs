//! Cuts a module down to one entry point.

use super::{Editor, operand_ids};
use crate::Cause;
use d3d11::Stage;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Keeps the wanted entry point and what it reaches, and returns its stage and name.
pub(super) fn select(
    editor: &mut Editor,
    name: Option<&str>,
    stage: Option<Stage>,
) -> Result<(Stage, String), Cause> {
    let module = &mut editor.module;
    module.entry_points.retain(|entry| describe(entry).is_some());
    let mut entries: Vec<_> = module.entry_points.iter().filter_map(describe).collect();
    let chosen = choose_entry(&entries, name, stage)?;
    let entry = module.entry_points.swap_remove(chosen);
    let root = entry.operands[1].clone();
    module.execution_modes.retain(|mode| mode.operands[0] == root);

    let bodies: FxHashMap<_, _> = module.functions.iter().map(|own| (own.def_id(), own)).collect();
    let mut reached = FxHashSet::default();
    let mut pending = vec![root.id_ref_any()];
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            let code = bodies[&id].all_inst_iter();
            let calls = code.filter(|instruction| instruction.class.opcode == Op::FunctionCall);
            pending.extend(calls.map(|call| operand_ids(call).next()));
        }
    }
    module.functions.retain(|function| reached.contains(&function.def_id()));
    let listed: FxHashSet<_> = operand_ids(&entry).collect();
    module.entry_points = vec![entry];

    let used = editor.used_ids();
    keep_variables(editor, |id, _| used.contains(&id) || listed.contains(&id));
    Ok(entries.swap_remove(chosen))
}

/// The position of the entry point to use: the only one that fits, or else `main`.
pub(crate) fn choose_entry(
    entries: &[(Stage, String)],
    name: Option<&str>,
    stage: Option<Stage>,
) -> Result<usize, Cause> {
    let fitting = |name: Option<&str>| -> Vec<usize> {
        let fits = |(own_stage, own_name): &(Stage, String)| {
            name.is_none_or(|name| name == own_name)
                && stage.is_none_or(|stage| stage == *own_stage)
        };
        (0..entries.len()).filter(|&index| fits(&entries[index])).collect()
    };
    let found = fitting(name);
    if let ([only], _) | (_, [only]) = (&found[..], &fitting(name.or(Some("main")))[..]) {
        return Ok(*only);
    }
    if let ([(found, _)], Some(wanted), None) = (entries, stage, name) {
        return Err(Cause::WrongStage { wanted, found: *found });
    }
    let stage = stage.map_or(String::new(), |stage| format!("{stage} "));
    let name = name.map_or(String::new(), |name| format!(" `{name}`"));
    let (is_absent, wanted) = (found.is_empty(), format!("{stage}entry point{name}"));
    let found: Vec<_> = entries.iter().map(|(stage, name)| format!("{name} ({stage})")).collect();
    let found = if found.is_empty() { "none".into() } else { found.join(", ") };
    Err(if is_absent {
        Cause::NoEntry { wanted, found }
    } else {
        Cause::SeveralEntries { wanted, found }
    })
}

pub(super) fn describe(entry: &Instruction) -> Option<(Stage, String)> {
    let [Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..] = &entry.operands[..]
    else {
        return None;
    };
    let stage = match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::Hull,
        ExecutionModel::TessellationEvaluation => Stage::Domain,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::GLCompute => Stage::Compute,
        _ => return None,
    };
    Some((stage, name.clone()))
}

/// Drops what the code never mentions, so that nothing has to feed it. Outputs stay, as the next
/// stage may name them, and so do inputs whose mere presence makes a shader run for each sample.
pub(super) fn drop_unused_variables(editor: &mut Editor) {
    let mut kept = editor.used_ids();
    let ids = editor.variables().into_iter().map(|variable| variable.id);
    kept.extend(ids.filter(|&id| editor.has(id, Decoration::Sample)));
    keep_variables(editor, |id, class| class == StorageClass::Output || kept.contains(&id));
}

pub(crate) fn keep_variables(editor: &mut Editor, keep: impl Fn(Word, StorageClass) -> bool) {
    let variables = editor.variables().into_iter();
    let dropped: FxHashSet<_> =
        variables.filter(|own| !keep(own.id, own.class)).map(|own| own.id).collect();
    let is_dropped = |id: Option<Word>| id.is_some_and(|id| dropped.contains(&id));
    let module = &mut editor.module;
    module.types_global_values.retain(|global| !is_dropped(global.result_id));
    module.entry_points[0].operands.retain(|operand| !is_dropped(operand.id_ref_any()));

    let defined: FxHashSet<_> = module.all_inst_iter().filter_map(|own| own.result_id).collect();
    for section in [&mut module.debug_names, &mut module.annotations] {
        section.retain(|note| operand_ids(note).all(|id| defined.contains(&id)));
    }
}

/// The thread-group size.
pub(crate) fn threads(editor: &Editor) -> Option<[u32; 3]> {
    let value = |operand: &Operand| match *operand {
        Operand::LiteralBit32(value) => Some(value),
        _ => editor.literal(operand.id_ref_any()?),
    };
    // A constant that is the built-in overrides the execution mode.
    let constant = editor.module.types_global_values.iter().find(|global| {
        matches!(global.class.opcode, Op::ConstantComposite | Op::SpecConstantComposite)
            && global.result_id.and_then(|id| editor.built_in_of(id))
                == Some(BuiltIn::WorkgroupSize)
    });
    let mode = editor.module.execution_modes.iter().find(|mode| {
        use ExecutionMode::{LocalSize, LocalSizeId};
        matches!(mode.operands[1], Operand::ExecutionMode(LocalSize | LocalSizeId))
    });
    let [x, y, z] = constant.or(mode)?.operands.last_chunk()?;
    Some([value(x)?, value(y)?, value(z)?])
}
