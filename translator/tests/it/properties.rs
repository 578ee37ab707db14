//! What must hold of any input at all. The seeded tests and the fuzz targets share it.

use dxparity_translator::{Dxbc, LiftOptions, Signatures, assemble, find_containers, lift};
use std::io::Write;
use std::process::{Command, Stdio};

/// Reads any file as the commands do, and returns the shaders in it.
pub fn read_file(file: &[u8]) -> Vec<Dxbc> {
    let read = |container: &[u8]| {
        let shader = Dxbc::parse_ignoring_checksum(container).ok()?;
        assert_eq!(Dxbc::parse(container).is_ok(), shader.checksum_matches());
        let rewritten = Dxbc::parse(&shader.to_bytes()).expect("what was written can be read");
        assert_eq!(rewritten.program, shader.program);
        assert_eq!(rewritten.reflection().ok(), shader.reflection().ok());
        assert!(shader.to_string().contains(&shader.program.profile()));
        Some(shader)
    };
    find_containers(file).iter().filter_map(|container| read(container)).collect()
}

/// Decodes any tokens, and returns the shader if its blocks nest. Its listing gives it back.
pub fn decode(tokens: &[u8]) -> Option<Dxbc> {
    let size = tokens.len() as u32;
    let header = [1, 44 + size, 1, 36, u32::from_le_bytes(*b"SHEX"), size].map(u32::to_le_bytes);
    let container = [b"DXBC", &[0; 16][..], header.as_flattened(), tokens].concat();
    let program = Dxbc::parse_ignoring_checksum(&container).ok()?.program;
    let encoded = Dxbc::new(program.clone(), Signatures::default()).to_bytes();
    assert_eq!(Dxbc::parse(&encoded).expect("what was encoded can be decoded").program, program);
    assert!(program.constants().all(|(number, _)| number < program.instructions.len()));
    assemble_text(&program.to_string())
}

/// Assembles any text. What comes of it can be read, and its listing gives the same code again.
pub fn assemble_text(text: &str) -> Option<Dxbc> {
    let shader = Dxbc::parse(&assemble(text).ok()?).expect("what was assembled can be read");
    let listing = shader.program.to_string();
    let again = assemble(&listing).unwrap_or_else(|error| panic!("{error}, of:\n{listing}"));
    assert_eq!(Dxbc::parse(&again).unwrap().program, shader.program, "{listing}");
    Some(shader)
}

/// The module of a shader, unless the lifter refuses it.
pub fn lifted(shader: &Dxbc) -> Option<Vec<u32>> {
    lift(shader, &LiftOptions::default()).ok().map(|module| module.words)
}

/// Whatever the lifter accepts is valid. Returns whether it was accepted.
pub fn lifts_validly(shader: &Dxbc) -> bool {
    lifted(shader).inspect(|words| assert_valid(words, shader)).is_some()
}

/// Asserts that spirv-val accepts what was lifted from `shader`.
pub fn assert_valid(words: &[u32], shader: &Dxbc) {
    let mut validator = Command::new("spirv-val");
    validator.args(["--target-env", "vulkan1.3", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = validator.spawn().expect("spirv-val is installed");
    let bytes: Vec<u8> = words.iter().copied().flat_map(u32::to_le_bytes).collect();
    validator.stdin.take().unwrap().write_all(&bytes).unwrap();
    let output = validator.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{shader}", String::from_utf8_lossy(&output.stderr));
}
