//! Which members of constant buffers the sides read.

use super::sides::Sides;
use d3d11::{Register, RegisterClass};
use shaders::{Member, Resource, Shader, constants_read};
use std::collections::BTreeSet;
use translator::{Dxbc, OperandKind};

/// Each slot of an original, or of the port alone, and the byte offsets that one shader reads in it.
/// There are none for a shader whose code cannot be followed.
pub struct Usage(Vec<(Resource, Option<Vec<u32>>)>);

impl Usage {
    pub fn of(sides: &Sides) -> Self {
        let slots = |shader: &Shader| -> Vec<_> {
            let read = shader.dxbc().and_then(operands_read);
            let read = read.or_else(|| shader.program().ok().map(constants_read));
            let original = sides.original(shader.stage()).unwrap_or(shader).interface();
            let slot = |own: &Resource| {
                let offsets = read
                    .as_ref()
                    .map(|read| read.iter().filter(|it| own.covers(it.0)).map(|it| it.1).collect());
                (original.resource(own.register).unwrap_or(own).clone(), offsets)
            };
            shader.interface().resources.iter().map(slot).collect()
        };
        Self(sides.originals.iter().chain(&sides.port).flat_map(slots).collect())
    }

    /// Whether any shader that has a buffer with the members of `slot` may read this one.
    pub fn reads(&self, slot: &Resource, member: &Member) -> bool {
        let bytes = member.offset..member.end().unwrap_or(u32::MAX);
        let mut alike = self.0.iter().filter(|(other, _)| other.members == slot.members);
        alike.any(|(_, read)| read.as_ref().is_none_or(|it| it.iter().any(|at| bytes.contains(at))))
    }
}

/// Bytecode names the constants that it reads, which spares a long shader its analysis. Model 5.1
/// names them by range, and gives `None`.
fn operands_read(Dxbc { program, .. }: &Dxbc) -> Option<BTreeSet<(Register, u32)>> {
    let mut read = BTreeSet::new();
    for instruction in &program.instructions {
        let operands = instruction.operands.iter().enumerate();
        for (at, operand) in operands.filter(|it| it.1.kind == OperandKind::ConstantBuffer) {
            let slot = (operand.index_count == 2).then(|| operand.index(0))?;
            let (register, start) = (
                Register::new(RegisterClass::Constants, slot),
                operand.index(1).saturating_mul(16),
            );
            let lanes = program.lanes_used(instruction, at).lanes();
            read.extend(lanes.map(|it| (register, start | (4 * operand.swizzle().get(it) as u32))));
        }
    }
    Some(read)
}
