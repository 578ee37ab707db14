//! The evidence that a search could not find, and that no slip can hide behind.

use super::{
    Search,
    goals::{Aim, Goal, Lack, Progress},
    side::Side,
};
use ir::Op;
use rustc_hash::FxHashSet;

impl Search<'_> {
    /// Meets the goals of the nodes that have a twin, in the places that were seen to decide an output.
    /// Of a node that was seen to, it also meets the cases that make no difference.
    pub(super) fn excuse(&mut self) {
        self.find_twins();
        let is_met =
            |it: &&Goal| matches!((it.aim, &it.progress), (Aim::Evidence(_), Progress::Met));
        let met = Vec::from_iter(self.goals.iter().filter(is_met));
        let places = FxHashSet::from_iter(met.iter().map(|it| it.place));
        let sides = &self.pair.sides;
        let decides =
            [0, 1].map(|at| deciding(&sides[at], met.iter().copied().filter(|it| it.side == at)));
        let ties = self.goals.iter().filter(|it| it.aim == Aim::Evidence(Lack::Tie));
        let ties = FxHashSet::from_iter(ties.map(|it| (it.side, threshold(&sides[it.side], it))));
        for goal in self.goals.iter_mut().filter(|it| it.lack().is_some() && !it.is_firm) {
            // Where rounding decides each tie that was found, all that can be asked is the same threshold.
            let is_unstable = goal.lack() == Some(Lack::Tie)
                && goal.rejected.len() > 1
                && ties.contains(&(1 - goal.side, threshold(&sides[goal.side], goal)));
            let is_idle = goal.is_idle_case()
                || is_unstable
                || goal.lack() == Some(Lack::Effect)
                || (goal.lack() == Some(Lack::Arm) && ends_conversion(&sides[goal.side], goal));
            if (is_idle && decides[goal.side][goal.node.index()])
                || (places.contains(&goal.place) && goal.is_excused)
            {
                goal.progress = Progress::Met;
            }
        }
    }
}

/// Whether each node has decided an output: itself, or through users that hand on all of a change.
/// Such a one may still cancel out.
fn deciding<'a>(side: &Side, met: impl Iterator<Item = &'a Goal>) -> Vec<bool> {
    use Op::*;
    let mut decides = vec![false; side.program.nodes.len()];
    met.for_each(|it| decides[it.node.index()] = true);
    for (value, node) in side.program.iter().rev() {
        let takes_all = matches!(node.op, Neg | Abs | Fract | Rcp | Sqrt | Rsq | Log2 | Sin | Cos)
            || matches!(node.op, FromInt | FromUint | INeg | IAdd | Xor | Not)
            || (matches!(node.op, And | Shl | UShr | IShr)
                && side.program.literal(node.operands[1]).is_some());
        if takes_all && decides[value.index()] {
            node.operands.iter().for_each(|it| decides[it.index()] = true);
        }
    }
    decides
}

/// A comparison's operation and literals. `a <= b` has the tie of `b < a`.
fn threshold(side: &Side, goal: &Goal) -> (Op, [Option<u32>; 2]) {
    let node = &side.program[goal.node];
    let [a, b] = [0, 1].map(|at| side.program.literal(*node.operands.get(at)?));
    if node.op == Op::LessEqual { (Op::Less, [b, a]) } else { (node.op, [a, b]) }
}

/// Whether a goal's node is the clamp of a conversion in WGSL, which nobody types.
fn ends_conversion(side: &Side, goal: &Goal) -> bool {
    let node = &side.program[goal.node];
    let mut bounds = node.operands.iter().filter_map(|&it| side.program.literal(it));
    matches!(node.op, Op::IMin | Op::UMin)
        && bounds.any(|it| ir::Convertible::limits().contains(&it))
}
