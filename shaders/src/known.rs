//! Makes a shader follow Direct3D where its language is known to depart from it.
//!
//! A check of the result shows what else differs. Only a user's word lets such a check pass.

use crate::{
    Error, Shader, Source,
    compile::{Code, Compiled},
    error::within,
    spirv::{Editor, Element, FLOAT, UINT, Unbound, Value, ids, operand_ids},
};
use d3d11::Scalar;
use ir::{Builder, Convertible, Hazard, Program};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{GlslStd450Op as Glsl, Op, Word},
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, sync::Arc};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// FXC turns a power into products up to about this exponent.
const MAX_PRODUCT: f32 = 8.0;

/// A kind of difference that a user may accept.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Known {
    /// The port rounds to the nearest half, where Direct3D truncates.
    HalfRounding,
    /// The port converts a float that the integer type cannot hold, where Direct3D saturates.
    Conversion,
    /// A side gives NaN, or the port's language does not say what becomes of one.
    Nan,
    /// The port's language leaves a result undefined in any other way.
    Undefined,
    /// A place is neither proved nor tested.
    Untested,
}

impl From<Hazard> for Known {
    fn from(hazard: Hazard) -> Self {
        match hazard {
            Hazard::Nan => Self::Nan,
            Hazard::Conversion => Self::Conversion,
            _ => Self::Undefined,
        }
    }
}

impl Known {
    /// The way in which a node of a SPIR-V program may depart from Direct3D.
    pub fn at(program: &Program, value: ir::Value) -> Option<Self> {
        match program[value].op {
            ir::Op::ToNearestHalf => Some(Self::HalfRounding),
            ir::Op::Defined(hazard) => Some(hazard.into()),
            ir::Op::UMin | ir::Op::IMin => {
                let mut bounds =
                    program[value].operands.iter().filter_map(|&it| program.literal(it));
                bounds.any(|it| Convertible::limits().contains(&it)).then_some(Self::Conversion)
            }
            _ => None,
        }
    }
}

impl Shader {
    /// The same shader, following Direct3D in these ways. Bytecode does so already.
    pub fn accepting(&self, kinds: &BTreeSet<Known>) -> Result<Self, Error> {
        // The IR has Direct3D's conversions as they are, where SPIR-V has to spell them out.
        let is_spelt = |kind| matches!(kind, Known::HalfRounding | Known::Conversion);
        let plain = self.mended(|kind| kinds.contains(&kind) && !is_spelt(kind))?;
        let program = plain
            .program()
            .map(|it| it.rewrite(|builder, op, operands| mend_node(builder, op, operands, kinds)));
        let mut shader = plain.mended(|kind| kinds.contains(&kind) && is_spelt(kind))?;
        shader.compiled.source =
            self.source().map(|it| Source { accepted: kinds.clone(), ..it.clone() });
        Ok(if self.dxbc().is_some() { shader } else { shader.with_program(program) })
    }

    fn mended(&self, is_accepted: impl Fn(Known) -> bool) -> Result<Self, Error> {
        let mut code = self.compiled.code.clone();
        if let Code::Spirv(module) = &mut code {
            let mut editor = within(self.name(), || Editor::parse(&module.words))?;
            let mut unclamped = FxHashMap::default();
            editor.rewrite(|editor, _, mut instruction| {
                let result = mend(editor, &mut instruction, &mut unclamped, &is_accepted);
                editor.code.push(match result {
                    Some(value) => Instruction::new(
                        Op::CopyObject,
                        instruction.result_type,
                        instruction.result_id,
                        ids(&[value.id]),
                    ),
                    None => instruction,
                });
            });
            *module = Arc::new(Unbound { words: editor.finish(), ..Unbound::clone(module) });
        }
        Ok(Self::new(Compiled { code, ..self.compiled.clone() }, self.binding.clone()))
    }
}

fn mend_node(
    builder: &mut Builder,
    op: ir::Op,
    operands: &[ir::Value],
    kinds: &BTreeSet<Known>,
) -> Option<ir::Value> {
    use ir::Op::{Defined, IMin, Max, Min, ToHalf, ToInt, ToNearestHalf, ToUint, UMin};
    // The other operand of a minimum or maximum with one of some bounds.
    let within = |builder: &Builder, operands: &[ir::Value], bounds: &[u32]| {
        let at = operands
            .iter()
            .position(|&it| builder.literal(it).is_some_and(|it| bounds.contains(&it)))?;
        operands.get(1 - at).copied()
    };
    match op {
        ToNearestHalf if kinds.contains(&Known::HalfRounding) => Some(builder.op(ToHalf, operands)),
        Defined(hazard) if kinds.contains(&hazard.into()) => Some(operands[1]),
        _ if !kinds.contains(&Known::Conversion) => None,
        UMin | IMin => within(builder, operands, &Convertible::limits())
            .filter(|&it| matches!(builder[it].op, ToInt | ToUint)),
        ToInt | ToUint => {
            let (mut value, [least, greatest]) = (operands[0], limits(op == ToInt));
            while let Defined(_) = builder[value].op {
                value = builder[value].operands[1];
            }
            for (op, bound) in [(Min, greatest), (Max, least)] {
                value = within(builder, &builder[value].operands, &[bound])
                    .filter(|_| builder[value].op == op)?;
            }
            Some(builder.op(op, &[value]))
        }
        _ => None,
    }
}

/// The bits of the least and the greatest float that convert.
fn limits(is_signed: bool) -> [u32; 2] {
    let floats = if is_signed { Convertible::INT } else { Convertible::UINT };
    [floats.least, floats.greatest()].map(f32::to_bits)
}

/// Changes an instruction, or emits what replaces its result. `unclamped` holds the operand of each
/// clamp to the limits of a conversion.
fn mend(
    editor: &mut Editor,
    instruction: &mut Instruction,
    unclamped: &mut FxHashMap<Word, Word>,
    is_accepted: impl Fn(Known) -> bool,
) -> Option<Value> {
    let (op, function) = (instruction.class.opcode, editor.glsl_function(instruction));
    let operands: Vec<_> = operand_ids(instruction).skip(usize::from(function.is_some())).collect();
    let (result, first) =
        (editor.value(instruction.result_id?)?, editor.value(*operands.first()?)?);
    let second = operands.get(1).and_then(|&it| editor.value(it));
    if let (Some(Glsl::FClamp | Glsl::NClamp), &[x, low, high]) = (function, &operands[..])
        && [false, true]
            .iter()
            .any(|&it| limits(it).map(Some) == [low, high].map(|it| uniform_word(editor, it)))
    {
        unclamped.insert(result.id, unclamped.get(&x).copied().unwrap_or(x));
    }
    let mut call =
        |function: Glsl| instruction.operands[1] = Operand::LiteralExtInstInteger(function as u32);
    match (op, function) {
        (_, Some(Glsl::PackHalf2x16)) if is_accepted(Known::HalfRounding) => {
            instruction.operands[2] = Operand::IdRef(truncated(editor, first).id);
        }
        (Op::ConvertFToS | Op::ConvertFToU, _) if is_accepted(Known::Conversion) => {
            let x = Value { id: unclamped.get(&first.id).copied().unwrap_or(first.id), ..first };
            let converted = saturated(editor, x, op == Op::ConvertFToS);
            return Some(editor.cast(converted, result.element));
        }
        (_, Some(Glsl::FMin)) if is_accepted(Known::Nan) => call(Glsl::NMin),
        (_, Some(Glsl::FMax)) if is_accepted(Known::Nan) => call(Glsl::NMax),
        (_, Some(Glsl::FClamp)) if is_accepted(Known::Nan) => call(Glsl::NClamp),
        _ if !is_accepted(Known::Undefined) => {}
        (_, Some(Glsl::Round)) => call(Glsl::RoundEven),
        (_, Some(Glsl::Pow)) => {
            let exponent = f32::from_bits(uniform_word(editor, operands[1])?);
            let factors = (exponent.fract() == 0.0 && (1.0..=MAX_PRODUCT).contains(&exponent))
                .then_some(exponent as u32)?;
            return Some(
                (1..factors).fold(first, |product, _| editor.binary(Op::FMul, product, first)),
            );
        }
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _) => {
            instruction.operands[1] =
                Operand::IdRef(editor.binary_with(Op::BitwiseAnd, second?, 31).id);
        }
        (Op::SMod, _) => return Some(editor.apply(Op::SRem, result.element, &[first, second?])),
        _ => {}
    }
    None
}

/// The word in each lane of a constant, if they are all the same.
fn uniform_word(editor: &Editor, id: Word) -> Option<u32> {
    let constant = editor.global(id)?;
    match constant.class.opcode {
        Op::ConstantNull => Some(0),
        Op::ConstantComposite => {
            let words: BTreeSet<_> =
                operand_ids(constant).map(|it| uniform_word(editor, it)).collect();
            crate::bind::only(words.into_iter())?
        }
        _ => editor.literal(id),
    }
}

/// The next float towards zero that a half holds exactly. An infinity or a NaN stays.
fn truncated(editor: &mut Editor, x: Value) -> Value {
    const TINIEST: f32 = 1.0 / (1 << 24) as f32;
    let bits = editor.cast(x, UINT);
    let (sign, size) = (
        editor.binary_with(Op::BitwiseAnd, bits, 1 << 31),
        editor.binary_with(Op::BitwiseAnd, bits, !0 >> 1),
    );
    let normal = editor.binary_with(Op::BitwiseAnd, size, !0 << 13);
    let magnitude = editor.cast(size, FLOAT);
    let steps = editor.binary_with(Op::FMul, magnitude, TINIEST.recip().to_bits());
    let steps = editor.glsl(Glsl::Trunc, steps);
    let denormal = editor.binary_with(Op::FMul, steps, TINIEST.to_bits());
    let greatest = editor.filled(size, 65504f32.to_bits());
    let mut result = editor.cast(denormal, UINT);
    for (from, value) in [(1024.0 * TINIEST, normal), (65504.0, greatest), (f32::INFINITY, size)] {
        let reaches = editor.test_with(Op::UGreaterThanEqual, size, from.to_bits());
        result = editor.select(reaches, value, result);
    }
    let signed = editor.binary(Op::BitwiseOr, result, sign);
    editor.cast(signed, FLOAT)
}

/// A conversion that gives 0 for a NaN, and the nearest integer for what is out of range.
fn saturated(editor: &mut Editor, x: Value, is_signed: bool) -> Value {
    let (op, scalar, ends) = match is_signed {
        true => (Op::ConvertFToS, Scalar::Int, [1 << 31, !0 >> 1]),
        false => (Op::ConvertFToU, Scalar::Uint, [0, !0]),
    };
    let tests = [Op::FOrdLessThan, Op::FOrdGreaterThan].into_iter().zip(limits(is_signed));
    let tests: Vec<_> = tests.map(|(test, limit)| editor.test_with(test, x, limit)).collect();
    let (is_nan, zero) = (editor.apply(Op::IsNan, Element::Bool, &[x]), editor.filled(x, 0));
    let safe = [is_nan, tests[0], tests[1]]
        .into_iter()
        .fold(x, |x, is_out| editor.select(is_out, zero, x));
    let converted = editor.apply(op, Element::Number(scalar), &[safe]);
    tests.into_iter().zip(ends).fold(converted, |result, (is_out, end)| {
        let end = editor.filled(result, end);
        editor.select(is_out, end, result)
    })
}
