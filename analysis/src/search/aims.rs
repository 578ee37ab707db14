//! What has to be shown of one open node, given what its program allows.

use super::{
    PORT,
    cases::{arms, at_bounds, cases, may_hold, probes, working},
    goals::{Aim, Lack},
    needs::{Need, is_stepped},
    relation::{Relation, Test},
    side::{Kind, Side, is_input},
};
use d3d11::Scalar;
use ir::{Hazard, Op, Range, Value};
use rustc_hash::FxHashSet;

/// The most open nodes of a side whose neighbours are looked at too.
const NARROW: usize = 16;

/// What is known of the nodes of one side.
pub struct Facts {
    ranges: Vec<Range>,
    /// Whether each can bear on a result, and not only on whether that is defined.
    is_live: Vec<bool>,
    /// Whether each depends on anything that a trial can change.
    is_free: Vec<bool>,
    /// Whether each is an output, ends a loop, or is used by a node that is free.
    meets_inputs: Vec<bool>,
    implied: FxHashSet<Value>,
    open: FxHashSet<Value>,
}

impl Facts {
    pub fn new(side: &Side, open: &[(usize, Value)]) -> Self {
        let program = side.program;
        let mut is_live = vec![false; program.nodes.len()];
        let mut pending = Vec::from_iter(side.sinks().map(|it| it.1));
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_live[value.index()], true) {
                let is_guarded = matches!(program[value].op, Op::Defined(_) | Op::Index(_));
                pending.extend(program.sources(value).skip(is_guarded.into()));
            }
        }
        let mut is_free = vec![false; program.nodes.len()];
        // Each round carries what it has learnt once around every loop.
        for _ in 0..=2 * program.loops.len().min(4) {
            for (value, node) in program.iter() {
                is_free[value.index()] = is_input(node.op, side.team)
                    || program.sources(value).any(|it| is_free[it.index()]);
            }
        }
        let implied = implied(side, open, &is_free);
        let mut meets_inputs = vec![false; program.nodes.len()];
        let users =
            program.iter().filter(|it| is_free[it.0.index()] || matches!(it.1.op, Op::Repeat(_)));
        let used = users.flat_map(|it| program.sources(it.0)).chain(side.sinks().map(|it| it.1));
        used.for_each(|it| meets_inputs[it.index()] = true);
        Self {
            ranges: program.ranges(),
            is_live,
            is_free,
            meets_inputs,
            implied,
            open: open.iter().map(|it| it.1).collect(),
        }
    }

    /// Whether a node bears on a result, though no input moves it.
    pub fn is_fixed(&self, value: Value) -> bool {
        self.is_live[value.index()] && !self.is_free[value.index()]
    }

    fn is_narrow(&self) -> bool {
        self.open.len() <= NARROW
    }

    fn allow(&self, needs: &[Need]) -> bool {
        needs.iter().all(|need| match *need {
            Need::Relation(it) => may_hold(&it, &self.ranges),
            Need::Holds(it, holds) => may_hold(&Relation::truth(it, holds), &self.ranges),
            _ => true,
        })
    }

    /// Whether a value is an inexact function of IDs alone. It takes only so many values, and whether
    /// one of them meets a threshold is a matter of rounding.
    fn is_scattered(side: &Side, value: Value) -> bool {
        use Op::*;
        let behind = side.program.slice([value]);
        let ops = || side.program.iter().filter(|it| behind[it.0.index()]).map(|it| it.1.op);
        let is_id = |input| {
            matches!(
                input,
                ir::Input::ThreadId(_)
                    | ir::Input::GroupId(_)
                    | ir::Input::LocalId(_)
                    | ir::Input::LocalIndex
            )
        };
        let is_data = |op| match op {
            Input(input) => !is_id(input),
            _ => matches!(op, Constant(_) | Sample(_) | Query(..) | Initial(_)),
        };
        !ops().any(is_data) && ops().any(|op| matches!(op, Sqrt | Rsq | Sin | Cos | Exp2 | Log2))
    }

    /// The goals of one open node.
    pub fn aims(
        &self,
        sides: &[Side; 2],
        at: usize,
        value: Value,
        is_strict: bool,
    ) -> Vec<(Aim, Vec<Need>)> {
        let (side, node) = (&sides[at], &sides[at].program[value]);
        let (is_live, is_free) = (self.is_live[value.index()], self.is_free[value.index()]);
        let mut aims = Vec::new();
        match node.op {
            Op::Defined(hazard) if at == PORT && (is_strict || hazard != Hazard::Nan) => {
                aims.push((Aim::Hazard, vec![Need::Holds(node.operands[0], false)]));
            }
            // The original's array may be only a little longer, and what lies past that is not judged.
            Op::Index(bounds) if at == PORT => {
                let (index, end) = (node.operands[1], f64::from(bounds.length));
                for past in [1.0, 8.0] {
                    let needs = [
                        Relation::new(Scalar::Uint, end, Test::LessEqual, index),
                        Relation::new(Scalar::Uint, index, Test::Less, end + past),
                    ];
                    aims.push((Aim::Hazard, needs.map(Need::Relation).into()));
                }
            }
            _ if !can_slip(side, value) => {}
            // A store that nothing reads can show only by a race.
            op if !is_live && op.writes().is_some() => {
                aims.extend(cases(sides, at, value).into_iter().map(|it| (Aim::Probe, it.1)));
            }
            _ if !is_live => {}
            // No input moves it, so a fault in it is one in what it hands to the values that inputs move.
            _ if !is_free => {
                let effect = (Aim::Evidence(Lack::Effect), Vec::new());
                aims.extend(self.meets_inputs[value.index()].then_some(effect));
                let cases = cases(sides, at, value)
                    .into_iter()
                    .filter(|it| matches!(it.0, Lack::Outcome(_)));
                aims.extend(
                    cases
                        .filter(|_| side.homes[value.index()].is_some())
                        .map(|it| (Aim::Probe, it.1)),
                );
            }
            op => {
                let (cases, impossible): (Vec<_>, Vec<_>) =
                    cases(sides, at, value).into_iter().partition(|it| self.allow(&it.1));
                // A comparison that has one outcome has no tie.
                let has_tie =
                    is_stepped(op) && impossible.is_empty() && !Self::is_scattered(side, value);
                let cases = cases.into_iter().filter(|it| has_tie || it.0 != Lack::Tie);
                aims.extend(cases.map(|(lack, needs)| (Aim::Evidence(lack), needs)));
                let arms = arms(node, |it| self.open.contains(&it)).into_iter();
                let arms = arms.filter(|&it| self.allow(&[it]));
                aims.extend(arms.map(|need| (Aim::Evidence(Lack::Arm), vec![need])));
                let is_closed = |it: &Value| self.is_free[it.index()] && !self.open.contains(it);
                let closed = node.operands.iter().enumerate().filter(|it| is_closed(it.1));
                let cases = closed.filter_map(|it| working(node, it.0)).filter(|it| self.allow(it));
                let aim = if self.is_narrow() { Aim::Evidence(Lack::Operand) } else { Aim::Probe };
                aims.extend(cases.map(|needs| (aim, needs)));
            }
        }
        aims.retain(|it| it.0 != Aim::Evidence(Lack::Effect) || !self.implied.contains(&value));
        // A clamp that the other side has elsewhere is in no place, though only this side may have it here.
        let bounds = node.operands.iter().flat_map(|&it| at_bounds(side.program, it));
        let bounds =
            bounds.filter(|&it| is_live && is_free && self.is_narrow() && self.allow(&[it]));
        aims.extend(bounds.map(|need| (Aim::SmallSlip, vec![need])));
        let probes =
            probes(value, node).into_iter().filter(|&it| is_live && is_free && self.allow(&[it]));
        aims.extend(probes.map(|need| (Aim::Probe, vec![need])));
        aims
    }
}

/// The nodes that are all that uses some open node: a slip in that one shows only through them.
fn implied(side: &Side, open: &[(usize, Value)], is_free: &[bool]) -> FxHashSet<Value> {
    let mut users = vec![(0, Value(0)); side.program.nodes.len()];
    for (user, _) in side.program.iter() {
        for source in side.program.sources(user) {
            let (count, last) = users[source.index()];
            users[source.index()] = (count + u32::from(count == 0 || last != user), user);
        }
    }
    side.program.outputs.values().for_each(|it| users[it.0.index()].0 += 2);
    let slipping =
        open.iter().map(|it| it.1).filter(|&it| can_slip(side, it) && is_free[it.index()]);
    slipping.map(|it| users[it.index()]).filter(|it| it.0 == 1).map(|it| it.1).collect()
}

/// Whether a slip could be made in a node. The others only hand on what their operands are.
fn can_slip(side: &Side, value: Value) -> bool {
    use Op::*;
    match side.program[value].op {
        Store(_) | Atomic(..) => true,
        Undefined | Defined(_) | Index(_) | Converged | Running(_) | Repeat(_) | Variable(..) => {
            false
        }
        _ => side.kind(value) != Kind::State,
    }
}
