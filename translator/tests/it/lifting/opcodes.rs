//! Every opcode, with every kind of view, in every stage.

use crate::properties::lifts_validly;
use crate::samples::shader;
use dxparity_translator::{
    Declaration, Dxbc, Family, Instruction, LiftOptions, Mask, Opcode, Operand, OperandKind, Role,
    Selection, Swizzle, lift,
};
use std::collections::BTreeSet;

/// The declarations of each stage.
const STAGES: [&str; 3] = [
    "ps_5_0\n dcl_input_ps linear v0.xyzw",
    "cs_5_0\n dcl_thread_group 1, 1, 1\n dcl_tgsm_raw g0, 16\n dcl_tgsm_structured g1, 8, 2",
    "gs_5_0\n dcl_inputprimitive point\n dcl_stream m0\n dcl_outputtopology pointlist\n dcl_maxout 2",
];

const DIMENSIONS: &str = "buffer texture1d texture1darray texture2d texture2darray texture3d \
    texturecube texturecubearray texture2dms(0) texture2dmsarray(4)";

/// A shader of a stage that declares views of each kind, and does nothing.
fn declare(stage: &str) -> Dxbc {
    let mut listing = format!(
        "{stage}\n dcl_temps 2\n dcl_sampler s0, mode_default\n dcl_resource_raw t0\n dcl_uav_raw u0
        dcl_resource_structured t1, 12\n dcl_uav_structured u1, 12\n"
    );
    let views = DIMENSIONS.split(' ').flat_map(|it| ["float", "sint", "uint"].map(|ty| (it, ty)));
    for (slot, (dimension, ty)) in (2..).zip(views) {
        let types = [ty; 4].join(",");
        listing += &format!("dcl_resource_{dimension} ({types}) t{slot}\n");
        if !dimension.contains("cube") && !dimension.contains("ms") {
            listing += &format!("dcl_uav_typed_{dimension} ({types}) u{slot}\n");
        }
    }
    shader(&listing)
}

fn register(kind: OperandKind, index: u32, selection: Selection) -> Operand {
    Operand::register(kind, &[index], selection)
}

fn views(shader: &Dxbc) -> Vec<(OperandKind, u32)> {
    let declared = shader.program.declarations().filter_map(|declaration| match *declaration {
        Declaration::Resource { slots, .. } => Some((OperandKind::Resource, slots.id)),
        Declaration::Uav { slots, .. } => Some((OperandKind::Uav, slots.id)),
        Declaration::SharedRaw { register, .. }
        | Declaration::SharedStructured { register, .. } => Some((OperandKind::Shared, register)),
        _ => None,
    });
    declared.chain([(OperandKind::Rasterizer, 0)]).collect()
}

/// An instruction, plain or with each modifier that it can take.
fn instruction(opcode: Opcode, (kind, slot): (OperandKind, u32), modified: bool) -> Instruction {
    let (all, swizzle) = (Selection::Mask(Mask::ALL), Selection::Swizzle(Swizzle::IDENTITY));
    let source = match opcode.family() {
        Family::Interpolate => OperandKind::Input,
        _ => OperandKind::Temp,
    };
    let operands = opcode.roles().iter().map(|role| match role {
        Role::Destination(_) => register(OperandKind::Temp, 1, all),
        Role::Source(_) => {
            Operand { negate: modified, absolute: modified, ..register(source, 0, swizzle) }
        }
        Role::Resource => register(kind, slot, swizzle),
        Role::Memory => register(kind, slot, all),
        Role::Sampler => register(OperandKind::Sampler, 0, Selection::None),
        Role::Stream | Role::Label | Role::Interface => {
            register(OperandKind::Stream, 0, Selection::None)
        }
    });
    let offset = modified.then_some([-8, 7, 1]);
    Instruction { saturate: modified, offset, ..Instruction::new(opcode, operands) }
}

#[test]
fn every_opcode_lifts_to_valid_code() {
    let is_tested_here =
        |opcode: &Opcode| opcode.is_executable() && opcode.family() != Family::Flow;
    let mut untried: BTreeSet<_> =
        Opcode::ALL.iter().copied().filter(|it| it.is_executable()).collect();
    for stage in STAGES {
        let mut shader = declare(stage);
        let (views, mut accepted) = (views(&shader), Vec::new());
        for opcode in Opcode::ALL.iter().copied().filter(is_tested_here) {
            let has_view =
                opcode.roles().iter().any(|role| matches!(role, Role::Resource | Role::Memory));
            for &view in if has_view { &views[..] } else { &views[..1] } {
                for modified in [false, true] {
                    shader.program.instructions = vec![instruction(opcode, view, modified)];
                    if lift(&shader, &LiftOptions::default()).is_ok() {
                        accepted.append(&mut shader.program.instructions);
                        untried.remove(&opcode);
                    }
                }
            }
        }
        shader.program.instructions = accepted;
        assert!(lifts_validly(&shader));
    }
    let flow = shader(include_str!("../../listings/flow.asm"));
    assert!(lifts_validly(&flow));
    untried.retain(|opcode| flow.program.instructions.iter().all(|ins| ins.opcode != *opcode));
    assert_eq!(untried, BTreeSet::new());
}
