//! GLSL, through `glslangValidator`.

use super::{
    NameHints, Output, definitions,
    detect::glslang_name,
    includes::{Bundle, directive},
};
use crate::{
    Cause, Source,
    host::{GLSLANG, Workshop},
    spirv::{Editor, Element},
};
use d3d11::{Scalar, Stage};
use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Capability, Decoration, Op, StorageClass},
};

/// Vulkan's rules, relaxed so that OpenGL's loose uniforms and unnumbered bindings compile too.
const FLAGS: [&str; 10] = [
    "-V",
    "-R",
    "--target-env",
    "vulkan1.1",
    "--amb",
    "--aml",
    "-g",
    "--quiet",
    "-o",
    "shader.spv",
];

/// OpenGL's `gl_InstanceID` counts from zero, but glslang takes it for Vulkan's `gl_InstanceIndex`, which
/// counts from the first instance. So the compiler sees a variable in its place, which is set afterwards.
const INSTANCE_ID: &str = "gl_InstanceID";
const STAND_IN: &str = "dxparity_InstanceID";

pub(super) fn compile(text: String, source: &Source) -> Result<Output<Vec<u32>>, Cause> {
    let mut bundle = Bundle::gather(text, source)?;
    let stage = stage(&bundle, source).ok_or(Cause::UnknownStage)?;
    let mut definitions = definitions(source)?;
    let mut declaration = String::new();
    if stage == Stage::Vertex {
        // A macro would clash with a source's own `#define gl_InstanceID gl_InstanceIndex`.
        for text in bundle.files.iter_mut().map(|(_, text)| text).chain(&mut definitions) {
            if super::tokens(text).any(|token| token == INSTANCE_ID) {
                *text = with_stand_in(text);
                declaration = format!("highp int {STAND_IN};");
            }
        }
    }
    bundle.files[0].1 = with_preamble(&bundle.files[0].1, &declaration);

    let mut arguments = FLAGS.map(String::from).to_vec();
    arguments.extend(["-S".into(), glslang_name(stage).into()]);
    arguments.extend(definitions.iter().map(|definition| format!("-D{definition}")));
    arguments.extend(bundle.folders.iter().map(|folder| format!("-I{}", folder.display())));
    arguments.push(Bundle::name(0));
    let workshop = Workshop::new(&GLSLANG)?;
    bundle.write(&workshop)?;
    let ran = workshop.run(&arguments)?;
    let messages = bundle.restore(&ran.messages).replace(STAND_IN, INSTANCE_ID);
    if !ran.succeeded {
        return Err(Cause::Compile { compiler: "glslangValidator", messages });
    }

    let mut editor = Editor::parse(&super::words(&workshop.read("shader.spv")?)?)?;
    set_stand_in(&mut editor);
    drop_uniform_locations(&mut editor);
    editor.module.debug_module_processed.clear();
    let debug = &mut editor.module.debug_string_source;
    debug.retain(|instruction| instruction.class.opcode == Op::String);
    for operand in debug.iter_mut().flat_map(|string| &mut string.operands) {
        if let Operand::LiteralString(name) = operand {
            *name = bundle.restore(name);
        }
    }
    let warnings = messages.lines().filter(|line| line.starts_with("WARNING")).map(String::from);
    Ok(Output { code: editor.finish(), included: bundle.included(), warnings: warnings.collect() })
}

fn with_stand_in(text: &str) -> String {
    let parts = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let rename = |part: &str| match super::tokens(part).next() {
        Some(INSTANCE_ID) => part.replace(INSTANCE_ID, STAND_IN),
        _ => part.to_owned(),
    };
    parts.map(rename).collect()
}

fn set_stand_in(editor: &mut Editor) {
    let used = editor.used_ids();
    let mut variables = editor.variables_in(StorageClass::Private).into_iter();
    let Some(variable) =
        variables.find(|id| editor.name(*id) == Some(STAND_IN) && used.contains(id))
    else {
        return;
    };
    editor.require(Capability::DrawParameters);
    let [instance, base] = [BuiltIn::InstanceIndex, BuiltIn::BaseInstance]
        .map(|built_in| editor.built_in(built_in, Element::Number(Scalar::Int), 1));
    let difference = editor.binary(Op::ISub, instance, base);
    editor.store(variable, difference);
    editor.prepend();
}

/// OpenGL lets a sampler or an image have a location, which glslang keeps and Vulkan forbids.
fn drop_uniform_locations(editor: &mut Editor) {
    let uniforms = editor.variables_in(StorageClass::UniformConstant);
    editor.module.annotations.retain(|annotation| match annotation.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(Decoration::Location), _] => {
            !uniforms.contains(&id)
        }
        _ => true,
    });
}

fn stage(bundle: &Bundle, source: &Source) -> Option<Stage> {
    let sign = |token| match token {
        "local_size_x" => Some(Stage::Compute),
        "max_vertices" => Some(Stage::Geometry),
        "gl_Position" => Some(Stage::Vertex),
        "gl_FragCoord" => Some(Stage::Pixel),
        _ => None,
    };
    let by_extension = NameHints::of_extension(&source.path).stage;
    let by_name = || NameHints::of(&source.path).stage;
    by_extension.or(source.stage).or_else(by_name).or_else(|| bundle.tokens().find_map(sign))
}

/// Allows `#include`, as glslc does, adds a declaration, and raises a version that is too old to give
/// SPIR-V. Lines keep their numbers.
fn with_preamble(text: &str, declaration: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let stated =
        lines.iter().enumerate().find_map(|(at, line)| Some((at, directive(line, "version")?)));
    let (next, version) = stated.map_or((0, ""), |(at, version)| (at + 1, version));
    let version = match super::tokens(version).next().and_then(|number| number.parse().ok()) {
        Some(100 | 300) => "310 es",
        Some(310..) => version,
        _ => "450",
    };
    let preamble = format!(
        "#version {version}\n#extension GL_GOOGLE_include_directive : enable\n{declaration}\n#line {}",
        next + 1
    );
    lines.splice(next.saturating_sub(1)..next, [preamble.as_str()]);
    lines.join("\n") + "\n"
}

/// Whether a source has a plain declaration such as `in vec3 normal;`, for `in` or for `out`.
pub(super) fn omits_locations(text: &str, direction: &str) -> bool {
    const QUALIFIERS: [&str; 6] =
        ["flat", "smooth", "noperspective", "centroid", "sample", "invariant"];
    statements(text).iter().any(|statement| {
        let first = super::tokens(statement).find(|it| !QUALIFIERS.contains(it));
        first == Some(direction) && !statement.contains(['(', '{'])
    })
}

/// The words of each declaration of a uniform that states no binding, its name among them.
pub(super) fn unnumbered(text: &str) -> Vec<String> {
    let has = |statement: &str, word| super::tokens(statement).any(|it| it == word);
    let statements = statements(text);
    let plain = statements.iter().filter(|it| has(it, "uniform") && !has(it, "binding"));
    plain.flat_map(|it| super::tokens(it).map(String::from)).collect()
}

fn statements(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    let code = Vec::from_iter(lines.map(|it| it.split("//").next().unwrap_or(it)));
    code.join(" ").split(';').map(String::from).collect()
}
