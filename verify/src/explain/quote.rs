//! Quotes the code at a site.

use super::Code;
use crate::describe::file_name;
use shaders::{Language, Shader};

/// The most letters quoted of a line.
const WIDTH: usize = 120;

/// A place in a shader.
pub enum Site {
    /// An instruction of bytecode, by its number.
    Instruction(usize),
    /// An operation, with its file and line.
    Operation(String, Option<(String, u32)>),
}

pub fn code(shader: &Shader, site: &Site) -> Code {
    let plain = Code {
        shader: shader.name().into(),
        instruction: None,
        source: None,
        text: if let Site::Operation(name, _) = site { name.clone() } else { String::new() },
    };
    match (site, shader.dxbc()) {
        (&Site::Instruction(number), Some(dxbc)) => {
            let place = shader.lines().get(number).and_then(Option::as_ref);
            let line = place.filter(|_| shader.language() == Language::Hlsl);
            Code {
                instruction: Some(number),
                source: place.map(|(file, line)| (file_name(file), *line)),
                text: line
                    .and_then(|(file, line)| source_line(shader, file, *line))
                    .unwrap_or_else(|| dxbc.program.instructions[number].to_string()),
                ..plain
            }
        }
        (Site::Operation(_, Some((file, line))), _) => Code {
            source: Some((file_name(file), *line)),
            text: source_line(shader, file, *line).unwrap_or(plain.text),
            ..plain
        },
        _ => plain,
    }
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
