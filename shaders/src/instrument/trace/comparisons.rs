//! What an instruction compares.

use super::Test;
use crate::instrument::arithmetic::arguments;
use crate::spirv::{Editor, Element, FLOAT, UINT, Value};
use d3d11::Scalar;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{GlslStd450Op as Glsl, Op},
};

/// The pairs of values whose order decides what an instruction gives.
pub fn compared(
    editor: &mut Editor,
    instruction: &Instruction,
    function: Option<Glsl>,
) -> Vec<(Test, [Value; 2])> {
    let (op, name) = (instruction.class.opcode, instruction.class.opname);
    let values: Vec<_> =
        arguments(instruction).into_iter().filter_map(|id| editor.value(id)).collect();
    let signed = (op as u32 >= Op::SGreaterThan as u32
        && instruction.class.opname.starts_with('S'))
        || matches!(function, Some(Glsl::SMin | Glsl::SMax | Glsl::SClamp));
    let test = match function {
        _ if op == Op::Switch || name.ends_with("Equal") && !name.contains("Than") => {
            Test::Equality
        }
        None | Some(Glsl::Step) => Test::Order,
        _ => Test::Choice,
    };
    let pairs = match (&values[..], function) {
        _ if op == Op::Switch => {
            let selector = editor.value(instruction.operands[0].unwrap_id_ref());
            let cases = instruction.operands.iter().filter_map(|it| match it {
                Operand::LiteralBit32(case) => Some([selector?, editor.uint(*case)]),
                _ => None,
            });
            cases.collect()
        }
        (&[a, b], _)
            if (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32)) =>
        {
            vec![[a, b]]
        }
        (
            &[a, b],
            Some(
                Glsl::Step
                | Glsl::FMin
                | Glsl::FMax
                | Glsl::NMin
                | Glsl::NMax
                | Glsl::SMin
                | Glsl::SMax
                | Glsl::UMin
                | Glsl::UMax,
            ),
        ) => vec![[a, b]],
        (&[x, low, high], Some(Glsl::FClamp | Glsl::NClamp | Glsl::SClamp | Glsl::UClamp)) => {
            vec![[x, low], [x, high]]
        }
        _ => Vec::new(),
    };
    let element = |value: Value| match value.element {
        FLOAT => FLOAT,
        _ if signed => Element::Number(Scalar::Int),
        _ => UINT,
    };
    pairs
        .into_iter()
        .map(|pair| (test, pair.map(|value| editor.cast(value, element(value)))))
        .collect()
}
