//! Encodes instructions and operands.

use super::{EXTENDED, flag, return_types, statement};
use crate::{InfoType, Instruction, Opcode, Operand, Selection};

pub(crate) fn instruction(words: &mut Vec<u32>, instruction: &Instruction) {
    statement(words, instruction.opcode, |words| {
        let payload = &instruction.payload[..];
        let (before, after) = match (instruction.opcode, payload) {
            (Opcode::CustomData, [class, body @ ..]) => {
                words.extend(body);
                return class << 11;
            }
            (Opcode::Fcall, _) => (Some(instruction.call_site()), &[][..]),
            _ => (None, payload),
        };
        let extensions = extensions(instruction);
        for (position, extension) in extensions.iter().enumerate() {
            words.push(extension | flag(position + 1 < extensions.len(), 31));
        }
        words.extend(before);
        for each in &instruction.operands {
            operand(words, each);
        }
        words.extend(after);
        controls(instruction) | flag(!extensions.is_empty(), 31)
    });
}

fn controls(instruction: &Instruction) -> u32 {
    let info_type = match (instruction.info_type, instruction.opcode) {
        (InfoType::Float, _) => 0,
        (InfoType::Uint, Opcode::Resinfo) => 2,
        _ => 1,
    };
    let barrier = instruction.barrier;
    info_type << 11
        | flag(barrier.threads, 11)
        | flag(barrier.shared, 12)
        | flag(barrier.uav_group, 13)
        | flag(barrier.uav_global, 14)
        | flag(instruction.saturate, 13)
        | flag(instruction.nonzero, 18)
        | u32::from(instruction.precise.0) << 19
}

fn extensions(instruction: &Instruction) -> Vec<u32> {
    let offset = instruction.offset.map(|offset| {
        let [u, v, w] = offset.map(|step| step as u32 & 15);
        1 | u << 9 | v << 13 | w << 17
    });
    let dimension = instruction
        .dimension
        .map(|(dimension, stride)| 2 | (dimension as u32) << 6 | u32::from(stride) << 11);
    let types = instruction.return_types.map(|types| 3 | return_types(types) << 6);
    [offset, dimension, types].into_iter().flatten().collect()
}

pub(crate) fn operand(words: &mut Vec<u32>, operand: &Operand) {
    let selection = match operand.selection {
        Selection::None => 0,
        Selection::Scalar => 1,
        Selection::Mask(mask) => 2 | u32::from(mask.0) << 4,
        Selection::Swizzle(swizzle) => 6 | u32::from(swizzle.0) << 4,
        Selection::Select(component) => 10 | u32::from(component) << 4,
    };
    let start = words.len();
    words.push(selection | (operand.kind as u32) << 12 | u32::from(operand.index_count) << 20);

    let modifiers = flag(operand.negate, 6)
        | flag(operand.absolute, 7)
        | (operand.precision as u32 & 7) << 14
        | flag(operand.non_uniform, 17);
    if modifiers != 0 {
        words[start] |= EXTENDED;
        words.push(1 | modifiers);
    }

    words.extend(operand.stored_words());
    for position in 0..usize::from(operand.index_count) {
        let constant = operand.index(position);
        let Some(relative) = operand.relative(position) else {
            words.push(constant);
            continue;
        };
        words[start] |= if constant == 0 { 2 } else { 3 } << (22 + 3 * position);
        words.extend((constant != 0).then_some(constant));
        self::operand(words, relative);
    }
}
