//! Carries file names and line numbers through naga, which knows of one source text only.
//!
//! Each statement's span is replaced by its position in a list of places, naga is given a text with
//! a line for each, and its `OpLine`s are mapped back afterwards.

use crate::spirv::Editor;
use naga::{Arena, Block, Expression, Range, Span, Statement};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::Op,
};
use rustc_hash::FxHashMap;

/// Source text from `line` of a file on, and where it starts among a module's spans.
pub(super) struct Piece {
    pub path: String,
    pub line: u32,
    pub text: String,
    pub start: usize,
}

pub(super) struct Lines<'a> {
    pieces: &'a [Piece],
    /// The spans' offset of the start of each line, with its piece and number, in order.
    starts: Vec<(usize, Option<(usize, u32)>)>,
}

impl<'a> Lines<'a> {
    pub fn renumber(module: &mut naga::Module, pieces: &'a [Piece]) -> Self {
        let mut starts = vec![(0, None)];
        for (index, piece) in pieces.iter().enumerate() {
            let breaks = piece.text.match_indices('\n').map(|(at, _)| at + 1);
            let lines = [0].into_iter().chain(breaks).zip(piece.line..);
            starts.extend(lines.map(|(at, line)| (piece.start + at, Some((index, line)))));
            starts.push((piece.start + piece.text.len() + 1, None));
        }
        starts.sort_unstable();
        let lines = Self { pieces, starts };
        let functions = module.functions.iter_mut().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter_mut().map(|own| &mut own.function))
        {
            lines.renumber_block(&mut function.body, &function.expressions);
        }
        lines
    }

    fn place(&self, span: Span) -> Span {
        let after = |at| self.starts.partition_point(|&(start, _)| start <= at);
        let place = span.to_range().map_or(0, |range| after(range.start) - 1) as u32;
        Span::new(place, place)
    }

    fn renumber_block(&self, block: &mut Block, expressions: &Arena<Expression>) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            // The span of many expressions starts at the earliest, which may be a splat of an old value.
            if let Statement::Emit(range) = statement {
                let all =
                    Vec::from_iter(range.map(|it| (it, self.place(expressions.get_span(it)))));
                for line in all.chunk_by(|a, b| a.1 == b.1) {
                    let range = Range::new_from_bounds(line[0].0, line[line.len() - 1].0);
                    block.push(Statement::Emit(range), line[0].1);
                }
                continue;
            }
            let inner = match &mut statement {
                Statement::Block(block) => vec![block],
                Statement::If { accept, reject, .. } => vec![accept, reject],
                Statement::Loop { body, continuing, .. } => vec![body, continuing],
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().map(|case| &mut case.body).collect()
                }
                _ => Vec::new(),
            };
            inner.into_iter().for_each(|block| self.renumber_block(block, expressions));
            block.push(statement, self.place(span));
        }
    }

    /// The text to give naga.
    pub fn numbered_text(&self) -> String {
        "\n".repeat(self.starts.len())
    }

    pub fn restore(&self, editor: &mut Editor) {
        editor.module.debug_string_source.clear();
        let mut functions = std::mem::take(&mut editor.module.functions);
        let mut files = FxHashMap::default();
        for instruction in functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
            let (Op::Line, &[_, Operand::LiteralBit32(place), _]) =
                (instruction.class.opcode, &instruction.operands[..])
            else {
                continue;
            };
            let Some((piece, line)) = self.starts[place as usize - 1].1 else {
                *instruction = Instruction::new(Op::NoLine, None, None, Vec::new());
                continue;
            };
            let path = &self.pieces[piece].path;
            let file = *files.entry(path).or_insert_with(|| {
                let (id, path) = (editor.id(), path.clone());
                let string = Instruction::new(
                    Op::String,
                    None,
                    Some(id),
                    vec![Operand::LiteralString(path)],
                );
                editor.module.debug_string_source.push(string);
                id
            });
            instruction.operands =
                vec![Operand::IdRef(file), Operand::LiteralBit32(line), Operand::LiteralBit32(0)];
        }
        editor.module.functions = functions;
    }
}
