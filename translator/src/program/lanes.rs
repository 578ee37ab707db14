//! Which lanes of its operands an instruction really uses.

use super::{Declaration, Dimension, Instruction, Layout, Mask, OperandKind, Program};
use crate::{Family, Opcode, Role, ValueType};

impl Program {
    /// The lanes of an operand that can affect what the instruction does. A lane is a position in
    /// the operand's swizzle, or in its immediate; for a destination, it is a component.
    pub fn lanes_used(&self, instruction: &Instruction, position: usize) -> Mask {
        let operand = &instruction.operands[position];
        match instruction.opcode.roles()[position] {
            Role::Destination(_) | Role::Memory => operand.mask(),
            Role::Resource => instruction.operands[0].mask(),
            Role::Source(value_type) => self.source_lanes(instruction, position, value_type),
            Role::Sampler | Role::Label | Role::Stream | Role::Interface => Mask(1),
        }
    }

    fn source_lanes(&self, instruction: &Instruction, position: usize, read: ValueType) -> Mask {
        use Opcode::*;
        let opcode = instruction.opcode.without_feedback();
        let written = instruction.destinations().fold(Mask(0), |all, (_, to)| all | to.mask());
        let earlier = &instruction.opcode.roles()[..position];
        let source = earlier.iter().filter(|role| matches!(role, Role::Source(_))).count();
        let dimension = || self.dimension_of(instruction);
        match (opcode, source) {
            (Dp2, _) | (Gather4Po | Gather4PoC | EvalSnapped, 1) => Mask::first(2),
            (Dp3, _) => Mask::first(3),
            (Dp4, _) | (StoreUavTyped, 1) => Mask::ALL,
            (StoreRaw, 1) | (StoreStructured, 2) => instruction.operands[0].mask(),
            (EvalSampleIndex, 1) | (LdRaw | LdStructured | StoreRaw | StoreStructured, _) => {
                Mask(1)
            }
            (SampleD, 1 | 2) | (Lod, 0) => Mask::first(dimension().coordinates()),
            (Ld, 0) if dimension() != Dimension::Buffer => dimension().address() | Mask(8),
            _ => match opcode.family() {
                Family::Sample | Family::Load | Family::Store | Family::Atomic if source == 0 => {
                    dimension().address()
                }
                Family::Sample | Family::Load | Family::Atomic | Family::Query | Family::Flow => {
                    Mask(1)
                }
                Family::Double => double_lanes(opcode, written, read),
                _ => written,
            },
        }
    }

    /// The declared dimension of the resource that an instruction reads or writes.
    fn dimension_of(&self, instruction: &Instruction) -> Dimension {
        let mut operands = instruction.roles();
        let resource = operands.find(|(role, _)| matches!(role, Role::Resource | Role::Memory));
        let wanted = resource.map(|(_, operand)| (operand.kind, operand.index(0)));
        let declared = self.declarations().find_map(|declaration| {
            let (kind, id, layout) = match *declaration {
                Declaration::Resource { slots, layout } => {
                    (OperandKind::Resource, slots.id, layout)
                }
                Declaration::Uav { slots, layout, .. } => (OperandKind::Uav, slots.id, layout),
                Declaration::SharedRaw { register, .. } => {
                    (OperandKind::Shared, register, Layout::Raw)
                }
                Declaration::SharedStructured { register, stride, .. } => {
                    (OperandKind::Shared, register, Layout::Structured { stride })
                }
                _ => return None,
            };
            (Some((kind, id)) == wanted).then_some(layout)
        });
        match declared {
            Some(Layout::Typed { dimension, .. }) => dimension,
            Some(Layout::Raw) => Dimension::RawBuffer,
            Some(Layout::Structured { .. }) => Dimension::StructuredBuffer,
            None => Dimension::Unknown,
        }
    }
}

/// Doubles fill pairs of lanes, and a 32-bit source has x for the first pair and y for the second.
fn double_lanes(opcode: Opcode, written: Mask, read: ValueType) -> Mask {
    let writes_doubles = opcode.roles()[0] == Role::Destination(ValueType::Double);
    match (writes_doubles, read) {
        (true, ValueType::Double) => written,
        (true, _) => written.lanes().map(|lane| lane / 2).collect(),
        (false, _) => Mask::first(2 * written.count().min(2)),
    }
}

impl Dimension {
    /// How many coordinates pick a place, without an array's layer.
    pub(crate) fn coordinates(self) -> usize {
        use Dimension::*;
        match self {
            Unknown => 4,
            Buffer | RawBuffer | Texture1d | Texture1dArray => 1,
            StructuredBuffer | Texture2d | Texture2dArray | Texture2dMs | Texture2dMsArray => 2,
            Texture3d | TextureCube | TextureCubeArray => 3,
        }
    }

    pub(crate) fn is_layered(self) -> bool {
        use Dimension::*;
        matches!(self, Texture1dArray | Texture2dArray | Texture2dMsArray | TextureCubeArray)
    }

    /// The lanes of an address, with an array's layer.
    pub(crate) fn address(self) -> Mask {
        Mask::first(self.coordinates() + usize::from(self.is_layered()))
    }
}
