//! The nodes that are computed from their operands alone.

use super::Evaluator;
use crate::{Derivative, Grain, Op, TRUE, Value, flushed};
use smallvec::SmallVec;
use std::array;

/// With a constant `op`, this becomes a loop of its own for that operation.
#[inline(always)]
fn map<const N: usize>(op: Op, results: &mut [u32], operands: [&[u32]; N]) {
    let operands = operands.map(|it| &it[..results.len()]);
    for (lane, result) in results.iter_mut().enumerate() {
        let words: [u32; N] = array::from_fn(|at| operands[at][lane]);
        *result = op.apply(N, |at| words[at]).unwrap_or_default();
    }
}

/// The two lanes whose difference a derivative is, in teams of that many: to, and then from.
pub fn neighbours(Derivative { axis, grain }: Derivative, team: usize, lane: usize) -> [usize; 2] {
    let (step, pixel) = (1 << axis, if grain == Grain::Fine { lane } else { lane & !3 });
    if team.is_multiple_of(4) { [pixel | step, pixel & !step] } else { [lane; 2] }
}

pub fn derivative(words: &[u32], derivative: Derivative, team: usize, lane: usize) -> f32 {
    let [to, from] = neighbours(derivative, team, lane).map(|it| flushed(words[it]));
    flushed((to - from).to_bits())
}

impl Evaluator<'_> {
    pub(super) fn calculate(&mut self, value: Value) {
        let (node, team) = (&self.program[value], self.batch.team);
        let (results, earlier) = self.columns.split(value);
        let operand = |at: usize| earlier.words(node.operands[at]);
        macro_rules! specialised {
            ($($count:literal: $($op:ident)*;)*) => {
                match (node.op, node.operands.len()) {
                    $($((Op::$op, $count) => return map::<$count>(Op::$op, results, array::from_fn(operand)),)*)*
                    _ => {}
                }
            };
        }
        specialised! {
            1: Neg Abs Saturate Rcp Sqrt Rsq Fract Floor INeg Not ToInt ToUint FromInt FromUint;
            2: Add Mul Div Min Max Less LessEqual Equal IAdd IMul IEqual ILess ULess And Or Xor Shl UShr;
            3: Select;
            4: Dot;
            6: Dot;
            8: Dot;
        }
        let lanes = results.iter_mut().enumerate();
        match node.op {
            Op::Literal(bits) => results.fill(bits),
            Op::Undefined | Op::Initial(_) | Op::Fence(..) => results.fill(0),
            Op::Copy => results.copy_from_slice(operand(0)),
            Op::Defined(_) => results.copy_from_slice(operand(1)),
            Op::Derivative(it) => {
                lanes.for_each(|(lane, result)| {
                    *result = derivative(operand(0), it, team, lane).to_bits()
                });
            }
            Op::IsMapped => results.fill(TRUE),
            Op::Converged if !team.is_multiple_of(4) => results.fill(TRUE),
            Op::Converged => {
                for (results, quad) in results.chunks_mut(4).zip(operand(0).chunks(4)) {
                    results.fill(if quad.iter().all(|&it| it == quad[0]) { TRUE } else { 0 });
                }
            }
            op => {
                let operands = SmallVec::<[_; 8]>::from_iter((0..node.operands.len()).map(operand));
                for (lane, result) in lanes {
                    *result = op.apply(operands.len(), |at| operands[at][lane]).unwrap_or_default();
                }
            }
        }
    }
}
