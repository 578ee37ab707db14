//! Decodes an executable instruction.

use super::{Tokens, bits, flag, is_extended, named, return_types};
use crate::{Barrier, Fault, InfoType, Instruction, Mask, Opcode, Operand};

impl Tokens<'_> {
    /// Fills in an instruction that has only its opcode.
    #[inline]
    pub(super) fn instruction(&mut self, token: u32, into: &mut Instruction) -> Result<(), Fault> {
        let opcode = into.opcode;
        into.precise = Mask(bits(token, 19, 4) as u8);
        into.saturate = opcode != Opcode::Sync && flag(token, 13);
        into.nonzero = opcode.has_test() && flag(token, 18);
        match opcode {
            Opcode::Sync => {
                into.barrier = Barrier {
                    threads: flag(token, 11),
                    shared: flag(token, 12),
                    uav_group: flag(token, 13),
                    uav_global: flag(token, 14),
                }
            }
            Opcode::Resinfo | Opcode::SampleInfo => {
                into.info_type = match (opcode, bits(token, 11, 2)) {
                    (_, 0) => InfoType::Float,
                    (Opcode::Resinfo, 1) => InfoType::Reciprocal,
                    (Opcode::Resinfo, 2) | (_, 1) => InfoType::Uint,
                    (_, value) => return Err(Fault::Invalid { what: "result type", value }),
                }
            }
            Opcode::Fcall => into.payload = Box::new([self.next()?]),
            _ => {}
        }

        let mut extension = token;
        while is_extended(extension) && opcode != Opcode::Fcall {
            extension = self.next()?;
            extend(extension, into)?;
        }

        into.operands.resize_with(opcode.roles().len(), || Operand::BLANK);
        for (position, (role, operand)) in opcode.roles().iter().zip(&mut into.operands).enumerate()
        {
            self.fill_operand(operand, 0)?;
            if !role.accepts(operand.kind) {
                return Err(Fault::WrongOperand { position, kind: operand.kind });
            }
        }
        if !self.0.is_empty() && opcode != Opcode::Fcall {
            into.payload = self.rest().collect();
        }
        Ok(())
    }
}

fn extend(token: u32, into: &mut Instruction) -> Result<(), Fault> {
    match bits(token, 0, 6) {
        0 => {}
        1 => into.offset = Some([9, 13, 17].map(|first| (bits(token, first, 4) as i8) << 4 >> 4)),
        2 => {
            let dimension = named(bits(token, 6, 5), "dimension")?;
            into.dimension = Some((dimension, bits(token, 11, 12) as u16));
        }
        3 => into.return_types = Some(return_types(token >> 6)?),
        value => return Err(Fault::Invalid { what: "extended opcode", value }),
    }
    Ok(())
}
