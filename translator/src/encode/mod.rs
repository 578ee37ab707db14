//! Encodes a [`Program`] as tokens, in the forms that FXC picks, so that what it compiled comes
//! back byte for byte.

mod declaration;
mod instruction;

use declaration::declaration;
pub(crate) use instruction::{instruction, operand};

use crate::{Opcode, Program, ReturnType, limits, program::stage_number};
use d3d11::Stage;

const EXTENDED: u32 = 1 << 31;

pub(crate) fn program(program: &Program) -> Vec<u32> {
    let model = u32::from(program.model.major << 4 | program.model.minor);
    let mut words = vec![(stage_number(program.stage) as u32) << 16 | model, 0];
    for (position, phase) in program.phases.iter().enumerate() {
        if program.stage == Stage::Hull {
            statement(&mut words, phase.kind.opcode(), |_| 0);
        }
        for declared in &phase.declarations {
            declaration(&mut words, declared, program.model);
        }
        for executed in &program.instructions[program.phase_range(position)] {
            instruction(&mut words, executed);
        }
    }
    words[1] = words.len() as u32;
    words
}

/// Writes an opcode token and what `body` writes after it; `body` returns the token's controls.
fn statement(words: &mut Vec<u32>, opcode: Opcode, body: impl FnOnce(&mut Vec<u32>) -> u32) {
    let start = words.len();
    words.push(0);
    words[start] = opcode as u32 | body(words);
    let length = words.len() - start;
    if opcode != Opcode::CustomData && length <= limits::INSTRUCTION_WORDS {
        words[start] |= (length as u32) << 24;
    } else {
        words.insert(start + 1, length as u32 + 1);
        words[start] |= if opcode == Opcode::CustomData { 0 } else { EXTENDED };
    }
}

fn flag(set: bool, bit: u32) -> u32 {
    u32::from(set) << bit
}

fn return_types(types: [ReturnType; 4]) -> u32 {
    types.iter().rev().fold(0, |word, &lane| word << 4 | lane as u32)
}
