//! SPIR-V's arithmetic in Direct3D's opcodes, spelt as FXC would, so that both have the same steps.

use super::trace_builder::{TraceBuilder, absolute, negated, number};
use crate::dataflow::Operand;
use crate::spirv::Editor;
use rspirv::{
    dr::Instruction,
    spirv::{GlslStd450Op as Glsl, Op},
};
use std::f32::consts::{LN_2, LOG2_E, PI};
use translator::Opcode::{self, *};

pub struct Formula {
    steps: Steps,
    /// Whether drivers differ from Direct3D for some operands, so that the result is logged too.
    pub is_loose: bool,
}

enum Steps {
    /// One opcode, on the same lane of each argument.
    One(Opcode),
    /// Anything else that makes a lane of the same lane of each argument.
    Lane(fn(&mut TraceBuilder, &[Operand]) -> Operand),
    /// Makes a result of some width of whole arguments. A matrix is its columns in a row.
    Whole(fn(&mut TraceBuilder, &[Vec<Operand>], usize) -> Vec<Operand>),
}

impl Formula {
    pub fn apply(
        &self,
        builder: &mut TraceBuilder,
        given: &[Vec<Operand>],
        width: usize,
    ) -> Vec<Operand> {
        // A scalar among vectors serves each lane.
        let lanes = |at: usize| Vec::from_iter(given.iter().map(|it| it[at % it.len()].clone()));
        match self.steps {
            Steps::One(opcode) => {
                builder.lanes(width, |builder, at| builder.all(opcode, lanes(at)))
            }
            Steps::Lane(steps) => builder.lanes(width, |builder, at| steps(builder, &lanes(at))),
            Steps::Whole(steps) => steps(builder, given, width),
        }
    }
}

pub fn formula(editor: &Editor, instruction: &Instruction) -> Option<Formula> {
    let op = instruction.class.opcode;
    let (exact, loose) = match editor.glsl_function(instruction) {
        Some(function) => (exact_function(function), loose_function(function)),
        None => (exact_operation(op), loose_operation(op)),
    };
    Some(Formula { is_loose: exact.is_none(), steps: exact.or(loose)? })
}

fn exact_operation(op: Op) -> Option<Steps> {
    use Steps::*;
    Some(match op {
        Op::Bitcast => Lane(|_, x| x[0].clone()),
        Op::FAdd => One(Add),
        Op::FSub => Lane(|builder, x| builder.op(Add, [&x[0], &negated(&x[1])])),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => One(Mul),
        Op::FDiv => One(Div),
        Op::FNegate => Lane(|builder, x| builder.op(Mov, [&negated(&x[0])])),
        Op::IAdd => One(Iadd),
        Op::ISub => Lane(|builder, x| builder.op(Iadd, [&x[0], &negated(&x[1])])),
        Op::IMul => Lane(|builder, x| builder.second(Imul, [&x[0], &x[1]])),
        Op::SNegate => One(Ineg),
        Op::BitwiseAnd | Op::LogicalAnd => One(And),
        Op::BitwiseOr | Op::LogicalOr => One(Or),
        Op::BitwiseXor | Op::LogicalNotEqual => One(Xor),
        Op::Not | Op::LogicalNot => One(Not),
        Op::BitCount => One(Countbits),
        Op::BitReverse => One(Bfrev),
        Op::ConvertSToF => One(Itof),
        Op::ConvertUToF => One(Utof),
        Op::Select => One(Movc),
        Op::FOrdEqual => One(Eq),
        Op::FUnordNotEqual => One(Ne),
        Op::FOrdLessThan => One(Lt),
        Op::FOrdGreaterThanEqual => One(Ge),
        Op::FOrdGreaterThan => Lane(|builder, x| builder.op(Lt, [&x[1], &x[0]])),
        Op::FOrdLessThanEqual => Lane(|builder, x| builder.op(Ge, [&x[1], &x[0]])),
        Op::IEqual | Op::LogicalEqual => One(Ieq),
        Op::INotEqual => One(Ine),
        Op::SLessThan => One(Ilt),
        Op::SGreaterThanEqual => One(Ige),
        Op::SGreaterThan => Lane(|builder, x| builder.op(Ilt, [&x[1], &x[0]])),
        Op::SLessThanEqual => Lane(|builder, x| builder.op(Ige, [&x[1], &x[0]])),
        Op::ULessThan => One(Ult),
        Op::UGreaterThanEqual => One(Uge),
        Op::UGreaterThan => Lane(|builder, x| builder.op(Ult, [&x[1], &x[0]])),
        Op::ULessThanEqual => Lane(|builder, x| builder.op(Uge, [&x[1], &x[0]])),
        Op::Any => Whole(|builder, x, _| fold(builder, Or, &x[0])),
        Op::All => Whole(|builder, x, _| fold(builder, And, &x[0])),
        Op::Dot => Whole(|builder, x, _| vec![builder.dot(&x[0], &x[1])]),
        Op::MatrixTimesVector => Whole(|builder, x, rows| {
            builder.lanes(rows, |builder, at| builder.dot(&row(&x[0], rows, at), &x[1]))
        }),
        Op::VectorTimesMatrix => Whole(|builder, x, columns| {
            builder.lanes(columns, |builder, at| builder.dot(&x[0], column(&x[1], x[0].len(), at)))
        }),
        Op::MatrixTimesMatrix => Whole(|builder, x, width| {
            let inner = (x[0].len() * x[1].len() / width).isqrt();
            let rows = x[0].len() / inner;
            builder.lanes(width, |builder, at| {
                builder.dot(&row(&x[0], rows, at % rows), column(&x[1], inner, at / rows))
            })
        }),
        _ => return None,
    })
}

fn loose_operation(op: Op) -> Option<Steps> {
    use Steps::*;
    Some(match op {
        Op::ConvertFToS => One(Ftoi),
        Op::ConvertFToU => One(Ftou),
        Op::FOrdNotEqual => One(Ne),
        Op::ShiftLeftLogical => One(Ishl),
        Op::ShiftRightLogical => One(Ushr),
        Op::ShiftRightArithmetic => One(Ishr),
        Op::UDiv => One(Udiv),
        Op::UMod => Lane(|builder, x| builder.second(Udiv, [&x[0], &x[1]])),
        Op::FMod => Lane(|builder, x| remainder(builder, RoundNi, x)),
        Op::FRem => Lane(|builder, x| remainder(builder, RoundZ, x)),
        Op::BitFieldUExtract => Lane(|builder, x| builder.op(Ubfe, [&x[2], &x[1], &x[0]])),
        Op::BitFieldSExtract => Lane(|builder, x| builder.op(Ibfe, [&x[2], &x[1], &x[0]])),
        Op::BitFieldInsert => Lane(|builder, x| builder.op(Bfi, [&x[3], &x[2], &x[1], &x[0]])),
        _ => return None,
    })
}

fn exact_function(function: Glsl) -> Option<Steps> {
    use Steps::*;
    Some(match function {
        Glsl::FAbs => Lane(|builder, x| builder.op(Mov, [&absolute(&x[0])])),
        Glsl::SAbs => Lane(|builder, x| builder.op(Imax, [&x[0], &negated(&x[0])])),
        Glsl::FMin | Glsl::NMin => One(Min),
        Glsl::FMax | Glsl::NMax => One(Max),
        Glsl::SMin => One(Imin),
        Glsl::SMax => One(Imax),
        Glsl::UMin => One(Umin),
        Glsl::UMax => One(Umax),
        Glsl::FClamp | Glsl::NClamp => Lane(|builder, x| match [&x[1], &x[2]].map(|it| it.value) {
            bounds if bounds == [0.0, 1.0].map(|it| number(it).value) => {
                builder.saturated(Mov, [&x[0]])
            }
            _ => clamp(builder, [Max, Min], x),
        }),
        Glsl::SClamp => Lane(|builder, x| clamp(builder, [Imax, Imin], x)),
        Glsl::UClamp => Lane(|builder, x| clamp(builder, [Umax, Umin], x)),
        Glsl::Floor => One(RoundNi),
        Glsl::Ceil => One(RoundPi),
        Glsl::Trunc => One(RoundZ),
        Glsl::RoundEven => One(RoundNe),
        Glsl::Fract => One(Frc),
        Glsl::Fma => One(Mad),
        Glsl::Sqrt => One(Sqrt),
        Glsl::InverseSqrt => One(Rsq),
        Glsl::Exp2 => One(Exp),
        Glsl::Log2 => One(Log),
        Glsl::Sin => One(Sincos),
        Glsl::Cos => Lane(|builder, x| builder.second(Sincos, [&x[0]])),
        Glsl::Radians => Lane(|builder, x| builder.op(Mul, [&x[0], &number(PI / 180.0)])),
        Glsl::Degrees => Lane(|builder, x| builder.op(Mul, [&x[0], &number(180.0 / PI)])),
        Glsl::Exp => Lane(|builder, x| power_of_two(builder, &x[0], &number(LOG2_E))),
        Glsl::Log => Lane(|builder, x| {
            let logarithm = builder.op(Log, [&x[0]]);
            builder.op(Mul, [&logarithm, &number(LN_2)])
        }),
        Glsl::Step => Lane(|builder, x| {
            let is_past = builder.op(Ge, [&x[1], &x[0]]);
            builder.op(And, [&is_past, &number(1.0)])
        }),
        Glsl::FMix => Lane(|builder, x| {
            let span = builder.op(Add, [&x[1], &negated(&x[0])]);
            builder.op(Mad, [&x[2], &span, &x[0]])
        }),
        Glsl::Length => Whole(|builder, x, _| length(builder, &x[0])),
        Glsl::Distance => Whole(|builder, x, _| {
            let apart = builder
                .lanes(x[0].len(), |builder, at| builder.op(Add, [&x[0][at], &negated(&x[1][at])]));
            length(builder, &apart)
        }),
        Glsl::Normalize => Whole(|builder, x, width| {
            let squared = builder.dot(&x[0], &x[0]);
            let scale = builder.op(Rsq, [&squared]);
            builder.lanes(width, |builder, at| builder.op(Mul, [&scale, &x[0][at]]))
        }),
        Glsl::Cross => Whole(|builder, x, _| {
            builder.lanes(3, |builder, at| {
                let (next, last) = ((at + 1) % 3, (at + 2) % 3);
                let product = builder.op(Mul, [&x[0][last], &x[1][next]]);
                builder.op(Mad, [&x[0][next], &x[1][last], &negated(&product)])
            })
        }),
        Glsl::Reflect => Whole(|builder, x, width| {
            let along = builder.dot(&x[0], &x[1]);
            let twice = negated(&builder.op(Add, [&along, &along]));
            builder.lanes(width, |builder, at| builder.op(Mad, [&x[1][at], &twice, &x[0][at]]))
        }),
        _ => return None,
    })
}

fn loose_function(function: Glsl) -> Option<Steps> {
    use Steps::*;
    Some(match function {
        Glsl::Round => One(RoundNe),
        Glsl::Pow => Lane(|builder, x| {
            let logarithm = builder.op(Log, [&x[0]]);
            power_of_two(builder, &logarithm, &x[1])
        }),
        Glsl::Tan => Lane(|builder, x| {
            let (sine, cosine) = (builder.op(Sincos, [&x[0]]), builder.second(Sincos, [&x[0]]));
            builder.op(Div, [&sine, &cosine])
        }),
        Glsl::SmoothStep => Lane(|builder, x| {
            let [span, past] = [&x[1], &x[2]].map(|it| builder.op(Add, [it, &negated(&x[0])]));
            let part = builder.saturated(Div, [&past, &span]);
            let bend = builder.op(Mad, [&part, &number(-2.0), &number(3.0)]);
            let squared = builder.op(Mul, [&part, &part]);
            builder.op(Mul, [&squared, &bend])
        }),
        _ => return None,
    })
}

fn fold(builder: &mut TraceBuilder, opcode: Opcode, lanes: &[Operand]) -> Vec<Operand> {
    Vec::from_iter(lanes.iter().cloned().reduce(|a, b| builder.op(opcode, [&a, &b])))
}

fn row(matrix: &[Operand], rows: usize, at: usize) -> Vec<Operand> {
    matrix.iter().skip(at).step_by(rows).cloned().collect()
}

fn column(matrix: &[Operand], rows: usize, at: usize) -> &[Operand] {
    &matrix[at * rows..][..rows]
}

fn clamp(builder: &mut TraceBuilder, [larger, smaller]: [Opcode; 2], x: &[Operand]) -> Operand {
    let raised = builder.op(larger, [&x[0], &x[1]]);
    builder.op(smaller, [&raised, &x[2]])
}

fn remainder(builder: &mut TraceBuilder, rounding: Opcode, x: &[Operand]) -> Operand {
    let quotient = builder.op(Div, [&x[0], &x[1]]);
    let whole = builder.op(rounding, [&quotient]);
    builder.op(Mad, [&negated(&x[1]), &whole, &x[0]])
}

fn power_of_two(builder: &mut TraceBuilder, a: &Operand, b: &Operand) -> Operand {
    let exponent = builder.op(Mul, [a, b]);
    builder.op(Exp, [&exponent])
}

fn length(builder: &mut TraceBuilder, vector: &[Operand]) -> Vec<Operand> {
    let squared = builder.dot(vector, vector);
    vec![builder.op(Sqrt, [&squared])]
}
