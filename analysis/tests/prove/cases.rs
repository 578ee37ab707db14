//! Each file under `proved` and `open` is one pair.
//!
//! A line that starts with `-` is the original's, which is assembly. In an `.asm` file, a line that
//! starts with `+` is the port's and the others belong to both; in any other file the rest is the
//! port. Assembly that names no stage gets [`PIXEL`] before it. A line that ends in `// open` must be
//! an open place. The line `// exactly` allows no further place, and `// strict` asks for a strict proof.

use crate::attempt;
use ir::Span;
use shaders::{Shader, Source};
use std::{fs, path::Path};
use walkdir::WalkDir;

const PIXEL: &str = "ps_5_0
dcl_constantbuffer cb0[8], dynamicIndexed
dcl_input_ps linear v0.xyzw
dcl_input_ps linear v1.xyzw
dcl_output o0.xyzw
dcl_temps 4
";
const MARK: &str = "// open";

/// The lines of one side, which keep their numbers.
fn side(text: &str, own: char, has_shared: bool) -> String {
    let lines = text.lines().map(|line| match line.strip_prefix(['-', '+']) {
        Some(rest) if line.starts_with(own) => rest,
        None if has_shared => line,
        _ => "",
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn assembly(code: &str) -> String {
    format!("{}{code}ret\n", if code.contains("_5_0") { "" } else { PIXEL })
}

/// The spans of the marked lines.
fn marks(port: &Shader, text: &str) -> Vec<Span> {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.starts_with("//");
    match port.dxbc() {
        Some(dxbc) => {
            let numbers = (0..dxbc.program.instructions.len() as u32).rev();
            let code = text.lines().rev().filter(is_code).zip(numbers);
            code.filter(|it| it.0.ends_with(MARK)).map(|it| Span::Instruction(it.1)).collect()
        }
        None => {
            let marked = text.lines().zip(1..).filter(|it| it.0.ends_with(MARK));
            marked.map(|(_, line)| Span::Line { file: 0, line }).collect()
        }
    }
}

/// What is wrong with the proof of a pair.
fn problem(path: &Path, is_equal: bool) -> Option<String> {
    let (text, folder) = (fs::read_to_string(path).unwrap(), tempfile::tempdir().unwrap());
    let is_assembly = path.extension().is_some_and(|it| it == "asm");
    let port = side(&text, '+', true);
    let texts = [
        assembly(&side(&text, '-', is_assembly)),
        if is_assembly { assembly(&port) } else { port },
    ];
    let paths =
        ["original.asm".as_ref(), path.file_name().unwrap()].map(|it| folder.path().join(it));
    paths.iter().zip(&texts).for_each(|(path, text)| fs::write(path, text).unwrap());
    let [original, port] = paths.map(Source::new);
    let (original, port) = match Shader::load_pair(&original, &port) {
        Ok(sides) => sides,
        Err(error) => return Some(error.to_string()),
    };
    let strict = text.lines().any(|it| it == "// strict");
    let proof = match attempt([&original, &port], |it| it.strict = strict) {
        Ok(proof) => proof,
        Err(error) => return Some(error.to_string()),
    };
    let (found, marks) =
        (Vec::from_iter(proof.open.iter().map(|it| it.spans[1])), marks(&port, &texts[1]));
    let is_narrow = found.len() == marks.len() || !text.lines().any(|it| it == "// exactly");
    let is_right =
        is_narrow && found.is_empty() == is_equal && marks.iter().all(|it| found.contains(it));
    (!is_right).then(|| format!("open at {found:?}, and marked at {marks:?}"))
}

fn check(folder: &str, is_equal: bool) {
    let entries = WalkDir::new(Path::new("tests/prove").join(folder)).sort_by_file_name();
    let paths = Vec::from_iter(
        entries.into_iter().map(|it| it.unwrap().into_path()).filter(|it| it.is_file()),
    );
    let problems =
        paths.iter().filter_map(|it| Some(format!("{}: {}", it.display(), problem(it, is_equal)?)));
    let problems = Vec::from_iter(problems);
    assert!(!paths.is_empty() && problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn right_ports_are_proved() {
    check("proved", true);
}

#[test]
fn wrong_ports_are_open_where_they_are_marked() {
    check("open", false);
}
