//! Finds the nodes of an open place that the other side computes in the same way.
//!
//! All that follows a difference is open, though most of it is alike on both sides. A node holds no slip
//! of its own if the other side does the same to the same values, so it need not be seen in every case.

use super::{
    Lack, Search, Trial,
    needs::Need,
    relation::Relation,
    side::{Kind, Side, Turn},
};
use ir::{Node, Op, Program, Value};

/// The trials on which values are held against each other.
const TRIALS: usize = 32;
/// How far apart the same value may be: in most lanes, and in the worst.
const CLOSE: f32 = 1e-5;
const NEAR: f32 = 1e-2;

impl Search<'_> {
    /// Marks the goals that lack evidence, and whose nodes have a twin.
    pub(super) fn find_twins(&mut self) {
        if self.goals.iter().all(|it| it.lack().is_none() || it.is_excused) {
            return;
        }
        let witnesses = self.witnesses.iter().filter_map(|it| it.last());
        let mut trials: Vec<Trial> = witnesses.take(TRIALS / 2).cloned().collect();
        trials.extend(self.some_of_pool(TRIALS - trials.len()));
        trials.truncate(self.batch_size(TRIALS).max(2));
        self.run_both(&trials, Some(Turn::FIRST));
        let (sides, lanes) = (&self.pair.sides, trials.len() * self.team);
        for goal in
            self.goals.iter_mut().filter(|it| it.lack().is_some() && !it.is_excused && !it.is_firm)
        {
            goal.is_excused = has_twin(sides, goal.side, goal.node, lanes);
            // Two comparisons of the same values part only at the very tie.
            let node = &sides[goal.side].program[goal.node];
            if let (Some(Lack::Tie), Some(tie)) = (goal.lack(), Relation::tie(node))
                && !goal.is_excused
                && has_rival(sides, goal.side, node, lanes)
            {
                (goal.needs, goal.is_firm) = (vec![Need::Relation(tie)], true);
            }
        }
    }
}

/// Whether the other side puts the operands of a comparison in order too, in whatever way.
fn has_rival(sides: &[Side; 2], at: usize, node: &Node, lanes: usize) -> bool {
    let (own, other) = (&sides[at], &sides[1 - at]);
    let is_order = |it: &Node| matches!(it.op, Op::Less | Op::LessEqual);
    let agree = |(&a, &b): (&Value, &Value)| is_same([(own, a), (other, b)], lanes);
    is_order(node)
        && other.program.nodes.iter().filter(|it| is_order(it)).any(|it| {
            node.operands.iter().zip(&it.operands).all(agree)
                || node.operands.iter().zip(it.operands.iter().rev()).all(agree)
        })
}

/// Whether the other side has the same operation, or for a comparison its opposite, on the same values.
fn has_twin(sides: &[Side; 2], at: usize, value: Value, lanes: usize) -> bool {
    let (own, other) = (&sides[at], &sides[1 - at]);
    let node = &own.program[value];
    if let Some((limited, bounds)) = clamp(own.program, value) {
        let mut others = other.program.iter().filter_map(|it| clamp(other.program, it.0));
        return others.any(|(theirs, all)| {
            bounds.iter().zip(all).all(|(a, b)| a.is_none() || *a == b)
                && is_same([(own, limited), (other, theirs)], lanes)
        });
    }
    let opposite = match node.op {
        Op::Less => Some(Op::LessEqual),
        Op::LessEqual => Some(Op::Less),
        _ => None,
    };
    let agree = |(&a, &b): (&Value, &Value)| match own.program[a].op {
        op @ Op::Initial(_) => op == other.program[b].op,
        _ => own.kind(a) != Kind::State && is_same([(own, a), (other, b)], lanes),
    };
    let alike = other.program.nodes.iter().filter(|it| it.operands.len() == node.operands.len());
    !node.operands.is_empty()
        && alike.into_iter().any(|it| {
            let is_crossed = Some(it.op) == opposite
                || (it.op == node.op && it.op.commutes() && it.operands.len() == 2);
            (it.op == node.op && node.operands.iter().zip(&it.operands).all(agree))
                || (is_crossed && node.operands.iter().zip(it.operands.iter().rev()).all(agree))
        })
}

/// What a node limits, and the bits of its lower and upper bound, however it spells them.
fn clamp(program: &Program, value: Value) -> Option<(Value, [Option<u32>; 2])> {
    let (end, inner, bound) = match (program[value].op, &program[value].operands[..]) {
        (Op::Saturate, &[inner]) => {
            return Some((inner, [0.0_f32, 1.0].map(|it| Some(it.to_bits()))));
        }
        (Op::Max, &[inner, bound]) => (0, inner, program.literal(bound)?),
        (Op::Min, &[inner, bound]) => (1, inner, program.literal(bound)?),
        _ => return None,
    };
    let (limited, mut bounds) =
        clamp(program, inner).filter(|it| it.1[end].is_none()).unwrap_or((inner, [None; 2]));
    bounds[end] = Some(bound);
    Some((limited, bounds))
}

/// Whether two values are one literal, or vary alike.
fn is_same(values: [(&Side, Value); 2], lanes: usize) -> bool {
    let [a, b] = values.map(|(side, value)| side.program.literal(value));
    if a.is_some() || b.is_some() {
        return a == b;
    }
    let is_float = values[0].0.kind(values[0].1) == Kind::Float;
    let words = |lane| values.map(|(side, value)| side.word(value, lane));
    let (mut seen, mut loose) = (0, 0);
    for [a, b] in (0..lanes).map(words).filter(|&it| it != [0; 2]) {
        let [x, y] = [a, b].map(f32::from_bits);
        let is_within =
            |part: f32| a == b || (is_float && (x - y).abs() <= part * x.abs().max(y.abs()));
        if is_float && !(x.is_finite() && y.is_finite()) {
            continue;
        } else if !(is_within(NEAR) || (is_float && (x - y).abs() <= CLOSE)) {
            return false;
        }
        (seen, loose) = (seen + 1, loose + usize::from(!is_within(CLOSE)));
    }
    (1..lanes).any(|lane| words(lane)[0] != words(0)[0]) && seen > 4 * loose
}
