//! Notices when a denormal double is read or made, on a driver that gets those wrong.

use super::{
    DENORMAL,
    arithmetic::{arguments, rounding},
};
use crate::spirv::{Editor, Type, Value, ids};
use d3d11::Scalar;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op, Word},
};

/// Scaling by two to this power makes normal every result that would round to a denormal.
const SCALE: u32 = 54;

/// What a driver does wrong with denormal doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DenormalFault {
    /// It takes them for zero, as operands and as results.
    Flushed,
    /// It keeps them, but has no fused multiply-add, and the lifter's emulation cannot round them.
    /// That ends in a division.
    Unfused,
}

/// Says whether the module has any doubles.
pub fn watch(editor: &mut Editor, fault: DenormalFault) -> bool {
    if !editor.declares(Capability::Float64) {
        return false;
    }
    let seen = editor.private_word();
    editor.rewrite(|editor, _, instruction| {
        editor.code.push(instruction.clone());
        let signs = match fault {
            DenormalFault::Flushed => {
                [denormal_operands(editor, &instruction), underflows(editor, &instruction)].concat()
            }
            DenormalFault::Unfused => {
                let divides = instruction.class.opcode == Op::FDiv;
                denormals(editor, instruction.result_id.filter(|_| divides))
            }
        };
        for sign in signs {
            let (before, one) = (editor.load_word(seen), editor.uint(1));
            let after = editor.select(sign, one, before);
            editor.store(seen, after);
        }
    });
    let flags = editor.storage_words(DENORMAL);
    editor.at_each_end(|editor| {
        let (index, one) = (editor.load_word(seen), editor.uint(1));
        editor.store_lanes(flags, index, 0, one);
    });
    true
}

fn denormal_operands(editor: &mut Editor, instruction: &Instruction) -> Vec<Value> {
    let compares = ["FOrd", "FUnord"].iter().any(|it| instruction.class.opname.starts_with(it));
    let computes = match editor.glsl_function(instruction) {
        Some(function) => function != Glsl::UnpackDouble2x32,
        None => rounding(editor, instruction).is_some(),
    };
    denormals(editor, arguments(instruction).into_iter().filter(|_| compares || computes))
}

/// Whether each double among some results is a denormal.
fn denormals(editor: &mut Editor, results: impl IntoIterator<Item = Word>) -> Vec<Value> {
    let doubles: Vec<_> = results.into_iter().flat_map(|id| doubles(editor, id)).collect();
    doubles.into_iter().map(|double| is_tiny(editor, double, 0)).collect()
}

/// Whether each lane of the result should be a denormal, by computing it again on a larger scale.
fn underflows(editor: &mut Editor, instruction: &Instruction) -> Vec<Value> {
    let scaled: &[usize] = match instruction.class.opcode {
        Op::FAdd | Op::FSub => &[0, 1],
        Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::Dot => &[0],
        _ if editor.glsl_function(instruction) == Some(Glsl::Fma) => &[2, 4],
        _ => return Vec::new(),
    };
    let Some(ty) = instruction.result_type.filter(|&ty| has_doubles(editor, ty)) else {
        return Vec::new();
    };
    let mut operands = instruction.operands.clone();
    for &position in scaled {
        operands[position] = Operand::IdRef(scale(editor, operands[position].unwrap_id_ref()));
    }
    let again = editor.emit(instruction.class.opcode, ty, operands);
    editor.decorate(again, Decoration::NoContraction, None);
    doubles(editor, again).into_iter().map(|double| is_tiny(editor, double, SCALE)).collect()
}

fn scale(editor: &mut Editor, id: Word) -> Word {
    let ty = editor.type_of(id).unwrap_or_default();
    let (op, double) = match editor.ty(ty) {
        Type::Vector { lane, .. } => (Op::VectorTimesScalar, lane),
        _ => (Op::FMul, ty),
    };
    let bits = Operand::LiteralBit64(2f64.powi(SCALE as i32).to_bits());
    let factor = editor.intern(Op::Constant, Some(double), vec![bits]);
    let product = editor.emit(op, ty, ids(&[id, factor]));
    editor.decorate(product, Decoration::NoContraction, None);
    product
}

/// Whether a double is not zero, and has a biased exponent of at most `exponent`.
fn is_tiny(editor: &mut Editor, double: Word, exponent: u32) -> Value {
    let halves = editor.halves(double);
    let [low, high] = [0, 1].map(|lane| editor.lane(halves, lane));
    let magnitude = editor.binary_with(Op::BitwiseAnd, high, u32::MAX >> 1);
    let is_small = editor.test_with(Op::ULessThan, magnitude, (exponent + 1) << 20);
    let either = editor.binary(Op::BitwiseOr, low, magnitude);
    let is_nonzero = editor.test_with(Op::INotEqual, either, 0);
    editor.binary(Op::LogicalAnd, is_small, is_nonzero)
}

fn has_doubles(editor: &Editor, ty: Word) -> bool {
    match editor.ty(ty) {
        Type::Vector { lane: part, .. } | Type::Matrix { column: part, .. } => {
            has_doubles(editor, part)
        }
        other => matches!(other, Type::Number { scalar: Scalar::Float, bits: 64 }),
    }
}

/// The doubles in a scalar, a vector or a matrix.
fn doubles(editor: &mut Editor, id: Word) -> Vec<Word> {
    let Some(ty) = editor.type_of(id).filter(|&ty| has_doubles(editor, ty)) else {
        return Vec::new();
    };
    let Some(parts) = editor.parts(ty) else { return vec![id] };
    let part = |(index, ty)| {
        let part = editor.extract(id, ty, index);
        doubles(editor, part)
    };
    (0..).zip(parts).flat_map(part).collect()
}
