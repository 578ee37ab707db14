//! The `SFI0` chunk: the optional features that Direct3D checks before it accepts a shader.

use crate::{Declaration, Dxbc, Instruction, Opcode, OperandKind, Program};

/// A bit of `dcl_globalFlags`, and the feature that goes with it: doubles, raw buffers in model 4,
/// minimum precision, and the two extensions of Direct3D 11.1.
const BY_GLOBAL_FLAG: [(u16, u64); 5] = [(1, 0x1), (3, 0x2), (5, 0x10), (6, 0x20), (7, 0x40)];
const MANY_UAVS: u64 = 0x8;
const TILED_RESOURCES: u64 = 0x100;
const STENCIL_REF: u64 = 0x200;
const INNER_COVERAGE: u64 = 0x400;
const TYPED_LOAD_FORMATS: u64 = 0x800;
const RASTERIZER_ORDER: u64 = 0x1000;

pub(super) fn required(program: &Program) -> u64 {
    let flag = |needed: bool, feature: u64| if needed { feature } else { 0 };
    let declared = program.declarations().map(|declaration| match declaration {
        Declaration::GlobalFlags(flags) => BY_GLOBAL_FLAG
            .iter()
            .fold(0, |all, &(bit, feature)| all | flag(flags.0 >> bit & 1 != 0, feature)),
        Declaration::Uav { slots, flags, .. } => {
            flag(slots.last >= 8, MANY_UAVS) | flag(flags.rasterizer_ordered, RASTERIZER_ORDER)
        }
        Declaration::Output(to) => flag(to.operand.kind == OperandKind::StencilRef, STENCIL_REF),
        Declaration::Input(from) => {
            flag(from.operand.kind == OperandKind::InnerCoverage, INNER_COVERAGE)
        }
        _ => 0,
    });
    let used = program.instructions.iter().map(|instruction| {
        let is_tiled = instruction.opcode.without_feedback() != instruction.opcode;
        flag(is_tiled, TILED_RESOURCES) | flag(loads_past_x(instruction), TYPED_LOAD_FORMATS)
    });
    declared.chain(used).fold(0, |all, feature| all | feature)
}

/// Whether it loads more of a typed UAV than the one channel that every device can.
fn loads_past_x(instruction: &Instruction) -> bool {
    let [to, .., view] = &instruction.operands[..] else { return false };
    instruction.opcode.without_feedback() == Opcode::LdUavTyped
        && to.mask().lanes().any(|lane| view.swizzle().get(lane) != 0)
}

impl Dxbc {
    /// Whether it asks to load from UAVs of formats other than those of one 32-bit channel.
    pub(crate) fn loads_any_format(&self) -> bool {
        let features = self.chunks().find(|chunk| &chunk.tag == b"SFI0");
        let flags = features.and_then(|chunk| chunk.word(0).ok());
        flags.is_some_and(|flags| u64::from(flags) & TYPED_LOAD_FORMATS != 0)
    }
}
