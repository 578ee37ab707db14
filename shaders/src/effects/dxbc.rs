//! The effects of bytecode.

use super::{Access, Derivative, Effects, Memory};
use d3d11::{Register, RegisterClass};
use std::cmp::Ordering;
use translator::{Declaration, Family, Opcode, Operand, OperandKind, Program, Role};

impl Effects {
    pub(crate) fn of_program(program: &Program) -> Self {
        use Opcode::*;
        let tests_early = program
            .declarations()
            .any(|it| matches!(it, Declaration::GlobalFlags(flags) if flags.early_depth_stencil()));
        let has_side_streams =
            program.declarations().any(|it| matches!(it, Declaration::Stream(1..)));
        let mut effects = Self { tests_early, has_side_streams, ..Self::default() };
        for instruction in &program.instructions {
            let opcode = instruction.opcode;
            effects.discards |= opcode == Discard;
            effects.derivatives.extend(match opcode {
                DerivRtx | DerivRty => Some(Derivative::Either),
                DerivRtxCoarse | DerivRtyCoarse => Some(Derivative::Coarse),
                DerivRtxFine | DerivRtyFine => Some(Derivative::Fine),
                _ => None,
            });
            effects.orders_group_memory |=
                instruction.barrier.threads && instruction.barrier.shared;
            for (role, operand) in instruction.roles() {
                match operand.kind {
                    OperandKind::DepthGreaterEqual => {
                        effects.depth_promise = Some(Ordering::Greater)
                    }
                    OperandKind::DepthLessEqual => effects.depth_promise = Some(Ordering::Less),
                    OperandKind::Resource => effects.counts_samples |= opcode == SampleInfo,
                    _ => {}
                }
                let access = match (role, opcode.family()) {
                    (Role::Resource, Family::Load) => Access::Read,
                    (Role::Memory, Family::Atomic) => Access::Atomic,
                    (Role::Memory, _) => Access::Write,
                    _ => continue,
                };
                let memory = memory(program, operand).map(|memory| match (memory, opcode) {
                    (Memory::View(view), ImmAtomicAlloc | ImmAtomicConsume) => {
                        Memory::Counter(view)
                    }
                    _ => memory,
                });
                effects.accesses.extend(memory.map(|it| (it, access)));
            }
        }
        effects
    }
}

fn memory(program: &Program, operand: &Operand) -> Option<Memory> {
    match operand.kind {
        OperandKind::Shared => Some(Memory::Group),
        OperandKind::Uav => program.declarations().find_map(|declaration| match declaration {
            Declaration::Uav { slots, .. } if slots.id == operand.index(0) => {
                let class = RegisterClass::Unordered;
                Some(Memory::View(Register { class, space: slots.space, index: slots.first }))
            }
            _ => None,
        }),
        _ => None,
    }
}
