//! Decodes the token stream of a `SHDR` or `SHEX` chunk into a [`Program`].

mod declaration;
mod instruction;
mod operand;

use crate::program::{IMMEDIATE_BUFFER_CLASS, STAGES};
use crate::{
    Chunk, Declaration, Family, Fault, Instruction, Model, Named, Opcode, ParseError, Place,
    Program, ReturnType,
};

const HEADER_WORDS: usize = 2;

/// The words that are left of a program or of one statement.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a>(pub &'a [[u8; 4]]);

impl<'a> Tokens<'a> {
    #[inline]
    fn next(&mut self) -> Result<u32, Fault> {
        let (word, rest) = self.0.split_first().ok_or(Fault::Short)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    fn take(&mut self, count: u32) -> Result<impl ExactSizeIterator<Item = u32> + 'a, Fault> {
        let taken = self.0.split_off(..count as usize).ok_or(Fault::Short)?;
        Ok(Tokens(taken).rest())
    }

    fn rest(self) -> impl ExactSizeIterator<Item = u32> + 'a {
        self.0.iter().copied().map(u32::from_le_bytes)
    }

    /// Splits off a statement: its opcode token, and the words after the token and its length.
    #[inline]
    fn statement(&mut self) -> Result<(u32, Tokens<'a>), Fault> {
        let token = self.next()?;
        let opcode = Opcode::from_number(bits(token, 0, 11));
        let (length, read) = match opcode {
            Some(Opcode::CustomData) => (self.next()?, 2),
            Some(Opcode::Fcall | Opcode::DclFunctionTable | Opcode::DclInterface)
                if is_extended(token) =>
            {
                (self.next()?, 2)
            }
            _ => (bits(token, 24, 7), 1),
        };
        let invalid = Fault::Invalid { what: "length", value: length };
        let left = length.checked_sub(read).ok_or(invalid)?;
        Ok((token, Tokens(self.0.split_off(..left as usize).ok_or(Fault::OutOfBounds)?)))
    }
}

#[inline]
const fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

#[inline]
const fn flag(word: u32, bit: u32) -> bool {
    bits(word, bit, 1) != 0
}

#[inline]
const fn is_extended(token: u32) -> bool {
    flag(token, 31)
}

#[inline]
fn named<T: Named>(value: u32, what: &'static str) -> Result<T, Fault> {
    T::from_number(value).ok_or(Fault::Invalid { what, value })
}

fn return_types(word: u32) -> Result<[ReturnType; 4], Fault> {
    let lane = |lane: u32| named(bits(word, 4 * lane, 4), "return type");
    Ok([lane(0)?, lane(1)?, lane(2)?, lane(3)?])
}

/// The words after the program's header.
fn body(chunk: Chunk<'_>) -> Result<Tokens<'_>, ParseError> {
    let [_, length] = chunk.words(0)?;
    let words = chunk.payload.as_chunks().0.get(HEADER_WORDS..length as usize);
    words.map(Tokens).ok_or_else(|| chunk.fault(4, Fault::OutOfBounds))
}

/// The opcode token of each statement, and how many words into the body it is.
fn statements(body: Tokens) -> impl Iterator<Item = (usize, u32)> {
    let mut rest = body;
    std::iter::from_fn(move || Some((body.0.len() - rest.0.len(), rest.statement().ok()?.0)))
}

fn is_instruction(token: u32) -> bool {
    match Opcode::from_number(bits(token, 0, 11)) {
        Some(Opcode::CustomData) => token >> 11 != IMMEDIATE_BUFFER_CLASS,
        opcode => opcode.is_some_and(Opcode::is_executable),
    }
}

pub(crate) fn instruction_offset(chunk: Chunk, number: usize) -> Option<usize> {
    let mut instructions =
        statements(body(chunk).ok()?).filter(|&(_, token)| is_instruction(token));
    Some(chunk.offset + 4 * (HEADER_WORDS + instructions.nth(number)?.0))
}

pub(crate) fn program(chunk: Chunk) -> Result<Program, ParseError> {
    let [version] = chunk.words(0)?;
    let invalid = |what, value| chunk.fault(0, Fault::Invalid { what, value });
    let stage =
        STAGES.get(version as usize >> 16).ok_or_else(|| invalid("stage", version >> 16))?;
    let (major, minor) = (bits(version, 4, 4), bits(version, 0, 4));
    let model = Model::new(major, minor).ok_or_else(|| invalid("version", version & 0xFF))?;
    let body = body(chunk)?;

    let mut program = Program::new(*stage, model);
    // Instructions average over seven words, and few phases have more declarations.
    program.instructions.reserve(body.0.len() / 7);
    program.phases[0].declarations.reserve(16);
    let mut rest = body;
    while let Some(&token) = rest.0.first() {
        let start = body.0.len() - rest.0.len();
        let number = program.instructions.len();
        if let Err(fault) = statement(&mut rest, &mut program) {
            let place = match Opcode::from_number(bits(u32::from_le_bytes(token), 0, 11)) {
                Some(opcode) if !opcode.is_executable() => Place::Declaration(opcode),
                opcode => Place::Instruction(number, opcode),
            };
            return Err(fault.at(chunk.offset + 4 * (HEADER_WORDS + start), place));
        }
    }
    Ok(program)
}

#[inline]
fn statement(rest: &mut Tokens, program: &mut Program) -> Result<(), Fault> {
    let (token, mut tokens) = rest.statement()?;
    let value = bits(token, 0, 11);
    let opcode = Opcode::from_number(value).ok_or(Fault::Invalid { what: "opcode", value })?;
    match opcode.family() {
        Family::Phase => program.start_phase(opcode)?,
        Family::Declaration => program.declare(tokens.declaration(opcode, token, program.model)?),
        _ if opcode == Opcode::CustomData => custom_data(token >> 11, tokens, program),
        _ => {
            // Making and filling it in place saves a copy of each instruction.
            let number = program.instructions.len();
            program.instructions.resize_with(number + 1, || Instruction::bare(opcode));
            tokens.instruction(token, &mut program.instructions[number])?;
        }
    }
    Ok(())
}

fn custom_data(class: u32, tokens: Tokens, program: &mut Program) {
    if class == IMMEDIATE_BUFFER_CLASS {
        // A last row that is cut short is filled with zeros.
        let word = |row: &[_], lane| row.get(lane).copied().map_or(0, u32::from_le_bytes);
        let rows = tokens.0.chunks(4).map(|row| std::array::from_fn(|lane| word(row, lane)));
        program.declare(Declaration::ImmediateConstantBuffer(rows.collect()));
    } else {
        let payload = std::iter::once(class).chain(tokens.rest()).collect();
        program
            .instructions
            .push(Instruction { payload, ..Instruction::new(Opcode::CustomData, []) });
    }
}
