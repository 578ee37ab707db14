//! Quotes the code at a site.

use super::{Code, trace::Site};
use shaders::{Language, Shader};
use std::path::Path;

/// The most letters quoted of a line.
const WIDTH: usize = 120;

pub fn code(shader: &Shader, site: &Site) -> Code {
    let plain = Code {
        shader: shader.name().into(),
        instruction: None,
        source: None,
        text: site.operation(),
    };
    match (site, shader.dxbc()) {
        (Site::Input(_), _) => Code { text: format!("input {}", plain.text), ..plain },
        (&Site::Instruction(number, _), Some(dxbc)) => Code {
            instruction: Some(number),
            source: assembly_line(shader, number).map(|line| (file_name(shader.name()), line)),
            text: dxbc.program.instructions[number].to_string(),
            ..plain
        },
        (Site::Operation(_, Some((file, line))), _) => Code {
            source: Some((file_name(file), *line)),
            text: source_line(shader, file, *line).unwrap_or(plain.text),
            ..plain
        },
        _ => plain,
    }
}

fn assembly_line(shader: &Shader, instruction: usize) -> Option<u32> {
    let text =
        (shader.language() == Language::Assembly).then(|| shader.text_of(shader.name()))??;
    Some(*translator::assemble_with_warnings(&text).ok()?.lines.get(instruction)? as u32)
}

fn source_line(shader: &Shader, file: &str, line: u32) -> Option<String> {
    let text = shader.text_of(file)?;
    let line =
        text.lines().nth(line.checked_sub(1)? as usize)?.trim().replace(char::is_control, " ");
    Some(match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    })
}

pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}
