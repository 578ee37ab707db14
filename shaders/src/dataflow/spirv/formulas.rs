//! SPIR-V's arithmetic in Direct3D's opcodes, spelt as FXC would, so that both have the same steps.

use super::pen::{Pen, absolute, negated, number};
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
    Lane(fn(&mut Pen, &[Operand]) -> Operand),
    /// Makes a result of some width of whole arguments. A matrix is its columns in a row.
    Whole(fn(&mut Pen, &[Vec<Operand>], usize) -> Vec<Operand>),
}

impl Formula {
    pub fn apply(&self, pen: &mut Pen, given: &[Vec<Operand>], width: usize) -> Vec<Operand> {
        // A scalar among vectors serves each lane.
        let lanes = |at: usize| Vec::from_iter(given.iter().map(|it| it[at % it.len()].clone()));
        match self.steps {
            Steps::One(opcode) => pen.lanes(width, |pen, at| pen.all(opcode, lanes(at))),
            Steps::Lane(steps) => pen.lanes(width, |pen, at| steps(pen, &lanes(at))),
            Steps::Whole(steps) => steps(pen, given, width),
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
        Op::FSub => Lane(|pen, x| pen.op(Add, [&x[0], &negated(&x[1])])),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => One(Mul),
        Op::FDiv => One(Div),
        Op::FNegate => Lane(|pen, x| pen.op(Mov, [&negated(&x[0])])),
        Op::IAdd => One(Iadd),
        Op::ISub => Lane(|pen, x| pen.op(Iadd, [&x[0], &negated(&x[1])])),
        Op::IMul => Lane(|pen, x| pen.second(Imul, [&x[0], &x[1]])),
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
        Op::FOrdGreaterThan => Lane(|pen, x| pen.op(Lt, [&x[1], &x[0]])),
        Op::FOrdLessThanEqual => Lane(|pen, x| pen.op(Ge, [&x[1], &x[0]])),
        Op::IEqual | Op::LogicalEqual => One(Ieq),
        Op::INotEqual => One(Ine),
        Op::SLessThan => One(Ilt),
        Op::SGreaterThanEqual => One(Ige),
        Op::SGreaterThan => Lane(|pen, x| pen.op(Ilt, [&x[1], &x[0]])),
        Op::SLessThanEqual => Lane(|pen, x| pen.op(Ige, [&x[1], &x[0]])),
        Op::ULessThan => One(Ult),
        Op::UGreaterThanEqual => One(Uge),
        Op::UGreaterThan => Lane(|pen, x| pen.op(Ult, [&x[1], &x[0]])),
        Op::ULessThanEqual => Lane(|pen, x| pen.op(Uge, [&x[1], &x[0]])),
        Op::Any => Whole(|pen, x, _| fold(pen, Or, &x[0])),
        Op::All => Whole(|pen, x, _| fold(pen, And, &x[0])),
        Op::Dot => Whole(|pen, x, _| vec![pen.dot(&x[0], &x[1])]),
        Op::MatrixTimesVector => {
            Whole(|pen, x, rows| pen.lanes(rows, |pen, at| pen.dot(&row(&x[0], rows, at), &x[1])))
        }
        Op::VectorTimesMatrix => Whole(|pen, x, columns| {
            pen.lanes(columns, |pen, at| pen.dot(&x[0], column(&x[1], x[0].len(), at)))
        }),
        Op::MatrixTimesMatrix => Whole(|pen, x, width| {
            let inner = (x[0].len() * x[1].len() / width).isqrt();
            let rows = x[0].len() / inner;
            pen.lanes(width, |pen, at| {
                pen.dot(&row(&x[0], rows, at % rows), column(&x[1], inner, at / rows))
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
        Op::UMod => Lane(|pen, x| pen.second(Udiv, [&x[0], &x[1]])),
        Op::FMod => Lane(|pen, x| remainder(pen, RoundNi, x)),
        Op::FRem => Lane(|pen, x| remainder(pen, RoundZ, x)),
        Op::BitFieldUExtract => Lane(|pen, x| pen.op(Ubfe, [&x[2], &x[1], &x[0]])),
        Op::BitFieldSExtract => Lane(|pen, x| pen.op(Ibfe, [&x[2], &x[1], &x[0]])),
        Op::BitFieldInsert => Lane(|pen, x| pen.op(Bfi, [&x[3], &x[2], &x[1], &x[0]])),
        _ => return None,
    })
}

fn exact_function(function: Glsl) -> Option<Steps> {
    use Steps::*;
    Some(match function {
        Glsl::FAbs => Lane(|pen, x| pen.op(Mov, [&absolute(&x[0])])),
        Glsl::SAbs => Lane(|pen, x| pen.op(Imax, [&x[0], &negated(&x[0])])),
        Glsl::FMin | Glsl::NMin => One(Min),
        Glsl::FMax | Glsl::NMax => One(Max),
        Glsl::SMin => One(Imin),
        Glsl::SMax => One(Imax),
        Glsl::UMin => One(Umin),
        Glsl::UMax => One(Umax),
        Glsl::FClamp | Glsl::NClamp => Lane(|pen, x| match [&x[1], &x[2]].map(|it| it.value) {
            bounds if bounds == [0.0, 1.0].map(|it| number(it).value) => {
                pen.saturated(Mov, [&x[0]])
            }
            _ => clamp(pen, [Max, Min], x),
        }),
        Glsl::SClamp => Lane(|pen, x| clamp(pen, [Imax, Imin], x)),
        Glsl::UClamp => Lane(|pen, x| clamp(pen, [Umax, Umin], x)),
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
        Glsl::Cos => Lane(|pen, x| pen.second(Sincos, [&x[0]])),
        Glsl::Radians => Lane(|pen, x| pen.op(Mul, [&x[0], &number(PI / 180.0)])),
        Glsl::Degrees => Lane(|pen, x| pen.op(Mul, [&x[0], &number(180.0 / PI)])),
        Glsl::Exp => Lane(|pen, x| power_of_two(pen, &x[0], &number(LOG2_E))),
        Glsl::Log => Lane(|pen, x| {
            let logarithm = pen.op(Log, [&x[0]]);
            pen.op(Mul, [&logarithm, &number(LN_2)])
        }),
        Glsl::Step => Lane(|pen, x| {
            let is_past = pen.op(Ge, [&x[1], &x[0]]);
            pen.op(And, [&is_past, &number(1.0)])
        }),
        Glsl::FMix => Lane(|pen, x| {
            let span = pen.op(Add, [&x[1], &negated(&x[0])]);
            pen.op(Mad, [&x[2], &span, &x[0]])
        }),
        Glsl::Length => Whole(|pen, x, _| length(pen, &x[0])),
        Glsl::Distance => Whole(|pen, x, _| {
            let apart =
                pen.lanes(x[0].len(), |pen, at| pen.op(Add, [&x[0][at], &negated(&x[1][at])]));
            length(pen, &apart)
        }),
        Glsl::Normalize => Whole(|pen, x, width| {
            let squared = pen.dot(&x[0], &x[0]);
            let scale = pen.op(Rsq, [&squared]);
            pen.lanes(width, |pen, at| pen.op(Mul, [&scale, &x[0][at]]))
        }),
        Glsl::Cross => Whole(|pen, x, _| {
            pen.lanes(3, |pen, at| {
                let (next, last) = ((at + 1) % 3, (at + 2) % 3);
                let product = pen.op(Mul, [&x[0][last], &x[1][next]]);
                pen.op(Mad, [&x[0][next], &x[1][last], &negated(&product)])
            })
        }),
        Glsl::Reflect => Whole(|pen, x, width| {
            let along = pen.dot(&x[0], &x[1]);
            let twice = negated(&pen.op(Add, [&along, &along]));
            pen.lanes(width, |pen, at| pen.op(Mad, [&x[1][at], &twice, &x[0][at]]))
        }),
        _ => return None,
    })
}

fn loose_function(function: Glsl) -> Option<Steps> {
    use Steps::*;
    Some(match function {
        Glsl::Round => One(RoundNe),
        Glsl::Pow => Lane(|pen, x| {
            let logarithm = pen.op(Log, [&x[0]]);
            power_of_two(pen, &logarithm, &x[1])
        }),
        Glsl::Tan => Lane(|pen, x| {
            let (sine, cosine) = (pen.op(Sincos, [&x[0]]), pen.second(Sincos, [&x[0]]));
            pen.op(Div, [&sine, &cosine])
        }),
        Glsl::SmoothStep => Lane(|pen, x| {
            let [span, past] = [&x[1], &x[2]].map(|it| pen.op(Add, [it, &negated(&x[0])]));
            let part = pen.saturated(Div, [&past, &span]);
            let bend = pen.op(Mad, [&part, &number(-2.0), &number(3.0)]);
            let squared = pen.op(Mul, [&part, &part]);
            pen.op(Mul, [&squared, &bend])
        }),
        _ => return None,
    })
}

fn fold(pen: &mut Pen, opcode: Opcode, lanes: &[Operand]) -> Vec<Operand> {
    Vec::from_iter(lanes.iter().cloned().reduce(|a, b| pen.op(opcode, [&a, &b])))
}

fn row(matrix: &[Operand], rows: usize, at: usize) -> Vec<Operand> {
    matrix.iter().skip(at).step_by(rows).cloned().collect()
}

fn column(matrix: &[Operand], rows: usize, at: usize) -> &[Operand] {
    &matrix[at * rows..][..rows]
}

fn clamp(pen: &mut Pen, [larger, smaller]: [Opcode; 2], x: &[Operand]) -> Operand {
    let raised = pen.op(larger, [&x[0], &x[1]]);
    pen.op(smaller, [&raised, &x[2]])
}

fn remainder(pen: &mut Pen, rounding: Opcode, x: &[Operand]) -> Operand {
    let quotient = pen.op(Div, [&x[0], &x[1]]);
    let whole = pen.op(rounding, [&quotient]);
    pen.op(Mad, [&negated(&x[1]), &whole, &x[0]])
}

fn power_of_two(pen: &mut Pen, a: &Operand, b: &Operand) -> Operand {
    let exponent = pen.op(Mul, [a, b]);
    pen.op(Exp, [&exponent])
}

fn length(pen: &mut Pen, vector: &[Operand]) -> Vec<Operand> {
    let squared = pen.dot(vector, vector);
    vec![pen.op(Sqrt, [&squared])]
}
