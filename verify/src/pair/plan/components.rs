//! How many components to give the elements of a typed buffer or a texture.
//!
//! Four show the most. But a port that reads a typed buffer as a plain array sees its bytes, and a
//! port in another language fills the lanes that its type lacks in another way than FXC does.

use d3d11::{Format, Register, RegisterClass};
use shaders::{Arrays, Resource, ResourceKind, Shader};
use std::{collections::BTreeMap, sync::Arc};
use translator::{Opcode, Operand, OperandKind, Program, Role};

/// The original's typed buffers that the port reads as arrays, with the formats that they get.
/// One is left out if the user has stated another format, whose bytes mean something else.
pub fn arrays(sides: &[Arc<Shader>; 2], stated: &BTreeMap<Register, Format>) -> Arrays {
    let array = |own: &Resource| {
        let (ResourceKind::Typed(scalar), register) = (own.kind, own.register) else { return None };
        let format = Format::of_words(scalar, components(sides, register));
        let is_array = matches!(
            sides[1].interface().resource(register)?.kind,
            ResourceKind::Structured { .. } | ResourceKind::Raw
        );
        let is_plain = own.format.iter().chain(stated.get(&register)).all(|&it| it == format);
        (is_array && is_plain && sides[1].dxbc().is_none()).then_some((register, format))
    };
    sides[0].interface().resources.iter().filter_map(array).collect()
}

/// From 1 to 4.
pub fn components(sides: &[Arc<Shader>; 2], register: Register) -> usize {
    let side = |is_bytecode| sides.iter().find(|it| it.dxbc().is_some() == is_bytecode);
    let chosen = side(true).zip(side(false)).and_then(|(bytecode, other)| {
        let declared = bytecode.interface().resource(register)?.components;
        let is_written = register.class == RegisterClass::Unordered;
        let words = match other.interface().resource(register)?.kind {
            ResourceKind::Structured { stride, .. } => stride / 4,
            ResourceKind::Raw => 1,
            _ => return declared.filter(|&it| is_written && it != 3),
        };
        let least = distinct_lanes(&bytecode.dxbc()?.program, register);
        // Direct3D can write no format of three words, and an array of three is mostly padded.
        let count = declared.or(Some(words).filter(|it| (least..=4).contains(it)))?;
        (count != 3 || (words < 4 && !is_written)).then_some(count)
    });
    chosen.map_or(4, |it| it as usize)
}

/// The lanes up to the last that the code loads, or stores a value of its own to. FXC repeats the
/// first lane in those that an element lacks.
fn distinct_lanes(program: &Program, register: Register) -> u32 {
    let kind = match register.class {
        RegisterClass::Unordered => OperandKind::Uav,
        _ => OperandKind::Resource,
    };
    let is_it = |it: &Operand| it.kind == kind && program.slot_of(it) == register.index;
    let last_lanes = program.instructions.iter().filter_map(|instruction| {
        let (role, view) = instruction.roles().find(|(_, operand)| is_it(operand))?;
        match (instruction.opcode, role) {
            (Opcode::StoreUavTyped, _) => {
                let stored = instruction.operands.last()?;
                let lane = |lane| match stored.is_immediate() {
                    true => stored.words[lane] as usize,
                    false => stored.swizzle().get(lane),
                };
                (1..4).rfind(|&it| lane(it) != lane(0))
            }
            (_, Role::Resource) => {
                instruction.operands[0].mask().lanes().map(|it| view.swizzle().get(it)).max()
            }
            _ => None,
        }
    });
    last_lanes.max().map_or(1, |last| last as u32 + 1)
}
