//! Finds containers behind an engine's header, in an uncompressed archive, or in C source.

use crate::{
    ParseError,
    container::{Container, MAGIC},
};
use std::borrow::Cow;

/// Every container in a file, in order: the file itself, those embedded in it, or those that it
/// spells as C byte arrays. One that the file cuts short is included, so that parsing it says so.
///
/// If there is none, parsing the whole file says what it is instead.
pub fn find_containers(file: &[u8]) -> Vec<Cow<'_, [u8]>> {
    let found = embedded(file);
    if !found.is_empty() {
        return found.into_iter().map(Cow::Borrowed).collect();
    }
    let in_array = |array: Vec<u8>| Vec::from_iter(embedded(&array).into_iter().map(Vec::from));
    byte_arrays(file).into_iter().flat_map(in_array).map(Cow::Owned).collect()
}

fn embedded(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut found = Vec::new();
    let mut follows_truncated = false;
    while let Some(start) = rest.array_windows().position(|window| window == MAGIC) {
        rest = &rest[start..];
        let mut step = MAGIC.len();
        match Container::new(rest) {
            // An effect is a container with no program, which holds its shaders' containers.
            Ok(container) if container.chunks().flatten().any(|chunk| &chunk.tag == b"FX10") => {}
            Ok(container) => {
                found.push(container.bytes);
                step = container.bytes.len();
            }
            Err(ParseError::Truncated { .. }) if rest.len() >= 32 && !follows_truncated => {
                found.push(rest);
                follows_truncated = true;
            }
            Err(_) => {}
        }
        rest = &rest[step..];
    }
    found
}

/// The bytes of each list of numbers in C source: of those in braces, or else of the whole file. A
/// list that holds a number above 255 is taken to be of 32-bit words.
pub fn byte_arrays(file: &[u8]) -> Vec<Vec<u8>> {
    // Without its zero bytes, UTF-16 source reads as ASCII.
    let text: String = file.iter().filter(|&&byte| byte != 0).map(|&byte| byte as char).collect();
    let lists = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let lists = lists.chain((!text.contains('{')).then_some(text.as_str()));
    let bytes = |numbers: Vec<u32>| match numbers.iter().all(|&number| number <= 255) {
        true => numbers.into_iter().map(|number| number as u8).collect(),
        false => numbers.into_iter().flat_map(u32::to_le_bytes).collect(),
    };
    lists.filter_map(numbers).map(bytes).collect()
}

fn numbers(list: &str) -> Option<Vec<u32>> {
    let without_blocks = list.split("/*").map(|part| part.split_once("*/").map_or(part, |p| p.1));
    let code = without_blocks.flat_map(str::lines).filter_map(|line| line.split("//").next());
    let items = code.flat_map(|line| line.split(',')).map(str::trim).filter(|s| !s.is_empty());
    items.map(|item| crate::assembler::integer(item.trim_end_matches(['u', 'U']))).collect()
}
