//! Faults in what an instruction reads.

use super::edited;
use rustc_hash::FxHashMap;
use translator::{
    Constant, Declaration, Family, Instruction, Literal, Mask, Opcode, Operand, OperandKind,
    Program, Role, Selection, Swizzle, ValueType,
};

const ULPS: u32 = 128;
/// What stands in for a float zero, since 128 ULP from zero is a denormal, which reads as zero.
const NEAR_ZERO: f32 = 1.0 / 1024.0;

/// The components of each register that have been given a value by some point of the listing.
#[derive(Default)]
pub struct Defined(FxHashMap<(OperandKind, u32), Mask>);

impl Defined {
    pub fn inputs(program: &Program) -> Self {
        let mut defined = Self::default();
        for declaration in program.declarations() {
            if let Declaration::Input(input) = declaration {
                defined.add(&input.operand);
            }
        }
        defined
    }

    pub fn add(&mut self, written: &Operand) {
        let mask = self.0.entry(Self::key(written)).or_default();
        *mask = *mask | written.mask();
    }

    fn key(operand: &Operand) -> (OperandKind, u32) {
        let is_per_vertex = operand.kind != OperandKind::IndexableTemp && operand.index_count == 2;
        (operand.kind, operand.index(usize::from(is_per_vertex)))
    }

    fn components(&self, operand: &Operand) -> Mask {
        match operand.kind {
            OperandKind::ConstantBuffer | OperandKind::ImmediateConstantBuffer => Mask::ALL,
            _ => self.0.get(&Self::key(operand)).copied().unwrap_or_default(),
        }
    }
}

pub fn constants(program: &Program, instruction: &Instruction) -> Vec<Instruction> {
    let fault = |Constant { operand, lane, value_type, literal }| {
        let words = instruction.operands[operand].words;
        let (lane, wrong) = match (literal, value_type) {
            // Another label could collide with the next, and make the shader invalid.
            _ if instruction.opcode == Opcode::Case => return None,
            (_, ValueType::Condition) => (lane, u32::from(words[lane] == 0)),
            // The same relative step as for a float, which falls in the high word.
            (Literal::Double(_), _) => (lane + 1, words[lane + 1].wrapping_add(ULPS >> 3)),
            _ if is_byte_offset(instruction, operand) => {
                (lane, words[lane].checked_sub(4).unwrap_or(4))
            }
            _ => (lane, wrong_word(instruction.opcode, words[lane], value_type)?),
        };
        Some(edited(instruction, |it| it.operands[operand].words[lane] = wrong))
    };
    program.constants_of(instruction).filter_map(fault).collect()
}

fn is_byte_offset(instruction: &Instruction, position: usize) -> bool {
    use Opcode::*;
    matches!(
        (instruction.opcode, position),
        (LdRaw | StoreRaw, 1) | (LdStructured | StoreStructured, 2)
    )
}

fn wrong_word(opcode: Opcode, word: u32, read: ValueType) -> Option<u32> {
    // FXC selects a float by `and` with a comparison's mask.
    let read = if opcode == Opcode::And { ValueType::Bits } else { read };
    match Literal::new(word, read) {
        Literal::Float(_) if !f32::from_bits(word).is_finite() => None,
        Literal::Float(_) if f32::from_bits(word).is_normal() => {
            let away = Some(word + ULPS).filter(|&bits| f32::from_bits(bits).is_finite());
            Some(away.unwrap_or(word - ULPS))
        }
        Literal::Float(_) => Some(NEAR_ZERO.to_bits()),
        _ if word == 0 && read == ValueType::Bits => Some(NEAR_ZERO.to_bits()),
        _ => Some(word.wrapping_add(1)),
    }
}

pub fn swizzles(
    program: &Program,
    defined: &Defined,
    instruction: &Instruction,
) -> Vec<Instruction> {
    let mut faults = Vec::new();
    for (position, (role, operand)) in instruction.roles().enumerate() {
        let choices = match role {
            Role::Source(ValueType::Double) => continue,
            Role::Source(_) => defined.components(operand),
            Role::Resource if reads_four_channels(instruction.opcode) => Mask::ALL,
            _ => continue,
        };
        let other = |own: usize| (1..4).map(|step| (own + step) % 4).find(|&it| choices.has(it));
        let with =
            |selection| edited(instruction, |it| it.operands[position].selection = selection);
        match operand.selection {
            Selection::Select(own) => {
                faults.extend(other(own.into()).map(|wrong| with(Selection::Select(wrong as u8))));
            }
            Selection::Swizzle(swizzle) => {
                faults.extend(program.lanes_used(instruction, position).lanes().filter_map(
                    |lane| {
                        let mut components = swizzle.components();
                        components[lane] = other(components[lane])?;
                        Some(with(Selection::Swizzle(Swizzle::new(components))))
                    },
                ));
            }
            _ => {}
        }
    }
    faults
}

/// Whether every component of the result exists, whatever the resource.
fn reads_four_channels(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Sample | SampleL | SampleB | SampleD | Ld | LdMs | LdUavTyped)
        || matches!(opcode, Gather4 | Gather4C | Gather4Po | Gather4PoC)
}

pub fn modifiers(instruction: &Instruction) -> Vec<Instruction> {
    let opcode = instruction.opcode;
    let mut faults = Vec::new();
    for (position, (role, operand)) in instruction.roles().enumerate() {
        let (Role::Source(read), false) = (role, operand.is_immediate()) else { continue };
        let is_float = matches!(read, ValueType::Float | ValueType::Double)
            && opcode.family() != Family::Interpolate;
        let is_signed = read == ValueType::Int && opcode.family() == Family::Integer;
        let is_moved = read == ValueType::Bits && matches!(opcode, Opcode::Mov | Opcode::Movc);
        if is_float || is_signed || is_moved {
            faults.push(edited(instruction, |it| it.operands[position].negate ^= true));
        }
        if is_float || operand.absolute {
            faults.push(edited(instruction, |it| it.operands[position].absolute ^= true));
        }
    }
    if instruction.saturate || matches!(opcode.family(), Family::Float | Family::Derivative) {
        faults.push(edited(instruction, |it| it.saturate ^= true));
    }
    faults
}
