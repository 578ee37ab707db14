//! Lists an instruction.

use super::message::Message;
use super::operand::{Context, listed};
use super::{joined, suffixes};
use crate::{Dimension, InfoType, Instruction, Mask, Opcode, OperandKind, Role, ValueType};
use std::fmt::{self, Display, Formatter};

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.opcode == Opcode::CustomData {
            return match Message::decode(&self.payload) {
                Some(message) => message.fmt(f),
                None => write!(f, "{} {}", self.opcode, hex_words(&self.payload)),
            };
        }
        write_head(f, self)?;
        let mut written = self.destinations().filter(|(_, to)| to.kind != OperandKind::Null);
        let computed = written.next().map(|(_, destination)| destination.precision);
        for (position, (role, operand)) in self.roles().enumerate() {
            let computed = match role {
                Role::Source(value_type) if value_type != ValueType::Condition => computed,
                _ => None,
            };
            let computed = computed.unwrap_or(operand.precision);
            let separator = if position == 0 { " " } else { ", " };
            write!(f, "{separator}{}", listed(operand, Context::Instruction(role), computed))?;
        }
        if self.opcode == Opcode::Fcall {
            write!(f, "[{}]", self.call_site())?;
        }
        Ok(())
    }
}

/// The mnemonic, its suffixes, and what they take in parentheses.
fn write_head(f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
    let Instruction { opcode, barrier, .. } = *instruction;
    f.write_str(opcode.mnemonic())?;
    suffixes(
        f,
        [
            (opcode.has_test(), if instruction.nonzero { "_nz" } else { "_z" }),
            (barrier.uav_global, "_uglobal"),
            (barrier.uav_group, "_ugroup"),
            (barrier.shared, "_g"),
            (barrier.threads, "_t"),
            (instruction.saturate, "_sat"),
            (instruction.offset.is_some(), "_aoffimmi"),
            (instruction.dimension.is_some(), "_indexable"),
        ],
    )?;
    match instruction.precise {
        Mask(0) => {}
        Mask::ALL => f.write_str(" [precise]")?,
        mask => write!(f, " [precise({mask})]")?,
    }
    if let Some(offset) = instruction.offset {
        write!(f, "({})", joined(offset, ","))?;
    }
    match instruction.dimension {
        None => {}
        Some((dimension, 0)) if dimension != Dimension::StructuredBuffer => {
            write!(f, "({dimension})")?
        }
        Some((dimension, stride)) => write!(f, "({dimension}, stride={stride})")?,
    }
    if let Some(types) = instruction.return_types {
        write!(f, "({})", joined(types, ","))?;
    }
    f.write_str(match instruction.info_type {
        InfoType::Float => "",
        InfoType::Reciprocal => "_rcpFloat",
        InfoType::Uint => "_uint",
    })
}

/// FXC leaves a stray word after some instructions. A comment carries it through the assembler.
pub(super) fn write_padding(f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
    match instruction.opcode {
        Opcode::Fcall | Opcode::CustomData => Ok(()),
        _ if instruction.payload.is_empty() => Ok(()),
        _ => write!(f, "  // padding: {}", hex_words(&instruction.payload)),
    }
}

fn hex_words(words: &[u32]) -> impl Display {
    joined(words.iter().map(|word| format!("{word:#x}")), ", ")
}
