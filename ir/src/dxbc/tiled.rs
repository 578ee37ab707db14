//! Reads of tiled resources, which also give a status and may clamp their level of detail.

use super::{Lanes, Reader, Result, memory::view_of};
use crate::{Op, Value};
use translator::{Family, Instruction, Mask, Opcode, Operand, OperandKind, Selection, Swizzle};

impl Reader<'_> {
    /// The status is the condition that `check_access_fully_mapped` will make of it.
    pub(super) fn tiled(&mut self, instruction: &Instruction) -> Result {
        let mut plain = instruction.clone();
        plain.opcode = instruction.opcode.without_feedback();
        plain.operands.remove(1);
        let mut lowest = None;
        if instruction.opcode.has_lod_clamp() {
            let level = self.source(instruction, plain.operands.len(), 0)?;
            plain.operands.pop();
            // FXC gives 0 to a sample that asks only for its status, and no mip lies below that.
            lowest = Some(level).filter(|&it| self.flow.literal(it) != Some(0));
        }
        let result = self.untiled(&plain, lowest)?;
        let [first, ..] = self.untiled(&of_first_word(plain), lowest)?;
        let status = self.flow.op(Op::IsMapped, &[first]);
        self.write(instruction, &[result, [status; 4]])
    }

    fn untiled(&mut self, plain: &Instruction, lowest: Option<Value>) -> Result<Lanes> {
        match plain.opcode.family() {
            Family::Sample => self.sample(plain, lowest),
            _ => self.load(plain),
        }
    }
}

/// The same read, of only the first word of its texel or its element.
fn of_first_word(mut read: Instruction) -> Instruction {
    let (view, _) = view_of(&read);
    read.operands[0] = Operand::register(OperandKind::Temp, &[0], Selection::Mask(Mask::first(1)));
    read.operands[view].selection = Selection::Swizzle(Swizzle::new([0; 4]));
    if read.opcode == Opcode::LdStructured {
        read.operands[2] = Operand::scalar(0);
    }
    read
}
