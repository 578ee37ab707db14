//! The range of a selection's arm where it is taken, as of the quotient in `n > 0 ? sum / n : 0`.

use super::{Floats, Integers, Range};
use crate::{Node, Op, Program, Value};

/// The most connectives above a comparison, and the most operations from its operand to the arm.
const DEPTH: u32 = 4;

struct Guarded<'a> {
    program: &'a Program,
    range: &'a dyn Fn(Value) -> Range,
    /// The values that the condition narrows.
    narrowed: Vec<(Value, Range)>,
}

/// The range of the arm that a selection takes if its condition has an outcome. The condition is
/// looked at only where it might rule out a NaN or an infinity.
pub fn arm(select: &Node, holds: bool, program: &Program, range: &dyn Fn(Value) -> Range) -> Range {
    let arm = select.operands[if holds { 1 } else { 2 }];
    let own = range(arm);
    if !own.floats.is_singular() {
        return own;
    }
    let mut guarded = Guarded { program, range, narrowed: Vec::new() };
    guarded.assume(select.operands[0], holds, DEPTH);
    Range { floats: guarded.range(arm, DEPTH).floats, ..own }
}

impl Guarded<'_> {
    fn assume(&mut self, condition: Value, holds: bool, depth: u32) {
        let node = &self.program[condition];
        match (node.op, &node.operands[..], holds) {
            _ if depth == 0 => {}
            (Op::Not, &[inner], _) => self.assume(inner, !holds, depth - 1),
            (Op::And, &[a, b], true) | (Op::Or, &[a, b], false) => {
                [a, b].into_iter().for_each(|it| self.assume(it, holds, depth - 1));
            }
            (op @ (Op::Less | Op::LessEqual | Op::ILess | Op::ULess), &[a, b], _) => {
                let (values, is_strict) =
                    (if holds { [a, b] } else { [b, a] }, op != Op::LessEqual);
                let ranges = values.map(|it| self.range(it, 0));
                let ranges = match op {
                    Op::Less | Op::LessEqual => ordered(ranges, is_strict == holds, holds),
                    _ => raised(ranges, op, holds),
                };
                self.narrowed.extend(values.into_iter().zip(ranges));
            }
            _ => {}
        }
    }

    fn range(&self, value: Value, depth: u32) -> Range {
        let node = &self.program[value];
        // Another pixel may not meet the condition.
        let follows = node.op.gives_float()
            && !node.op.reads_neighbours()
            && self.narrowed.iter().any(|it| it.0 < value);
        match self.narrowed.iter().rfind(|it| it.0 == value) {
            Some(&(_, range)) => range,
            None if depth > 0 && follows => {
                let operand: &dyn Fn(Value) -> Range = &|it| self.range(it, depth - 1);
                Range::of(node, self.program, operand)
            }
            None => (self.range)(value),
        }
    }
}

/// Two floats of which the first is at most the second. A comparison that fails says so only of numbers.
fn ordered([a, b]: [Range; 2], is_strict: bool, holds: bool) -> [Range; 2] {
    // A denormal is compared as zero.
    let above = |it: f32| if is_strict && it == 0.0 { f32::MIN_POSITIVE } else { it };
    let narrow = |own: Range, other: Floats, bounds| {
        let floats = own.floats.narrowed(bounds);
        let is_known = (holds || !other.has_nan) && floats.low <= floats.high;
        if is_known { Range { floats, ..own } } else { own }
    };
    [
        narrow(a, b.floats, [f32::NEG_INFINITY, -above(-b.floats.high)]),
        narrow(b, a.floats, [above(a.floats.low), f32::INFINITY]),
    ]
}

/// The same for integers, of which only the second gains a bound.
fn raised([a, b]: [Range; 2], test: Op, is_strict: bool) -> [Range; 2] {
    let integers = if test == Op::ILess {
        let (least, [low, high]) = (a.integers.signed[0], b.integers.signed);
        Integers::signed(least.saturating_add(is_strict.into()).clamp(low, high), high)
    } else {
        let (least, [low, high]) = (a.integers.unsigned[0], b.integers.unsigned);
        Integers::unsigned(least.saturating_add(is_strict.into()).clamp(low, high), high)
    };
    [a, Range { integers, ..b }]
}
