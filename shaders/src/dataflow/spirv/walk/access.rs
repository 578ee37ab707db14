//! Instructions that read or write variables and resources.

use super::{Held, Stop, Walk};
use crate::dataflow::Operand;
use crate::dataflow::spirv::memory::{self, Pointer};
use crate::spirv::operand_ids;
use rspirv::{
    dr::Instruction,
    spirv::{Op, Word},
};

impl Walk<'_, '_> {
    /// Runs an instruction that has no result.
    pub(super) fn act(&mut self, instruction: &Instruction, ids: &[Word]) -> Result<(), Stop> {
        match instruction.class.opcode {
            Op::Store => self.store(instruction, ids[0], self.words(ids[1])),
            Op::CopyMemory => {
                let words = self.load(instruction, ids[1]).ok_or(Stop::Lost)?;
                self.store(instruction, ids[0], words)
            }
            Op::ImageWrite => {
                self.write_out(instruction, ids[2], &self.words(ids[2]), &self.words(ids[1]));
                Ok(())
            }
            Op::DemoteToHelperInvocation => Err(Stop::Discarded),
            _ => Ok(()),
        }
    }

    pub(super) fn load(&mut self, instruction: &Instruction, id: Word) -> Option<Vec<Operand>> {
        let pointer =
            self.pointer(id).ok().filter(|_| self.division.is_on_host(self.editor, id))?;
        let words = match self.division.constant_buffers.get(&pointer.variable) {
            Some(&register) => {
                pointer.read(self.editor, (self.readings.constants)(register).unwrap_or_default())
            }
            None => self.memory.at(&pointer)?.to_vec(),
        };
        let indices = pointer.indices();
        if indices.is_empty() {
            return Some(words);
        }
        self.begin(instruction, id);
        Some(self.builder.lanes(words.len(), |builder, at| builder.copy(&words[at], &indices)))
    }

    pub(super) fn store(
        &mut self,
        instruction: &Instruction,
        id: Word,
        words: Vec<Operand>,
    ) -> Result<(), Stop> {
        let pointer = self.pointer(id)?;
        if !self.division.is_on_host(self.editor, id) {
            self.write_out(instruction, id, &words, &pointer.indices());
            return Ok(());
        }
        let words = self.placed(instruction, id, words);
        if let Some(stored) = self.memory.at(&pointer) {
            stored.iter_mut().zip(words).for_each(|(stored, word)| *stored = word);
        }
        Ok(())
    }

    /// Notes words that go to a resource or to shared memory.
    fn write_out(&mut self, store: &Instruction, id: Word, words: &[Operand], address: &[Operand]) {
        self.begin(store, id);
        self.builder.lanes(words.len(), |builder, at| builder.effect(&words[at], address));
    }

    pub(super) fn declare(&mut self, variable: &Instruction) {
        let Some(id) = variable.result_id else { return };
        self.results.insert(id, Held::Pointer(Pointer { variable: id, path: Vec::new() }));
        if let Some(initial) = operand_ids(variable).next() {
            *self.memory.words(id) = memory::constant(self.editor, initial);
        }
    }
}
