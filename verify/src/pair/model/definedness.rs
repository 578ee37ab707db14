//! Finds the instructions whose results are written out, but are never judged.

use interpreter::{Reason, Step, Undefined};
use std::collections::BTreeMap;
use translator::{Family, Instruction, OperandKind};

/// For each instruction that has written an output or a UAV: why it was undefined, if it always was.
#[derive(Clone, Default)]
pub struct Definedness(BTreeMap<u32, Option<Undefined>>);

impl Definedness {
    pub fn observe(&mut self, instruction: &Instruction, step: &Step) {
        let values = match instruction.operands.first().map(|it| it.kind) {
            _ if step.helper => return,
            Some(OperandKind::Output) => step.results(),
            Some(OperandKind::Uav) if step.opcode.family() == Family::Store => step.sources(),
            _ => return,
        };
        let causes =
            values.iter().flat_map(|it| it.mask.lanes().map(|lane| it.vector.undefined[lane]));
        // A lane that the shader never set is one that nothing reads.
        let why =
            causes.chain([step.derailed]).flatten().find(|it| it.reason() != Reason::Unwritten);
        self.note(step.instruction, why);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&number, &why)| self.note(number, why));
    }

    fn note(&mut self, instruction: u32, why: Option<Undefined>) {
        let known = self.0.entry(instruction).or_insert(why);
        *known = why.and(*known);
    }

    /// Each instruction that only ever wrote what is undefined, and the first cause.
    pub fn never_defined(&self) -> impl Iterator<Item = (u32, Undefined)> {
        self.0.iter().filter_map(|(&number, why)| Some((number, (*why)?)))
    }
}
