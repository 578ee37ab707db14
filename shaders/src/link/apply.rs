//! Makes the changes that linking asks of a module.

use super::plan::{Edits, OutputCopy, Place};
use crate::{
    Cause, Clip,
    spirv::{Code, Editor, Variable},
};
use d3d11::Scalar;
use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Decoration, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

pub(super) fn edits(words: &[u32], edits: &Edits) -> Result<Vec<u32>, Cause> {
    let mut editor = Editor::parse(words)?;
    let inputs = by_place(&editor, StorageClass::Input);
    for (from, (location, component)) in &edits.moves {
        if let Some(input) = inputs.get(from) {
            editor.set_number(input.id, Decoration::Location, *location);
            editor.set_number(input.id, Decoration::Component, *component);
        }
    }
    let outputs = by_place(&editor, StorageClass::Output);
    edits.copies.iter().for_each(|copy| add_copy(&mut editor, &outputs, copy));
    if edits.clip != Clip::default() {
        convert_position(&mut editor, edits.clip);
    }
    if edits.point_size {
        add_point_size(&mut editor);
    }
    Ok(editor.finish())
}

fn by_place(editor: &Editor, class: StorageClass) -> FxHashMap<Place, Variable> {
    let place = |variable: Variable| {
        let location = editor.number(variable.id, Decoration::Location)?;
        Some(((location, editor.number(variable.id, Decoration::Component).unwrap_or(0)), variable))
    };
    let is_linked = |own: &Variable| {
        own.class == class
            && !editor.has(own.id, Decoration::Patch)
            && editor.number(own.id, Decoration::Stream).unwrap_or(0) == 0
    };
    editor.variables().into_iter().filter(is_linked).filter_map(place).collect()
}

fn add_copy(editor: &mut Editor, outputs: &FxHashMap<Place, Variable>, copy: &OutputCopy) {
    let ty = editor.vector_type(copy.scalar, copy.lanes.len() as u32);
    let id = editor.add_varying(StorageClass::Output, ty);
    editor.set_number(id, Decoration::Location, copy.location);
    editor.at_each_exit(|editor, code| {
        let mut lanes = Vec::new();
        for source in &copy.lanes {
            let read = source.and_then(|(place, lane)| {
                read_lane(editor, code, *outputs.get(&place)?, lane, copy.scalar)
            });
            lanes.push(read.unwrap_or_else(|| editor.constant(copy.scalar, 0)));
        }
        let value = match lanes[..] {
            [only] => only,
            _ => code.op(editor, Op::CompositeConstruct, ty, &lanes),
        };
        code.store(id, value);
    });
}

/// The bits of one lane of an output, as another type.
fn read_lane(
    editor: &mut Editor,
    code: &mut Code,
    output: Variable,
    lane: u32,
    wanted: Scalar,
) -> Option<Word> {
    let (scalar, width) = editor.lanes(output.ty).filter(|&(_, width)| lane < width)?;
    let [own_type, wanted_type] = [scalar, wanted].map(|scalar| editor.vector_type(scalar, 1));
    let mut value = code.op(editor, Op::Load, output.ty, &[output.id]);
    if width > 1 {
        value = code.extract(editor, own_type, value, lane);
    }
    Some(if scalar == wanted { value } else { code.op(editor, Op::Bitcast, wanted_type, &[value]) })
}

fn convert_position(editor: &mut Editor, clip: Clip) {
    let Some(position) = editor.built_in_variable(StorageClass::Output, BuiltIn::Position) else {
        return;
    };
    let float = editor.vector_type(Scalar::Float, 1);
    let half = editor.constant(Scalar::Float, 0.5f32.to_bits());
    editor.at_each_exit(|editor, code| {
        let value = code.op(editor, Op::Load, position.ty, &[position.id]);
        let [x, mut y, mut z, w] =
            [0, 1, 2, 3].map(|lane| code.extract(editor, float, value, lane));
        if clip.y_down {
            y = code.op(editor, Op::FNegate, float, &[y]);
        }
        if clip.z_signed {
            let sum = code.op(editor, Op::FAdd, float, &[z, w]);
            z = code.op(editor, Op::FMul, float, &[sum, half]);
        }
        let value = code.op(editor, Op::CompositeConstruct, position.ty, &[x, y, z, w]);
        code.store(position.id, value);
    });
}

/// Points are one pixel wide, as in Direct3D and WebGPU, unless the shader says otherwise.
fn add_point_size(editor: &mut Editor) {
    if editor.built_in_variable(StorageClass::Output, BuiltIn::PointSize).is_some() {
        return;
    }
    let float = editor.vector_type(Scalar::Float, 1);
    let id = editor.add_varying(StorageClass::Output, float);
    editor.decorate(id, Decoration::BuiltIn, &[Operand::BuiltIn(BuiltIn::PointSize)]);
    let one = editor.constant(Scalar::Float, 1f32.to_bits());
    editor.at_each_exit(|_, code| code.store(id, one));
}
