//! A vertex shader that copies each attribute to the register that the next stage reads it from.

use crate::{SystemValue, Varying};
use d3d11::{Scalar, Semantic, Stage};
use translator::{
    Declaration, Dxbc, Element, Instruction, Mask, Model, Opcode, Operand, OperandKind, Precision,
    Program, Selection, SignatureValue, Signatures, Swizzle,
};

/// The input that holds the clip position.
pub fn position() -> Semantic {
    Semantic::new("CLIP_POSITION", 0)
}

/// The input that feeds a varying. A system value's name would mean something else there.
pub fn input_for(varying: &Varying) -> Semantic {
    Semantic::new(varying.semantic.name().trim_start_matches("SV_"), varying.semantic.index())
}

/// Whether a vertex shader hands it to the pixel shader, other than as the position.
pub fn is_fed(varying: &Varying) -> bool {
    use SystemValue::*;
    let passed = [ClipDistance, CullDistance, RenderTargetArrayIndex, ViewportArrayIndex];
    varying.location.is_some() && varying.system.is_none_or(|system| passed.contains(&system))
}

/// The shader that gives a position and the `fed` varyings to a stage with these `inputs`.
pub fn feeder<'a>(inputs: &[Varying], fed: impl Iterator<Item = &'a Varying> + Clone) -> Dxbc {
    let declared = inputs
        .iter()
        .find(|it| it.system == Some(SystemValue::Position))
        .and_then(|it| it.location);
    let is_free = |&register: &u32| fed.clone().all(|it| it.location != Some(register));
    let register = declared.or_else(|| (0..).find(is_free)).unwrap_or_default();
    let output = element(&Semantic::new("SV_Position", 0), Scalar::Float, register, Mask::ALL);
    let mut copies = vec![(
        position(),
        Element { system_value: SignatureValue::Position, ..output },
        translator::SystemValue::Position,
    )];
    for varying in fed {
        use translator::SystemValue as Declared;
        let (system_value, declared) = match varying.system {
            Some(SystemValue::ClipDistance) => {
                (SignatureValue::ClipDistance, Declared::ClipDistance)
            }
            Some(SystemValue::CullDistance) => {
                (SignatureValue::CullDistance, Declared::CullDistance)
            }
            Some(SystemValue::RenderTargetArrayIndex) => {
                (SignatureValue::RenderTargetArrayIndex, Declared::RenderTargetArrayIndex)
            }
            Some(SystemValue::ViewportArrayIndex) => {
                (SignatureValue::ViewportArrayIndex, Declared::ViewportArrayIndex)
            }
            _ => (SignatureValue::None, Declared::Undefined),
        };
        let output = element(
            &varying.semantic,
            varying.scalar,
            varying.location.unwrap_or_default(),
            Mask(varying.mask),
        );
        copies.push((input_for(varying), Element { system_value, ..output }, declared));
    }

    let mut program = Program::new(Stage::Vertex, Model { major: 5, minor: 0 });
    let mut signatures = Signatures::default();
    let declaration = |operand, system_value| translator::Varying {
        operand,
        system_value,
        generated: false,
        interpolation: None,
    };
    for (register, (semantic, output, system_value)) in (0..).zip(copies) {
        let input = element(&semantic, output.scalar, register, Mask::first(output.mask.count()));
        let first = output.mask.0.trailing_zeros() as usize;
        let lanes =
            [0, 1, 2, 3].map(|lane: usize| lane.saturating_sub(first).min(output.mask.count() - 1));
        let from = |selection| Operand::register(OperandKind::Input, &[register], selection);
        let to = Operand::register(
            OperandKind::Output,
            &[output.register],
            Selection::Mask(output.mask),
        );
        program.declare(Declaration::Input(declaration(
            from(Selection::Mask(input.mask)),
            translator::SystemValue::Undefined,
        )));
        program.declare(Declaration::Output(declaration(to.clone(), system_value)));
        program.instructions.push(Instruction::new(
            Opcode::Mov,
            [to, from(Selection::Swizzle(Swizzle::new(lanes)))],
        ));
        signatures.inputs.push(input);
        signatures.outputs.push(output);
    }
    program.instructions.push(Instruction::new(Opcode::Ret, []));
    Dxbc::new(program, signatures)
}

fn element(semantic: &Semantic, scalar: Scalar, register: u32, mask: Mask) -> Element {
    Element {
        name: semantic.name().into(),
        index: semantic.index(),
        system_value: SignatureValue::None,
        scalar,
        register,
        mask,
        used: mask,
        stream: 0,
        precision: Precision::Default,
    }
}
