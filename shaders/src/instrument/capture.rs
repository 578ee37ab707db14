//! Makes a vertex shader store its outputs in a buffer.

use super::{
    CAPTURED,
    controls::{Control, Panel},
};
use crate::spirv::{Editor, Element, Target, UINT, Value};
use d3d11::Scalar;
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

/// One component that a vertex shader puts out. Each vertex's record holds a word for each, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapturedWord {
    /// The vector that it belongs to.
    pub place: Place,
    /// Its component of that vector.
    pub component: u32,
    /// Its type.
    pub scalar: Scalar,
}

/// Up to four components of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// The clip-space position.
    Position,
    /// The first or the second four clip distances.
    Clip(u32),
    /// The first or the second four cull distances.
    Cull(u32),
    /// The render-target array index.
    Layer,
    /// The viewport index.
    Viewport,
    /// The depth that a pixel shader writes.
    Depth,
    /// A location.
    Location(u32),
}

pub fn capture(editor: &mut Editor, panel: Panel) -> Vec<CapturedWord> {
    let buffer = editor.storage_words(CAPTURED);
    let mut layout = Vec::new();
    editor.at_each_exit(|editor| {
        let outputs = load_outputs(editor);
        let record = record_index(editor, panel);
        let base = editor.binary_with(Op::IMul, record, outputs.len() as u32);
        for (offset, output) in (0..).zip(&outputs) {
            editor.store_lanes(buffer, base, offset, output.value);
        }
        layout = outputs.into_iter().map(|output| output.word).collect();
    });
    layout
}

fn record_index(editor: &mut Editor, panel: Panel) -> Value {
    let mut counted = |built_in, first| {
        let (index, first) = (editor.built_in(built_in, UINT, 1), panel.read(editor, first));
        editor.binary(Op::ISub, index, first)
    };
    let vertex = counted(BuiltIn::VertexIndex, Control::FirstVertex);
    let instance = counted(BuiltIn::InstanceIndex, Control::FirstInstance);
    let vertices = panel.read(editor, Control::Vertices);
    let earlier = editor.binary(Op::IMul, instance, vertices);
    editor.binary(Op::IAdd, earlier, vertex)
}

/// A component that has been loaded.
struct Output {
    word: CapturedWord,
    value: Value,
}

fn load_outputs(editor: &mut Editor) -> Vec<Output> {
    let mut outputs = Vec::new();
    for variable in editor.variables_in(StorageClass::Output) {
        let ty = editor.pointee(variable).unwrap_or_default();
        let loaded = editor.load(variable);
        if editor.global(ty).is_some_and(|it| it.class.opcode == Op::TypeStruct) {
            for (member, member_type) in (0..).zip(editor.parts(ty).unwrap_or_default()) {
                let part = editor.extract(loaded, member_type, member);
                split(editor, part, Target::Member(ty, member), &mut outputs);
            }
        } else {
            split(editor, loaded, Target::Id(variable), &mut outputs);
        }
    }
    outputs
}

/// Splits an output into components, placed by the decorations of `decorated`.
fn split(editor: &mut Editor, output: Word, decorated: Target, into: &mut Vec<Output>) {
    let location = editor.number(decorated, Decoration::Location);
    let first = editor.number(decorated, Decoration::Component).unwrap_or(0);
    let built_in = editor.built_in_of(decorated);
    for (index, leaf) in (0..).zip(editor.leaves(output)) {
        let (place, first) = match (built_in, location) {
            (Some(BuiltIn::Position), _) => (Place::Position, 0),
            (Some(BuiltIn::ClipDistance), _) => (Place::Clip(index / 4), index % 4),
            (Some(BuiltIn::CullDistance), _) => (Place::Cull(index / 4), index % 4),
            (Some(BuiltIn::FragDepth), _) => (Place::Depth, 0),
            (Some(BuiltIn::Layer), _) => (Place::Layer, 0),
            (Some(BuiltIn::ViewportIndex), _) => (Place::Viewport, 0),
            (None, Some(location)) => (Place::Location(location + index), first),
            // Direct3D has no point size.
            _ => continue,
        };
        let Element::Number(scalar) = leaf.element else { continue };
        for lane in 0..leaf.lanes {
            into.push(Output {
                word: CapturedWord { place, component: first + lane, scalar },
                value: editor.lane(leaf, lane),
            });
        }
    }
}
