//! GLSL, through `glslangValidator`.

use super::{
    NameHints, Output, definitions,
    detect::glslang_name,
    includes::{Bundle, directive},
};
use crate::{
    Cause, Source,
    host::{GLSLANG, Workshop},
    spirv::Editor,
};
use d3d11::Stage;
use rspirv::{dr::Operand, spirv::Op};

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

pub(super) fn compile(text: String, source: &Source) -> Result<Output<Vec<u32>>, Cause> {
    let mut bundle = Bundle::gather(text, source)?;
    let stage = stage(&bundle, source).ok_or(Cause::UnknownStage)?;
    bundle.files[0].1 = with_preamble(&bundle.files[0].1);

    let mut arguments = FLAGS.map(String::from).to_vec();
    arguments.extend(["-S".into(), glslang_name(stage).into()]);
    arguments.extend(definitions(source)?.iter().map(|definition| format!("-D{definition}")));
    arguments.extend(bundle.folders.iter().map(|folder| format!("-I{}", folder.display())));
    arguments.push(Bundle::name(0));
    let workshop = Workshop::new(&GLSLANG)?;
    bundle.write(&workshop)?;
    let ran = workshop.run(&arguments)?;
    let messages = bundle.restore(&ran.messages);
    if !ran.succeeded {
        return Err(Cause::Compile { compiler: "glslangValidator", messages });
    }

    let mut editor = Editor::parse(&super::words(&workshop.read("shader.spv")?)?)?;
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

/// Allows `#include`, as glslc does, and raises a version that is too old to give SPIR-V. Lines keep
/// their numbers.
fn with_preamble(text: &str) -> String {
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
        "#version {version}\n#extension GL_GOOGLE_include_directive : enable\n#line {}",
        next + 1
    );
    lines.splice(next.saturating_sub(1)..next, [preamble.as_str()]);
    lines.join("\n") + "\n"
}
