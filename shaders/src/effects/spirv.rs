//! The effects of a SPIR-V module.

use super::{Access, Derivative, Effects, Memory};
use crate::spirv::{Editor, Origins, Type, loose_indices, operand_ids};
use d3d11::{DescriptorKind, RegisterClass};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{ExecutionMode, MemorySemantics, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

impl Effects {
    /// The editor's descriptors must be set.
    pub(crate) fn of_module(editor: &Editor) -> Self {
        let has = |mode| {
            editor
                .module
                .execution_modes
                .iter()
                .any(|it| it.operands[1] == Operand::ExecutionMode(mode))
        };
        let promises = [
            (ExecutionMode::DepthLess, Ordering::Less),
            (ExecutionMode::DepthUnchanged, Ordering::Equal),
            (ExecutionMode::DepthGreater, Ordering::Greater),
        ];
        let is_of_subgroups = |capability: &Instruction| {
            format!("{:?}", capability.operands).to_lowercase().contains("group")
        };
        let mut effects = Self {
            tests_early: has(ExecutionMode::EarlyFragmentTests),
            depth_promise: promises.into_iter().find(|it| has(it.0)).map(|it| it.1),
            may_stray: !loose_indices(editor).is_empty(),
            uses_subgroups: editor.module.capabilities.iter().any(is_of_subgroups),
            ..Self::default()
        };
        let (origins, memories) = (Origins::new(editor), memories(editor));
        // WGSL's compiler clears the group's memory and waits, which orders nothing of the port's own.
        let mut is_clearing = false;
        let mut waits = false;
        for instruction in editor.instructions() {
            let op = instruction.class.opcode;
            let mut operands = operand_ids(instruction);
            if let Some((access, pointer)) = access(editor, instruction).zip(operands.next()) {
                for &memory in origins.of(pointer).iter().filter_map(|id| memories.get(id)) {
                    effects.accesses.insert((memory, access));
                }
                let stored = operands.next().and_then(|id| editor.global(id));
                is_clearing |= memories.get(&pointer) == Some(&Memory::Group)
                    && stored.is_some_and(|it| it.class.opcode == Op::ConstantNull);
            }
            match op {
                Op::ControlBarrier if is_clearing => is_clearing = false,
                Op::ControlBarrier | Op::MemoryBarrier => {
                    waits |= op == Op::ControlBarrier;
                    effects.orders_group_memory |= covers_group_memory(editor, instruction);
                }
                Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => {
                    effects.discards = true
                }
                Op::ImageQuerySamples => effects.counts_samples = true,
                Op::EmitStreamVertex => {
                    let stream = operand_ids(instruction).next().and_then(|id| editor.literal(id));
                    effects.has_side_streams |= stream != Some(0);
                }
                _ => effects.derivatives.extend(derivative(op)),
            }
        }
        effects.orders_group_memory &= waits;
        effects
    }
}

/// Whether a barrier's semantics include the group's memory.
pub(crate) fn covers_group_memory(editor: &Editor, barrier: &Instruction) -> bool {
    let semantics = operand_ids(barrier).last().and_then(|id| editor.literal(id));
    semantics.is_some_and(|bits| bits & MemorySemantics::WORKGROUP_MEMORY.bits() != 0)
}

/// The variables that several invocations can write.
fn memories(editor: &Editor) -> FxHashMap<Word, Memory> {
    let view = |id| {
        let own = editor.descriptor(id)?;
        let memory =
            if own.kind == DescriptorKind::Counter { Memory::Counter } else { Memory::View };
        (own.register.class == RegisterClass::Unordered).then_some(memory(own.register))
    };
    let variables = editor.variables().into_iter();
    variables
        .filter_map(|it| match it.class {
            StorageClass::Workgroup => Some((it.id, Memory::Group)),
            _ => Some((it.id, view(it.id)?)),
        })
        .collect()
}

/// What an instruction does to its first operand.
fn access(editor: &Editor, instruction: &Instruction) -> Option<Access> {
    match instruction.class.opcode {
        // This loads a handle, and no texel.
        Op::Load if matches!(editor.ty(instruction.result_type?), Type::Image(_)) => None,
        Op::Load | Op::AtomicLoad | Op::ImageRead => Some(Access::Read),
        Op::Store | Op::AtomicStore | Op::ImageWrite | Op::CopyMemory => Some(Access::Write),
        _ => instruction.class.opname.starts_with("Atomic").then_some(Access::Atomic),
    }
}

fn derivative(op: Op) -> Option<Derivative> {
    match op {
        Op::DPdx | Op::DPdy | Op::Fwidth => Some(Derivative::Either),
        Op::DPdxCoarse | Op::DPdyCoarse | Op::FwidthCoarse => Some(Derivative::Coarse),
        Op::DPdxFine | Op::DPdyFine | Op::FwidthFine => Some(Derivative::Fine),
        _ => None,
    }
}
