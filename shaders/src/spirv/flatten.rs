//! Splits blocks, structures, matrices and arrays among the inputs and outputs into plain variables.
//!
//! The old variable becomes private, and is copied from the new ones on entry, or to them on exit.

use super::{Editor, Target, Type, Variable, ids, operand_ids};
use crate::Cause;
use d3d11::Stage;
use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op, StorageClass, Word},
};
use rustc_hash::FxHashSet;

/// Above any stage's 32 locations of four lanes, with its built-ins.
const MAX_PARTS: usize = 256;

/// A part of a variable, down to a scalar, a vector or a built-in.
#[derive(Clone)]
struct Part {
    name: String,
    ty: Word,
    /// The indices that lead to it.
    path: Vec<u32>,
    /// Those that it states or inherits, apart from its location.
    decorations: Vec<(Decoration, Vec<Operand>)>,
}

pub(super) fn varyings(editor: &mut Editor, stage: Stage) -> Result<(), Cause> {
    let mut blocks = FxHashSet::default();
    for variable in editor.variables() {
        if !matches!(variable.class, StorageClass::Input | StorageClass::Output)
            || editor.built_in_of(variable.id).is_some()
        {
            continue;
        }
        let (ty, vertices) = per_vertex(editor, stage, variable);
        if matches!(editor.ty(ty), Type::Number { .. } | Type::Vector { .. }) {
            continue;
        }
        // A hull shader's invocations read each other's outputs, which private copies would hide.
        if stage == Stage::Hull && variable.class == StorageClass::Output {
            if editor.built_in_of(Target::Member(ty, 0)).is_some() {
                continue;
            }
            let what = "a hull shader's output that is a block, a matrix or an array";
            return Err(Cause::Unsupported(what.into()));
        }
        split(editor, variable, ty, vertices)?;
        blocks.insert(ty);
    }
    for still_used in editor.variables().iter().filter(|own| own.class == StorageClass::Output) {
        blocks.remove(&editor.element(still_used.ty));
    }
    editor.module.annotations.retain(|note| {
        let is_layout = |operand: &Operand| *operand == Operand::Decoration(Decoration::Offset);
        operand_ids(note).all(|id| !blocks.contains(&id)) || note.operands.iter().any(is_layout)
    });
    Ok(())
}

/// What a variable holds for one vertex, and how many vertices it holds if it holds several.
pub(super) fn per_vertex(editor: &Editor, stage: Stage, variable: Variable) -> (Word, Option<u32>) {
    let arrayed = match variable.class {
        StorageClass::Input => matches!(stage, Stage::Hull | Stage::Domain | Stage::Geometry),
        _ => stage == Stage::Hull,
    };
    match editor.ty(variable.ty) {
        Type::Array { element, count }
            if arrayed && !editor.has(variable.id, Decoration::Patch) =>
        {
            (element, count)
        }
        _ => (variable.ty, None),
    }
}

/// Turns an input or an output into a private variable.
pub(crate) fn make_private(editor: &mut Editor, variable: Variable) {
    editor.set_class(variable, StorageClass::Private);
    let id = Operand::IdRef(variable.id);
    editor.module.annotations.retain(|note| note.operands[0] != id);
    if editor.version() < (1, 4) {
        editor.module.entry_points[0].operands.retain(|operand| *operand != id);
    }
}

fn split(
    editor: &mut Editor,
    whole: Variable,
    ty: Word,
    vertices: Option<u32>,
) -> Result<(), Cause> {
    let name = editor.name(whole.id).unwrap_or_default().to_owned();
    let root = Part { name, ty, path: Vec::new(), decorations: Vec::new() };
    let mut parts = Vec::new();
    collect(editor, root, Some(whole.id.into()), &mut None, &mut parts)?;
    // `gl_PerVertex` declares built-ins that would need capabilities, and be left undefined.
    parts.retain(|(part, location)| {
        let depth = usize::from(vertices.is_some());
        location.is_some() || reaches(editor, whole.id, depth, part.path[0])
    });
    make_private(editor, whole);

    let mut copies = Vec::new();
    for (part, location) in parts {
        let ty = vertices.map_or(part.ty, |count| editor.array_type(part.ty, count));
        let id = editor.variable(whole.class, ty, None);
        editor.set_name(id, part.name.trim_start_matches('.').to_owned());
        for (decoration, operands) in &part.decorations {
            editor.decorate(id, *decoration, operands.clone());
        }
        if let Some(location) = location {
            editor.set_number(id, Decoration::Location, location);
        }
        copies.push((id, part));
    }
    let vertices: Vec<_> =
        vertices.map_or(vec![vec![]], |all| (0..all).map(|at| vec![at]).collect());
    let copy = |editor: &mut Editor| {
        for ((id, part), vertex) in
            copies.iter().flat_map(|copy| vertices.iter().map(move |at| (copy, at)))
        {
            let path = [&vertex[..], &part.path].concat();
            let inner = point(editor, StorageClass::Private, part.ty, whole.id, &path);
            let outer = point(editor, whole.class, part.ty, *id, vertex);
            let (from, to) =
                if whole.class == StorageClass::Input { (outer, inner) } else { (inner, outer) };
            let value = editor.load(from);
            editor.effect(Op::Store, ids(&[to, value]));
        }
    };
    if whole.class == StorageClass::Input {
        copy(editor);
        editor.prepend();
    } else {
        editor.at_each_exit(copy);
    }
    Ok(())
}

/// Lists the leaves under `part`, each with its location. `next` is the next free location.
fn collect(
    editor: &Editor,
    mut part: Part,
    target: Option<Target>,
    next: &mut Option<u32>,
    leaves: &mut Vec<(Part, Option<u32>)>,
) -> Result<(), Cause> {
    if leaves.len() + part.path.len() > MAX_PARTS {
        return Err(Cause::Unsupported(format!("an input or output of over {MAX_PARTS} parts")));
    }
    for (decoration, operands) in target.into_iter().flat_map(|target| editor.decorations(target)) {
        match (decoration, operands) {
            (Decoration::Location, &[Operand::LiteralBit32(location)]) => *next = Some(location),
            (Decoration::Offset | Decoration::MatrixStride, _) => {}
            (Decoration::RowMajor | Decoration::ColMajor, _) => {}
            _ if part.decorations.iter().any(|&(stated, _)| stated == decoration) => {}
            _ => part.decorations.push((decoration, operands.to_vec())),
        }
    }
    if target.is_some_and(|target| editor.built_in_of(target).is_some()) {
        leaves.push((part, None));
        return Ok(());
    }
    let child = |index: u32, ty, suffix: String| Part {
        name: part.name.clone() + &suffix,
        ty,
        path: [&part.path[..], &[index]].concat(),
        decorations: part.decorations.clone(),
    };
    match editor.ty(part.ty) {
        Type::Struct(members) => (0..).zip(members).try_for_each(|(index, ty)| {
            let member = Target::Member(part.ty, index);
            let name = editor.name(member).map_or_else(|| index.to_string(), str::to_owned);
            collect(editor, child(index, ty, format!(".{name}")), Some(member), next, leaves)
        }),
        Type::Array { element: ty, count: Some(count) } | Type::Matrix { column: ty, count } => {
            (0..count).try_for_each(|index| {
                collect(editor, child(index, ty, format!("[{index}]")), None, next, leaves)
            })
        }
        _ => {
            leaves.push((part, *next));
            *next = next.map(|location| location.saturating_add(1));
            Ok(())
        }
    }
}

/// Whether the code may touch `member`, which `depth` indices precede, of a variable.
fn reaches(editor: &Editor, variable: Word, depth: usize, member: u32) -> bool {
    editor.instructions().filter(|own| operand_ids(own).any(|id| id == variable)).any(
        |instruction| {
            let is_chain =
                matches!(instruction.class.opcode, Op::AccessChain | Op::InBoundsAccessChain);
            let index = operand_ids(instruction).nth(1 + depth).filter(|_| is_chain);
            index.and_then(|index| editor.literal(index)).is_none_or(|index| index == member)
        },
    )
}

/// A pointer to the part of `base` that `path` leads to.
fn point(editor: &mut Editor, class: StorageClass, ty: Word, base: Word, path: &[u32]) -> Word {
    if path.is_empty() {
        return base;
    }
    let mut operands = vec![base];
    operands.extend(path.iter().map(|&index| editor.uint(index).id));
    let pointer = editor.pointer_type(class, ty);
    editor.emit(Op::AccessChain, pointer, ids(&operands))
}
