//! Reads the line of each instruction from the program database that `fxc /Zi` puts in a container.

use pdb::{FallibleIterator, LineInfo, PDB, SymbolData};
use rustc_hash::FxHashMap;
use std::io::Cursor;
use translator::Dxbc;

/// For each instruction, its file as the compiler knew it, and its line. Code that was inlined has
/// the line in its own function.
pub(super) fn debug_lines(dxbc: &Dxbc) -> Option<Vec<Option<(String, u32)>>> {
    let database = dxbc.chunks().find(|chunk| &chunk.tag == b"SPDB")?;
    let spans = spans(database.payload).ok()?;
    let start = dxbc.chunks().find(|chunk| chunk.is_program())?.offset;
    let line = |number| {
        let offset = u32::try_from(dxbc.instruction_offset(number)? - start).ok()?;
        let covers = |span: &&Span| (span.start..span.end).contains(&offset);
        spans.iter().rfind(covers).map(|span| (span.file.clone(), span.line))
    };
    Some((0..dxbc.program.instructions.len()).map(line).collect())
}

/// Some bytes of the program, and where they come from.
struct Span {
    start: u32,
    end: u32,
    file: String,
    line: u32,
}

/// The spans of each caller come before those of what it calls.
fn spans(database: &[u8]) -> pdb::Result<Vec<Span>> {
    let mut database = PDB::open(Cursor::new(database))?;
    let (names, index) = (database.string_table()?, database.debug_information()?);
    let (mut modules, mut spans) = (index.modules()?, Vec::new());
    while let Some(module) = modules.next()? {
        let Some(module) = database.module_info(&module)? else { continue };
        let program = module.line_program()?;
        let mut lines: Vec<LineInfo> = program.lines().collect()?;
        let inlinees: FxHashMap<_, _> =
            module.inlinees()?.map(|it| Ok((it.index(), it))).collect()?;
        let (mut symbols, mut caller) = (module.symbols()?, Default::default());
        while let Some(symbol) = symbols.next()? {
            // Symbols that only shaders have do not parse, and say nothing of lines.
            match symbol.parse() {
                Ok(SymbolData::Procedure(procedure)) => caller = procedure.offset,
                Ok(SymbolData::InlineSite(site)) if inlinees.contains_key(&site.inlinee) => {
                    lines.extend(inlinees[&site.inlinee].lines(caller, &site).collect::<Vec<_>>()?);
                }
                _ => {}
            }
        }
        for line in lines {
            let file = program.get_file_info(line.file_index)?.name.to_string_lossy(&names)?;
            let start = line.offset.offset;
            let end = line.length.map_or(u32::MAX, |length| start.saturating_add(length));
            spans.push(Span { start, end, file: file.into_owned(), line: line.line_start });
        }
    }
    Ok(spans)
}
