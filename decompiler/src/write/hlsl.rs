//! HLSL for FXC, with the registers and signatures of the original.

use super::{Helpers, INDENT, Qualifiers, qualifiers};
use crate::{
    Language::Hlsl,
    Module,
    graph::Buffer,
    interface::{Port, Role},
    layout::{DataType, Member},
    resources::View,
    tree::Scalar,
};
use d3d11::{Register, RegisterClass, Shape, Stage};
use ir::Memory;
use translator::{Interpolation, ReturnType, UavFlags};

pub fn file(module: &Module, helpers: Helpers, statements: &str) -> Vec<String> {
    let resources = &module.resources;
    let mut paragraphs = vec![format!("// fxc /T {} /E main", module.profile)];
    paragraphs.extend(resources.structs.iter().map(|it| Hlsl.structure(it)));
    let mut lines = String::new();
    for (buffer, own, ty) in module.buffers() {
        match (buffer, ty) {
            (Buffer::Constants(register), DataType::Struct(block)) => {
                let head = format!("cbuffer {} : {}", block.name, slot(register));
                paragraphs.push(match is_packed(&block.members) {
                    true => Hlsl.braced(&head, Hlsl.members(block)),
                    false => Hlsl.braced(&head, block.members.iter().map(constant)),
                });
            }
            (Buffer::Table, _) => {
                paragraphs.push(format!(
                    "static const {} = {{\n{}\n}};",
                    Hlsl.declaration(&own.name, ty),
                    module.table_rows(ty)
                ));
            }
            (Buffer::Memory(Memory::Shared(_)), _) => {
                lines += &format!("groupshared {};\n", Hlsl.declaration(&own.name, ty))
            }
            (Buffer::Memory(Memory::View(register)), _) => {
                let kind = if own.is_raw {
                    "ByteAddressBuffer".to_owned()
                } else {
                    format!("StructuredBuffer<{}>", Hlsl.data_type_name(ty))
                };
                lines += &format!(
                    "{}{kind} {} : {};\n",
                    access(register, own.flags),
                    own.name,
                    slot(register)
                );
            }
            _ => {}
        }
    }
    for (&register, view) in &resources.views {
        lines += &format!(
            "{}{} {} : {};\n",
            access(register, view.flags),
            view_type(register, view),
            view.name,
            slot(register)
        );
    }
    for (&register, (name, compares)) in &resources.samplers {
        lines += &format!(
            "Sampler{}State {name} : {};\n",
            if *compares { "Comparison" } else { "" },
            slot(register)
        );
    }
    paragraphs.push(lines);
    paragraphs.extend(
        resources.views.iter().filter_map(|(&register, view)| size_function(register, view)),
    );
    paragraphs.extend(helpers.functions);
    paragraphs.extend(entry_point(module, statements));
    paragraphs
}

fn slot(register: Register) -> String {
    format!("register({})", register.to_string().trim_start_matches('c').replace(',', ", "))
}

/// Whether FXC gives each member its offset unasked. It starts a new register for all but a vector
/// that fits in the last one.
fn is_packed(members: &[Member]) -> bool {
    let mut end = Some(0);
    members.iter().all(|Member { offset, ty, .. }| {
        let is_vector = matches!(ty, DataType::Vector(_));
        let start = end.map(|end: u32| match is_vector && end % 16 + ty.size() <= 16 {
            true => end,
            false => end.next_multiple_of(16),
        });
        // What follows a part of a register in an array or a struct states its place, to be sure.
        end = Some(offset + ty.size()).filter(|end| is_vector || end % 16 == 0);
        start == Some(*offset)
    })
}

fn constant(member: &Member) -> String {
    let lane = ["", ".y", ".z", ".w"][member.offset as usize % 16 / 4];
    format!(
        "{} : packoffset(c{}{lane})",
        Hlsl.declaration(&member.name, &member.ty),
        member.offset / 16
    )
}

fn access(register: Register, flags: UavFlags) -> String {
    let prefix = match register.class {
        RegisterClass::Unordered if flags.rasterizer_ordered => "RasterizerOrdered",
        RegisterClass::Unordered => "RW",
        _ => "",
    };
    format!("{}{prefix}", if flags.globally_coherent { "globallycoherent " } else { "" })
}

fn view_type(register: Register, view: &View) -> String {
    let kind = match view.shape {
        None => "Buffer",
        Some(Shape::D1) => "Texture1D",
        Some(Shape::D1Array) => "Texture1DArray",
        Some(Shape::D2) => "Texture2D",
        Some(Shape::D2Array) => "Texture2DArray",
        Some(Shape::D2Multisampled) => "Texture2DMS",
        Some(Shape::D2MultisampledArray) => "Texture2DMSArray",
        Some(Shape::D3) => "Texture3D",
        Some(Shape::Cube) => "TextureCube",
        Some(Shape::CubeArray) => "TextureCubeArray",
    };
    let range = match view.return_type {
        ReturnType::Unorm => "unorm ",
        ReturnType::Snorm => "snorm ",
        _ => "",
    };
    let element = view.scalar.times(if register.class == RegisterClass::Unordered {
        view.components
    } else {
        4
    });
    let samples = if view.samples > 0 { format!(", {}", view.samples) } else { String::new() };
    format!("{kind}<{range}{}{samples}>", Hlsl.type_name(element))
}

/// A function that gives a view's sizes and layers, and in w its mips or samples.
fn size_function(register: Register, view: &View) -> Option<String> {
    let has_mips = register.class == RegisterClass::Resource
        && view.shape.is_some()
        && !view.is_multisampled();
    let mut arguments = ["size.x", "size.y", "size.z"][..view.sizes()[1]].to_vec();
    arguments.splice(0..0, has_mips.then_some("mip"));
    arguments.extend((has_mips || view.is_multisampled()).then_some("size.w"));
    Some(format!(
        "uint4 {}({}) {{\n{INDENT}uint4 size = 0;\n{INDENT}{}.GetDimensions({});\n{INDENT}return size;\n}}",
        view.size_function.as_ref()?,
        if has_mips { "uint mip" } else { "" },
        view.name,
        arguments.join(", "),
    ))
}

/// The members of a signature. FXC packs one into an earlier register that is interpolated in the
/// same way, so where the bytecode does not say how, it gets a way that keeps it in its register.
fn members(ports: &[Port], is_packed: bool) -> Vec<String> {
    use Interpolation::*;
    let (mut members, mut open) = (Vec::new(), Vec::<(Qualifiers, u8)>::new());
    for sharers in ports.chunk_by(|a, b| a.register == b.register) {
        let first = &sharers[0];
        let is_free =
            first.interpolation.is_none() && sharers.iter().all(|it| it.scalar == Scalar::Float);
        let stays = |mode: &Qualifiers| {
            !open.iter().any(|(other, room)| other == mode && *room >= first.width)
        };
        let modes = [Linear, LinearCentroid, NoPerspective, Constant, NoPerspectiveCentroid]
            .map(|it| qualifiers(Some(it)));
        let is_flat = sharers
            .iter()
            .any(|it| it.scalar != Scalar::Float && matches!(it.role, Role::Location(_)));
        let stated = Qualifiers {
            is_flat: is_flat || qualifiers(first.interpolation).is_flat,
            ..qualifiers(first.interpolation)
        };
        let mode = modes
            .into_iter()
            .find(stays)
            .filter(|_| is_free && first.element.is_none())
            .unwrap_or(stated);
        if matches!(first.role, Role::Location(_)) {
            open.push((mode, 4_u8.saturating_sub(sharers.iter().map(|it| it.width).sum())));
        }
        for port in sharers
            .iter()
            .filter(|it| it.role != Role::SampleCount && it.element.is_none_or(|it| it[0] == 0))
        {
            let length = port.element.map_or_else(String::new, |[_, length]| format!("[{length}]"));
            let is_qualified = is_packed
                && (matches!(port.role, Role::Location(_)) || port.is_distance() && !is_free);
            let words = if is_qualified { mode.words("nointerpolation") } else { String::new() };
            members.push(format!(
                "{words}{} {}{length} : {}",
                Hlsl.type_name(port.ty()),
                port.name,
                port.semantic
            ));
        }
    }
    members
}

fn entry_point(module: &Module, statements: &str) -> Vec<String> {
    let (interface, stage) = (&module.interface, module.stage);
    let (inputs, mut paragraphs) = (members(&interface.inputs, stage == Stage::Pixel), Vec::new());
    let [x, y, z] = module.threads;
    let (attribute, parameters) = match stage {
        Stage::Compute => (format!("[numthreads({x}, {y}, {z})]\n"), inputs.join(", ")),
        _ => {
            let attribute = if module.has_early_depth_test { "[earlydepthstencil]\n" } else { "" };
            let parameters = if inputs.is_empty() { "" } else { "Input input" };
            paragraphs.extend((!inputs.is_empty()).then(|| Hlsl.braced("struct Input", inputs)));
            (attribute.to_owned(), parameters.to_owned())
        }
    };
    let function = match module.lone_output() {
        Some(port) => format!(
            "{} main({parameters}) : {} {{\n{statements}}}",
            Hlsl.type_name(port.ty()),
            port.semantic
        ),
        None if interface.outputs.is_empty() => {
            format!("void main({parameters}) {{\n{statements}}}")
        }
        None => {
            paragraphs.push(
                Hlsl.braced("struct Output", members(&interface.outputs, stage == Stage::Vertex)),
            );
            format!(
                "Output main({parameters}) {{\n{INDENT}Output output;\n{statements}{INDENT}return output;\n}}"
            )
        }
    };
    paragraphs.push(attribute + &function);
    paragraphs
}
