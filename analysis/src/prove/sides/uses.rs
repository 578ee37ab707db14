//! How each word is read in the end, through whatever hands it on.

use d3d11::Scalar;
use ir::{Op, Output, Program, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// A set of the ways to read a word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Uses(u8);

pub fn is_float(output: Output, floats: &BTreeSet<Output>) -> bool {
    use Output::*;
    matches!(output, Position(_) | ClipDistance(_) | CullDistance(_) | Depth)
        || (!matches!(output, Memory(_)) && floats.contains(&output))
}

impl Uses {
    /// By float arithmetic, so that only the number matters.
    pub const FLOAT: Self = Self(1);
    /// By a test against zero.
    pub const TESTED: Self = Self(2);
    const BITS: Self = Self(4);

    /// Those of each node. A memory among `floats` holds floats.
    pub fn of(program: &Program, floats: &BTreeSet<Output>) -> Vec<Self> {
        let mut uses = vec![Self::default(); program.nodes.len()];
        let as_float = |is_float: bool| if is_float { Self::FLOAT } else { Self::BITS };
        let mut pending = Vec::from_iter(
            program
                .outputs
                .iter()
                .map(|(&it, &(value, _))| (value, as_float(is_float(it, floats)))),
        );
        for (_, node) in program.iter() {
            let tests = node.op == Op::IEqual
                && node.operands.iter().any(|&it| program.literal(it) == Some(0));
            pending.extend(node.operands.iter().enumerate().filter_map(|(at, &operand)| {
                let way = match (node.op.reads(at, node.operands.len()), node.op) {
                    _ if tests => Self::TESTED,
                    (Some(scalar), _) => as_float(scalar == Scalar::Float),
                    (None, Op::Store(access)) => {
                        as_float(at > 0 && floats.contains(&Output::Memory(access.memory)))
                    }
                    (None, op) if hands_on(op) => return None,
                    _ => Self::BITS,
                };
                Some((operand, way))
            }));
        }
        while let Some((value, way)) = pending.pop() {
            let (own, op) = (&mut uses[value.index()].0, program[value].op);
            if std::mem::replace(own, *own | way.0) & way.0 == 0 && hands_on(op) {
                let handed =
                    program.sources(value).skip(usize::from(!matches!(op, Op::Variable(..))));
                pending.extend(handed.map(|it| (it, way)));
            }
        }
        uses
    }
}

/// The literals that are only ever read as floats. Any other may be an integer, which is never close.
pub fn float_literals(programs: [&Program; 2], uses: &[Vec<Uses>; 2]) -> FxHashSet<u32> {
    let (mut floats, mut words) = (FxHashSet::default(), FxHashSet::default());
    for (program, uses) in programs.into_iter().zip(uses) {
        for (node, &way) in program.nodes.iter().zip(uses) {
            if let Op::Literal(bits) = node.op {
                if way == Uses::FLOAT {
                    floats.insert(bits)
                } else {
                    words.insert(bits)
                };
            }
        }
    }
    &floats - &words
}

/// The values that a program multiplies by a constant other than zero.
pub fn scaled(program: &Program) -> FxHashSet<Value> {
    let products = program.nodes.iter().filter(|it| it.op == Op::Mul);
    let scaled = products.filter_map(|node| {
        let is_factor =
            |&it: &Value| program.literal(it).is_some_and(|it| f32::from_bits(it) != 0.0);
        Some(node.operands[1 - node.operands.iter().position(is_factor)?])
    });
    scaled.collect()
}

fn hands_on(op: Op) -> bool {
    matches!(op, Op::Select | Op::Pick | Op::Defined(_) | Op::Variable(..) | Op::Exit(_))
}
