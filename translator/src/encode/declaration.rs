//! Encodes declarations.

use super::{flag, operand, return_types, statement};
use crate::program::IMMEDIATE_BUFFER_CLASS;
use crate::{
    Declaration, InputPrimitive, Layout, Model, Operand, OperandKind, Selection, Slots, Swizzle,
    SystemValue,
};

pub(crate) fn declaration(words: &mut Vec<u32>, declaration: &Declaration, model: Model) {
    statement(words, declaration.opcode(), |words| {
        body(words, declaration, model);
        controls(declaration) << 11
    });
}

/// The bits of the opcode token from 11 up.
fn controls(declaration: &Declaration) -> u32 {
    use Declaration as D;
    let of_layout = |layout| match layout {
        Layout::Typed { dimension, samples, .. } => dimension as u32 | u32::from(samples) << 5,
        Layout::Raw | Layout::Structured { .. } => 0,
    };
    match *declaration {
        D::GlobalFlags(flags) => flags.0.into(),
        D::ImmediateConstantBuffer(_) => IMMEDIATE_BUFFER_CLASS,
        D::ConstantBuffer { dynamically_indexed, .. }
        | D::Interface { dynamically_indexed, .. } => dynamically_indexed.into(),
        D::Sampler { mode, .. } => mode as u32,
        D::Resource { layout, .. } => of_layout(layout),
        D::Uav { layout, flags, .. } => {
            of_layout(layout)
                | flag(flags.globally_coherent, 5)
                | flag(flags.rasterizer_ordered, 6)
                | flag(flags.counter, 12)
        }
        D::Input(ref input) => input.interpolation.map_or(0, |mode| mode as u32),
        D::InputPrimitive(primitive) => {
            InputPrimitive::all().find(|listed| listed.1 == primitive).map_or(0, |listed| listed.0)
        }
        D::OutputTopology(topology) => topology as u32,
        D::InputControlPoints(count) | D::OutputControlPoints(count) => count,
        D::Domain(domain) => domain as u32,
        D::Partitioning(partitioning) => partitioning as u32,
        D::TessellatorOutput(output) => output as u32,
        _ => 0,
    }
}

fn body(words: &mut Vec<u32>, declaration: &Declaration, model: Model) {
    use Declaration as D;
    let mut binding = |kind, slots: Slots, detail: Option<u32>| {
        if model.has_ranges() {
            operand(words, &swizzled(kind, &[slots.id, slots.first, slots.last]));
            words.extend(detail.into_iter().chain([slots.space]));
        } else {
            operand(words, &bare(kind, slots.id));
            words.extend(detail);
        }
    };
    let detail = |layout| match layout {
        Layout::Typed { return_types: types, .. } => Some(return_types(types)),
        Layout::Raw => None,
        Layout::Structured { stride } => Some(stride),
    };
    match *declaration {
        D::ConstantBuffer { slots, size, .. } if model.has_ranges() => {
            binding(OperandKind::ConstantBuffer, slots, Some(size))
        }
        D::ConstantBuffer { slots, size, .. } => {
            operand(words, &swizzled(OperandKind::ConstantBuffer, &[slots.id, size]))
        }
        D::Sampler { slots, .. } => binding(OperandKind::Sampler, slots, None),
        D::Resource { slots, layout } => binding(OperandKind::Resource, slots, detail(layout)),
        D::Uav { slots, layout, .. } => binding(OperandKind::Uav, slots, detail(layout)),
        D::ImmediateConstantBuffer(ref rows) => words.extend(rows.as_flattened()),
        D::SharedRaw { register, bytes } => {
            operand(words, &bare(OperandKind::Shared, register));
            words.push(bytes);
        }
        D::SharedStructured { register, stride, count } => {
            operand(words, &bare(OperandKind::Shared, register));
            words.extend([stride, count]);
        }
        D::Input(ref varying) | D::Output(ref varying) => {
            operand(words, &varying.operand);
            let value = varying.system_value;
            words.extend((value != SystemValue::Undefined).then_some(value as u32));
        }
        D::IndexRange { operand: ref first, count } => {
            operand(words, first);
            words.push(count);
        }
        D::Stream(stream) => operand(words, &bare(OperandKind::Stream, stream)),
        D::Temps(word)
        | D::MaxOutputVertices(word)
        | D::GeometryInstances(word)
        | D::MaxTessFactor(word)
        | D::ForkInstances(word)
        | D::JoinInstances(word)
        | D::FunctionBody(word) => words.push(word),
        D::IndexableTemp { register, length, components } => {
            words.extend([register, length, components])
        }
        D::ThreadGroup(size) => words.extend(size),
        D::FunctionTable { id, ref bodies } => {
            words.extend([id, bodies.len() as u32]);
            words.extend(bodies);
        }
        D::Interface { id, length, call_sites, ref tables, .. } => {
            words.extend([id, call_sites, length << 16 | tables.len() as u32]);
            words.extend(tables);
        }
        D::GlobalFlags(_)
        | D::InputPrimitive(_)
        | D::OutputTopology(_)
        | D::InputControlPoints(_)
        | D::OutputControlPoints(_)
        | D::Domain(_)
        | D::Partitioning(_)
        | D::TessellatorOutput(_) => {}
    }
}

fn bare(kind: OperandKind, register: u32) -> Operand {
    Operand::register(kind, &[register], Selection::None)
}

fn swizzled(kind: OperandKind, indices: &[u32]) -> Operand {
    Operand::register(kind, indices, Selection::Swizzle(Swizzle::IDENTITY))
}
