//! Shaders written to a temporary folder.

use d3d11::{Bound, Draw, Module, Pass, Scene};
use dxparity_shaders::{Error, Leftovers, Shader, Source, lower, validate};
use std::{fs, sync::Arc};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Source {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        Source::new(path)
    }
}

#[track_caller]
pub fn ok<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that the error's message holds each of `parts`.
#[track_caller]
pub fn refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let Err(error) = result else { panic!("it was accepted") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "not all of {parts:?} in: {message}");
}

pub fn alone(name: &str, text: &str) -> Result<Shader, Error> {
    Shader::load(&Folder::new().file(name, text))
}

pub fn port(
    original: &Shader,
    name: &str,
    text: &str,
    binds: &[(&str, &str)],
) -> Result<Shader, Error> {
    let folder = Folder::new();
    let binds = binds.iter().map(|&(name, target)| (name.into(), target.into())).collect();
    Shader::load_port(&Source { binds, ..folder.file(name, text) }, original, Leftovers::Refuse)
}

/// Each line of the binding table, in short.
pub fn table(shader: &Shader) -> Vec<String> {
    let rows = shader.binding_table().rows.iter();
    rows.map(|row| format!("{} = {} {}", row.name, row.target, row.reason)).collect()
}

pub fn draw(shaders: impl IntoIterator<Item = Shader>) -> Scene<Arc<Shader>> {
    let bound = |shader: Shader| Bound {
        stage: shader.stage(),
        shader: Arc::new(shader),
        bindings: Default::default(),
    };
    let stages = shaders.into_iter().map(bound).collect();
    Scene {
        resources: Vec::new(),
        passes: vec![Pass::Draw { stages, draw: Box::<Draw>::default() }],
    }
}

/// The modules of one draw, which are valid.
pub fn lowered(shaders: impl IntoIterator<Item = Shader>) -> Vec<Arc<Module>> {
    let scene = ok(lower(&draw(shaders)));
    let modules: Vec<_> =
        scene.passes[0].stages().iter().map(|bound| bound.shader.clone()).collect();
    for module in &modules {
        validate(&module.words).unwrap_or_else(|error| panic!("{error}"));
    }
    modules
}

/// Each source line that a module has code for, as `FILE:LINE` without the folder.
pub fn lines(module: &Module) -> Vec<String> {
    use rspirv::{dr::Operand, spirv::Op};
    let module = rspirv::dr::load_words(&module.words).unwrap();
    let place = |line: &rspirv::dr::Instruction| {
        let [Operand::IdRef(file), Operand::LiteralBit32(line), _] = line.operands[..] else {
            return None;
        };
        let name = module.debug_string_source.iter().find(|own| own.result_id == Some(file))?;
        Some(format!(
            "{}:{line}",
            name.operands[0].unwrap_literal_string().rsplit(['/', '\\']).next()?
        ))
    };
    module.all_inst_iter().filter(|own| own.class.opcode == Op::Line).filter_map(place).collect()
}
