//! Makes the changes that linking asks of a module.

use super::plan::{Edits, OutputCopy, Place};
use crate::{
    Cause, Clip,
    spirv::{Editor, Element, FLOAT, Variable},
};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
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
    let element = Element::Number(copy.scalar);
    let ty = editor.vector_type(element, copy.lanes.len() as u32);
    let id = editor.variable(StorageClass::Output, ty, None);
    editor.set_number(id, Decoration::Location, copy.location);
    let read = |editor: &mut Editor, (place, lane): (Place, u32)| {
        let output = editor.load_value(outputs.get(&place)?.id).filter(|it| lane < it.lanes)?;
        let lane = editor.lane(output, lane);
        Some(editor.cast(lane, element))
    };
    editor.at_each_exit(|editor| {
        let zero = editor.constant(element, &[0]);
        let lanes = copy.lanes.iter().map(|source| source.and_then(|source| read(editor, source)));
        let lanes: Vec<_> = lanes.map(|lane| lane.unwrap_or(zero)).collect();
        let value = editor.gather(&lanes);
        editor.store(id, value);
    });
}

fn convert_position(editor: &mut Editor, clip: Clip) {
    let Some(position) = editor.built_in_variable(StorageClass::Output, BuiltIn::Position) else {
        return;
    };
    editor.at_each_exit(|editor| {
        let Some(value) = editor.load_value(position.id) else { return };
        let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|lane| editor.lane(value, lane));
        if clip.y_down {
            y = editor.apply(Op::FNegate, FLOAT, &[y]);
        }
        if clip.z_signed {
            let sum = editor.binary(Op::FAdd, z, w);
            z = editor.binary_with(Op::FMul, sum, 0.5f32.to_bits());
        }
        let value = editor.gather(&[x, y, z, w]);
        editor.store(position.id, value);
    });
}

/// Points are one pixel wide, as in Direct3D and WebGPU, unless the shader says otherwise.
fn add_point_size(editor: &mut Editor) {
    if editor.built_in_variable(StorageClass::Output, BuiltIn::PointSize).is_some() {
        return;
    }
    let float = editor.vector_type(FLOAT, 1);
    let id = editor.variable(StorageClass::Output, float, None);
    editor.decorate(id, Decoration::BuiltIn, [BuiltIn::PointSize.into()]);
    let one = editor.constant(FLOAT, &[1f32.to_bits()]);
    editor.at_each_exit(|editor| editor.store(id, one));
}
