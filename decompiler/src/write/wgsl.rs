//! WGSL for wgpu.

use super::{Helpers, INDENT, Qualifiers, binding, distances, slot};
use crate::{
    Language::Wgsl,
    Module, Result,
    graph::Buffer,
    interface::{Port, Role},
    layout::DataType,
    resources::View,
    tree::Scalar,
};
use d3d11::{Register, RegisterClass, Shape, Stage};
use translator::{ReturnType, SignatureValue as System};

pub fn file(module: &Module, helpers: Helpers, statements: &str) -> Result<Vec<String>> {
    let (resources, interface) = (&module.resources, &module.interface);
    let extensions = [
        (distances(&interface.outputs, System::ClipDistance) > 0, "clip_distances"),
        (
            interface
                .inputs
                .iter()
                .any(|it| it.is_used && it.role == Role::System(System::PrimitiveId)),
            "primitive_index",
        ),
    ];
    let mut paragraphs = vec![
        extensions.into_iter().filter(|it| it.0).map(|it| format!("enable {};\n", it.1)).collect(),
    ];
    paragraphs.extend(resources.structs.iter().map(|it| Wgsl.structure(it)));
    let mut lines = String::new();
    for (buffer, own, ty) in module.buffers() {
        let declaration = Wgsl.declaration(&own.name, ty);
        match (slot(buffer), ty) {
            _ if own.flags.rasterizer_ordered => return Wgsl.lacks("rasterizer-ordered views"),
            _ if buffer == Buffer::Table => {
                paragraphs.push(format!(
                    "const {} = {}(\n{}\n);",
                    own.name,
                    Wgsl.data_type_name(ty),
                    module.table_rows(ty)
                ));
            }
            (None, _) => lines += &format!("var<workgroup> {declaration};\n"),
            (Some((register, _)), DataType::Struct(block)) => {
                paragraphs.push(Wgsl.structure(block));
                lines += &format!("{} var<uniform> {declaration};\n", attributes(register, false));
            }
            (Some((register, is_counter)), _) => {
                lines += &format!(
                    "{} var<{}> {declaration};\n",
                    attributes(register, is_counter),
                    storage(register)
                );
            }
        }
    }
    for (&register, view) in &resources.views {
        let compared = view.depth_name.as_ref();
        let (space, ty) = match view.shape {
            None if view.has_atomics => (storage(register), DataType::Atomic(view.scalar)),
            None => (storage(register), DataType::Vector(view.scalar.times(view.components))),
            Some(shape) => {
                let ty = texture_type(register, view, shape, compared.is_some() && !view.is_read)?;
                lines += &format!("{} var {}: {ty};\n", attributes(register, false), view.name);
                if let Some(name) = compared.filter(|_| view.is_read) {
                    lines += &format!(
                        "{} var {name}: {};\n",
                        attributes(register, true),
                        texture_type(register, view, shape, true)?
                    );
                }
                continue;
            }
        };
        lines += &format!(
            "// A typed buffer, which must hold 32-bit components here.\n{} var<{space}> {}: array<{}>;\n",
            attributes(register, false),
            view.name,
            Wgsl.data_type_name(&ty)
        );
    }
    for (&register, (name, compares)) in &resources.samplers {
        lines += &format!(
            "{} var {name}: sampler{};\n",
            attributes(register, false),
            if *compares { "_comparison" } else { "" }
        );
    }
    paragraphs.push(lines);
    paragraphs.extend(helpers.functions);
    paragraphs.extend(entry_point(module, statements)?);
    Ok(paragraphs)
}

fn attributes(register: Register, is_companion: bool) -> String {
    let (group, binding) = binding(register, is_companion);
    format!("@group({group}) @binding({binding})")
}

fn storage(register: Register) -> &'static str {
    if register.class == RegisterClass::Unordered { "storage, read_write" } else { "storage, read" }
}

fn texture_type(register: Register, view: &View, shape: Shape, is_depth: bool) -> Result<String> {
    let kind = match shape {
        Shape::D1Array | Shape::D2MultisampledArray => {
            return Wgsl.lacks("arrays of 1D or multisampled textures");
        }
        Shape::D2Multisampled => "multisampled_2d".to_owned(),
        _ => shape.to_string(),
    };
    if register.class == RegisterClass::Resource {
        return Ok(if is_depth {
            format!("texture_depth_{kind}")
        } else {
            format!("texture_{kind}<{}>", Wgsl.type_name(view.scalar.times(1)))
        });
    }
    let access = match (view.is_read, view.is_written) {
        (true, true) => "read_write",
        (true, false) => "read",
        (false, _) => "write",
    };
    Ok(format!("texture_storage_{kind}<{}, {access}>", texel_format(view)))
}

/// Bytecode does not know a view's format, so this is one that its declaration allows.
fn texel_format(view: &View) -> String {
    let channels = ["r", "rg", "rgba", "rgba"][view.components - 1];
    match (view.return_type, view.scalar) {
        (ReturnType::Unorm, _) => "rgba8unorm".to_owned(),
        (ReturnType::Snorm, _) => "rgba8snorm".to_owned(),
        (_, Scalar::Int) => format!("{channels}32sint"),
        (_, scalar) => format!("{channels}32{scalar}"),
    }
}

/// The attributes of an input or an output.
fn port_attributes(port: &Port, is_interpolated: bool) -> Result<String> {
    let built_in = match port.role {
        Role::Location(location) => {
            let mode = if is_interpolated { Qualifiers::of(port) } else { Qualifiers::default() };
            let kind = if mode.is_on_screen { "linear" } else { "perspective" };
            let interpolation = match mode {
                Qualifiers { is_flat: true, .. } => " @interpolate(flat)".to_owned(),
                Qualifiers { is_centroid: true, .. } => format!(" @interpolate({kind}, centroid)"),
                Qualifiers { is_per_sample: true, .. } => format!(" @interpolate({kind}, sample)"),
                Qualifiers { is_on_screen: true, .. } => format!(" @interpolate({kind})"),
                _ => String::new(),
            };
            return Ok(format!("@location({location}){interpolation}"));
        }
        Role::ThreadId => "global_invocation_id",
        Role::GroupId => "workgroup_id",
        Role::LocalId => "local_invocation_id",
        Role::LocalIndex => "local_invocation_index",
        Role::System(System::Position) => "position",
        Role::System(System::VertexId) => "vertex_index",
        Role::System(System::InstanceId) => "instance_index",
        Role::System(System::PrimitiveId) => "primitive_index",
        Role::System(System::IsFrontFace) => "front_facing",
        Role::System(System::SampleIndex) => "sample_index",
        Role::System(System::Coverage) => "sample_mask",
        Role::System(System::Depth | System::DepthGreaterEqual | System::DepthLessEqual) => {
            "frag_depth"
        }
        Role::SampleCount => return Wgsl.lacks("query of the targets' sample count"),
        Role::System(_) => {
            return Wgsl.lacks(format!("built-in value for {} in this stage", port.semantic));
        }
    };
    Ok(format!("@builtin({built_in})"))
}

fn members<'a>(
    ports: impl Iterator<Item = &'a Port>,
    is_interpolated: bool,
) -> Result<Vec<String>> {
    let member = |port: &Port| {
        Ok(format!(
            "{} {}: {}",
            port_attributes(port, is_interpolated)?,
            port.name,
            Wgsl.type_name(port.ty())
        ))
    };
    ports.map(member).collect()
}

fn entry_point(module: &Module, statements: &str) -> Result<Vec<String>> {
    let (interface, stage) = (&module.interface, module.stage);
    let needed =
        interface.inputs.iter().filter(|it| it.is_used || matches!(it.role, Role::Location(_)));
    let (inputs, mut paragraphs) = (members(needed, stage == Stage::Pixel)?, Vec::new());
    let [x, y, z] = module.threads;
    let attribute = match stage {
        Stage::Compute => &format!("@compute @workgroup_size({x}, {y}, {z})"),
        Stage::Vertex
            if interface.outputs.iter().all(|it| it.role != Role::System(System::Position)) =>
        {
            return Wgsl.lacks("vertex shader without a position");
        }
        Stage::Vertex => "@vertex",
        _ if module.has_early_depth_test => "@fragment @early_depth_test(force)",
        _ => "@fragment",
    };
    let parameters = if stage == Stage::Compute || inputs.is_empty() {
        inputs.join(", ")
    } else {
        paragraphs.push(Wgsl.braced("struct Input", inputs));
        "input: Input".to_owned()
    };
    let rest = match module.lone_output() {
        Some(port) => format!(
            " -> {} {} {{\n{statements}}}",
            port_attributes(port, false)?,
            Wgsl.type_name(port.ty())
        ),
        None if interface.outputs.is_empty() => format!(" {{\n{statements}}}"),
        None => {
            let plain =
                interface.outputs.iter().filter(|it| it.role != Role::System(System::ClipDistance));
            let (mut outputs, clips) = (
                members(plain, stage == Stage::Vertex)?,
                distances(&interface.outputs, System::ClipDistance),
            );
            outputs.extend(
                (clips > 0).then(|| {
                    format!("@builtin(clip_distances) clip_distances: array<f32, {clips}>")
                }),
            );
            paragraphs.push(Wgsl.braced("struct Output", outputs));
            format!(
                " -> Output {{\n{INDENT}var output: Output;\n{statements}{INDENT}return output;\n}}"
            )
        }
    };
    paragraphs.push(format!("{attribute}\nfn main({parameters}){rest}"));
    Ok(paragraphs)
}
