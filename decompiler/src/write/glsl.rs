//! GLSL for Vulkan.

use super::{Helpers, Qualifiers, binding, distances, slot};
use crate::{
    Language::Glsl,
    Module, Result,
    graph::Buffer,
    interface::{Port, Role},
    layout::DataType,
    resources::View,
    tree::{Expr, Scalar},
};
use d3d11::{Register, RegisterClass, Shape, Stage};
use translator::{ReturnType, SignatureValue as System, UavFlags};

/// Each extension, after a word that shows the need for it.
const EXTENSIONS: [(&[&str], &str); 4] = [
    (
        &["texelFetch", "textureSize", "textureQueryLevels", "textureSamples"],
        "GL_EXT_samplerless_texture_functions",
    ),
    (&["sample_level("], "GL_EXT_spirv_intrinsics"),
    (&["gl_Layer =", "gl_ViewportIndex ="], "GL_ARB_shader_viewport_layer_array"),
    (&["gl_FragStencilRefARB"], "GL_ARB_shader_stencil_export"),
];

pub fn file(module: &Module, helpers: Helpers, statements: &str) -> Result<Vec<String>> {
    let resources = &module.resources;
    let needed =
        EXTENSIONS.iter().filter(|(words, _)| words.iter().any(|it| statements.contains(it)));
    let extensions =
        String::from_iter(needed.map(|(_, name)| format!("#extension {name} : require\n")));
    let mut paragraphs = vec![format!("#version 460\n{extensions}")];
    paragraphs.extend(resources.structs.iter().map(|it| Glsl.structure(it)));
    let mut lines = String::new();
    for (buffer, own, ty) in module.buffers() {
        match (slot(buffer), ty) {
            _ if own.flags.rasterizer_ordered => return Glsl.lacks("rasterizer-ordered views"),
            _ if buffer == Buffer::Table => {
                paragraphs.push(format!(
                    "const {} = {{\n{}\n}};",
                    Glsl.declaration(&own.name, ty),
                    module.table_rows(ty)
                ));
            }
            (None, _) => lines += &format!("shared {};\n", Glsl.declaration(&own.name, ty)),
            (Some((register, _)), DataType::Struct(block)) => {
                let head = format!("{} uniform {}", layout(register, false, "std140"), block.name);
                paragraphs.push(Glsl.braced(&head, Glsl.members(block)));
            }
            (Some((register, is_counter)), _) => {
                let access = if register.class == RegisterClass::Resource {
                    "readonly "
                } else {
                    coherence(own.flags)
                };
                let (layout, name, data) = (
                    layout(register, is_counter, "std430"),
                    &own.name,
                    Glsl.declaration("data", ty),
                );
                lines += &format!(
                    "{layout} {access}buffer {}_block {{ {data}; }} {name};\n",
                    name.trim_end_matches('_')
                );
            }
        }
    }
    for (&register, view) in &resources.views {
        let (format, access, kind) = match register.class {
            RegisterClass::Resource => (String::new(), "", "texture"),
            _ if view.is_read || view.has_atomics => {
                (texel_format(view), coherence(view.flags), "image")
            }
            _ => (String::new(), "writeonly ", "image"),
        };
        lines += &format!(
            "{} uniform {access}{} {};\n",
            layout(register, false, &format),
            opaque_type(kind, view),
            view.name
        );
    }
    for (&register, (name, compares)) in &resources.samplers {
        lines += &format!(
            "{} uniform sampler{} {name};\n",
            layout(register, false, ""),
            if *compares { "Shadow" } else { "" }
        );
    }
    paragraphs.extend([lines, interface(module)]);
    paragraphs.extend(helpers.functions);
    paragraphs.push(format!("void main() {{\n{statements}}}"));
    Ok(paragraphs)
}

fn layout(register: Register, is_companion: bool, more: &str) -> String {
    let (set, binding) = binding(register, is_companion);
    format!(
        "layout(set = {set}, binding = {binding}{}{more})",
        if more.is_empty() { "" } else { ", " }
    )
}

fn coherence(flags: UavFlags) -> &'static str {
    if flags.globally_coherent { "coherent " } else { "" }
}

/// The type of a `texture`, an `image` or a `sampler` for a view.
pub fn opaque_type(kind: &str, view: &View) -> String {
    let shape = match view.shape {
        None => "Buffer",
        Some(Shape::D1) => "1D",
        Some(Shape::D1Array) => "1DArray",
        Some(Shape::D2) => "2D",
        Some(Shape::D2Array) => "2DArray",
        Some(Shape::D2Multisampled) => "2DMS",
        Some(Shape::D2MultisampledArray) => "2DMSArray",
        Some(Shape::D3) => "3D",
        Some(Shape::Cube) => "Cube",
        Some(Shape::CubeArray) => "CubeArray",
    };
    format!("{}{kind}{shape}", ["", "", "i", "u"][view.scalar as usize])
}

/// Bytecode does not know a view's format, so this is one that its declaration allows.
fn texel_format(view: &View) -> String {
    let channels = ["r", "rg", "rgba", "rgba"][view.components - 1];
    match view.return_type {
        ReturnType::Unorm => "rgba8".to_owned(),
        ReturnType::Snorm => "rgba8_snorm".to_owned(),
        _ => format!("{channels}32{}", ["", "f", "i", "ui"][view.scalar as usize]),
    }
}

fn interface(module: &Module) -> String {
    let (interface, stage, [x, y, z]) = (&module.interface, module.stage, module.threads);
    let mut lines = String::new();
    if stage == Stage::Compute {
        lines +=
            &format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;\n");
    }
    if module.has_early_depth_test {
        lines += "layout(early_fragment_tests) in;\n";
    }
    for (ports, direction, interpolated_in) in
        [(&interface.inputs, "in", Stage::Pixel), (&interface.outputs, "out", Stage::Vertex)]
    {
        for port in ports {
            let words = if stage == interpolated_in {
                Qualifiers::of(port).words("flat")
            } else {
                String::new()
            };
            lines += &match port.role {
                Role::Location(at) => format!(
                    "layout(location = {at}) {words}{direction} {} {};\n",
                    Glsl.type_name(port.ty()),
                    port.name
                ),
                Role::System(System::DepthGreaterEqual) => {
                    "layout(depth_greater) out float gl_FragDepth;\n".to_owned()
                }
                Role::System(System::DepthLessEqual) => {
                    "layout(depth_less) out float gl_FragDepth;\n".to_owned()
                }
                _ => continue,
            };
        }
        for (kind, name) in
            [(System::ClipDistance, "gl_ClipDistance"), (System::CullDistance, "gl_CullDistance")]
        {
            if ports
                .iter()
                .any(|it| it.role == Role::System(kind) && (it.is_used || direction == "out"))
            {
                lines += &format!("{direction} float {name}[{}];\n", distances(ports, kind));
            }
        }
    }
    lines
}

/// What reads an input, in the port's type.
pub fn input(port: &Port) -> Result<String> {
    let signed = match port.role {
        Role::Location(_) => return Ok(port.name.clone()),
        Role::ThreadId => return Ok("gl_GlobalInvocationID".to_owned()),
        Role::GroupId => return Ok("gl_WorkGroupID".to_owned()),
        Role::LocalId => return Ok("gl_LocalInvocationID".to_owned()),
        Role::LocalIndex => return Ok("gl_LocalInvocationIndex".to_owned()),
        Role::System(System::Position) => return Ok("gl_FragCoord".to_owned()),
        Role::System(System::IsFrontFace) => return Ok("gl_FrontFacing".to_owned()),
        Role::System(System::ClipDistance) => return Ok("gl_ClipDistance".to_owned()),
        Role::System(System::CullDistance) => return Ok("gl_CullDistance".to_owned()),
        // Direct3D's IDs leave the draw's bases out.
        Role::System(System::VertexId) => "gl_VertexIndex - gl_BaseVertex",
        Role::System(System::InstanceId) => "gl_InstanceIndex - gl_BaseInstance",
        Role::System(System::PrimitiveId) => "gl_PrimitiveID",
        Role::System(System::SampleIndex) => "gl_SampleID",
        Role::System(System::Coverage) => "gl_SampleMaskIn[0]",
        Role::System(System::RenderTargetArrayIndex) => "gl_Layer",
        Role::System(System::ViewportArrayIndex) => "gl_ViewportIndex",
        Role::SampleCount => return Glsl.lacks("query of the targets' sample count"),
        Role::System(_) => return Glsl.lacks(format!("input for {}", port.semantic)),
    };
    Ok(format!("{}({signed})", port.scalar))
}

/// The variable of an output, and a value in its type.
pub fn output(port: &Port, value: Expr) -> Result<(String, Expr)> {
    let (name, scalar) = match port.role {
        Role::System(System::Position) => ("gl_Position", Scalar::Float),
        Role::System(System::ClipDistance) => ("gl_ClipDistance", Scalar::Float),
        Role::System(System::CullDistance) => ("gl_CullDistance", Scalar::Float),
        Role::System(System::Depth | System::DepthGreaterEqual | System::DepthLessEqual) => {
            ("gl_FragDepth", Scalar::Float)
        }
        Role::System(System::Coverage) => ("gl_SampleMask[0]", Scalar::Int),
        Role::System(System::StencilRef) => ("gl_FragStencilRefARB", Scalar::Int),
        Role::System(System::RenderTargetArrayIndex) => ("gl_Layer", Scalar::Int),
        Role::System(System::ViewportArrayIndex) => ("gl_ViewportIndex", Scalar::Int),
        Role::System(_) => return Glsl.lacks(format!("output for {}", port.semantic)),
        _ => (port.name.as_str(), port.scalar),
    };
    Ok((name.to_owned(), value.cast(scalar)))
}
