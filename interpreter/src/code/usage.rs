//! Which lanes of each source an instruction uses.

use super::RangeKind;
use crate::texture::Layout;
use translator::{Family, Instruction, Mask, Opcode, ValueType};

const X: Mask = Mask::first(1);

/// The lanes of the source at `position`, after its swizzle. `resource` is what is accessed.
pub fn lanes(instruction: &Instruction, position: usize, resource: Option<RangeKind>) -> Mask {
    use Opcode::*;
    let written =
        instruction.destinations().fold(Mask(0), |all, (_, operand)| all | operand.mask());
    let layout = match resource {
        Some(RangeKind::Texture(shape)) => Layout::of(shape),
        _ => Layout::LINE,
    };
    let coordinates = Mask::first(layout.components());
    let opcode = instruction.opcode.without_feedback();
    match (opcode.family(), opcode, position) {
        (_, Dp2, _) | (_, Gather4Po | Gather4PoC | EvalSnapped, 1) => Mask::first(2),
        (_, Dp3, _) => Mask::first(3),
        (_, Dp4, _) | (_, StoreUavTyped, 1) => Mask::ALL,
        (_, StoreRaw, 1) | (_, StoreStructured, 2) => instruction.operands[0].mask(),
        (_, Lod, 0) | (_, SampleD, 1 | 2) => Mask::first(layout.spatial()),
        (_, Ld, 0) if matches!(resource, Some(RangeKind::Texture(_))) => coordinates | Mask(8),
        (Family::Atomic, _, 0) if matches!(resource, Some(RangeKind::Structured(_))) => {
            Mask::first(2)
        }
        (Family::Sample | Family::Load | Family::Store | Family::Atomic, _, 0) => coordinates,
        (Family::Sample | Family::Load | Family::Store | Family::Atomic, ..) => X,
        (Family::Flow | Family::Query, ..) | (_, EvalSampleIndex, 1) => X,
        (Family::Double, ..) => of_double(instruction, position, written),
        _ => written,
    }
}

fn of_double(instruction: &Instruction, position: usize, written: Mask) -> Mask {
    let is_double =
        |operand: Option<(ValueType, _)>| matches!(operand, Some((ValueType::Double, _)));
    let [low, high] = if is_double(instruction.destinations().next()) {
        [written.has(0), written.has(2)]
    } else {
        [written.count() > 0, written.count() > 1]
    };
    let (low, high) = (u8::from(low), u8::from(high));
    Mask(if is_double(instruction.sources().nth(position)) {
        low * 3 + high * 12
    } else {
        low + high * 2
    })
}
