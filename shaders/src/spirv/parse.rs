//! Words to a module.

use crate::Cause;
use rspirv::{
    binary::{Consumer, ParseAction, parse_words},
    dr::{Instruction, Loader, Module, ModuleHeader, Operand},
    spirv::{Op, Word},
};
use rustc_hash::FxHashMap;

/// Numbers within `NonSemantic.Shader.DebugInfo.100`.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;

/// Parses a module. Non-semantic instructions are left out, as they mention everything and would
/// keep it alive; their source lines become `OpLine`.
pub(super) fn module(words: &[u32]) -> Result<Module, Cause> {
    let mut filter = Filter::default();
    parse_words(words, &mut filter).map_err(|error| Cause::Unreadable(error.to_string()))?;
    Ok(filter.loader.module())
}

#[derive(Default)]
struct Filter {
    loader: Loader,
    /// Each non-semantic set, and whether it is the debug information.
    sets: FxHashMap<Word, bool>,
    /// The value of each constant, and the file name of each debug source.
    values: FxHashMap<Word, Word>,
}

impl Filter {
    fn debug_line(&mut self, instruction: &Instruction) -> Option<Instruction> {
        use Operand::{IdRef, LiteralBit32, LiteralExtInstInteger as Number};
        match instruction.operands[1..] {
            [Number(DEBUG_SOURCE), IdRef(file), ..] => {
                self.values.insert(instruction.result_id?, file);
                None
            }
            [Number(DEBUG_LINE), IdRef(source), IdRef(line), ..] => {
                let (file, line) = (*self.values.get(&source)?, *self.values.get(&line)?);
                let operands = vec![IdRef(file), LiteralBit32(line), LiteralBit32(0)];
                Some(Instruction::new(Op::Line, None, None, operands))
            }
            _ => None,
        }
    }
}

impl Consumer for Filter {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let id = instruction.result_id.unwrap_or(0);
        let kept = match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::ExtInstImport, [Operand::LiteralString(set)])
                if set.starts_with("NonSemantic.") =>
            {
                self.sets.insert(id, set.contains("Shader.DebugInfo"));
                None
            }
            (Op::ExtInst, [Operand::IdRef(set), ..]) if self.sets.contains_key(set) => {
                self.sets[set].then(|| self.debug_line(&instruction)).flatten()
            }
            (Op::Constant, &[Operand::LiteralBit32(value)]) => {
                self.values.insert(id, value);
                Some(instruction)
            }
            _ => Some(instruction),
        };
        kept.map_or(ParseAction::Continue, |kept| self.loader.consume_instruction(kept))
    }
}
