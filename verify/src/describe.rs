//! Quotes a program through the decompiler, in its shader's own names and the port's language.

use decompiler::{Excerpts, Language, Named};
use ir::{Op, Program, Value};
use shaders::{Names, Shader};
use std::path::Path;

/// One side of a proof.
pub struct ProofSide<'a> {
    /// The shader.
    pub shader: &'a Shader,
    /// The program that the prover was given for it.
    pub program: &'a Program,
    /// What that program's inputs, outputs and places are called.
    pub names: &'a Names<'a>,
}

/// The last part of a path, on one line.
pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}

/// As much of `value` as fits on a line. The nodes of `focus` get more of that room than others.
pub fn expression(program: &Program, names: &Names, value: Value, focus: &[Value]) -> String {
    excerpts(names).expression(program, value, focus)
}

/// What an operation is called.
pub fn operation(op: Op, names: &Names) -> String {
    excerpts(names).operation(op)
}

fn excerpts(names: &Names) -> Excerpts<impl Fn(Named) -> String> {
    let language = match names.language() {
        shaders::Language::Wgsl => Language::Wgsl,
        shaders::Language::Glsl | shaders::Language::Spirv => Language::Glsl,
        _ => Language::Hlsl,
    };
    let name = |part| match part {
        Named::Input(input) => names.input(input),
        Named::Constant(register, vector, lane) => names.constant(register, vector, lane),
        Named::Register(register) => names.register(register),
        Named::Memory(memory) => names.memory(memory),
    };
    Excerpts { language, name }
}
