//! What has to be shown of each open place, and what else is worth a try there.

use super::{
    PORT, Sample, Trial,
    cases::{arms, at_bounds, cases, may_hold, probes},
    needs::{Need, is_stepped},
    relation::{Relation, Test},
    side::{Kind, Side, is_input},
};
use crate::prove::{Place, Proof};
use d3d11::Scalar;
use ir::{Hazard, LoopId, Node, Op, Range, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// From this [`Goal::idle`] on, a case is taken to make no difference.
const IDLE: usize = 6;
/// The most open nodes of a side whose neighbours are worth a try too.
const NARROW: usize = 16;

/// What no trial showed of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    /// That it decides an output at all.
    Effect,
    /// The same, of an access whose address is in range.
    Address,
    /// The same, of a comparison that has this outcome.
    Outcome(bool),
    /// The same, of a comparison at its threshold.
    Tie,
    /// The same, of a selection, minimum, maximum or clamp that takes one of its arms.
    Arm,
    /// The same, of a table that gives this entry.
    Entry(u32),
    /// The same, on an input for which the sides differ at it. There are such inputs.
    Difference,
}

/// What a goal is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The node decides an output while the needs hold. Without that its place has no evidence.
    Evidence(Lack),
    /// The same, under needs that often tell a slip from the right code. A float has to decide so
    /// finely that a small slip shows.
    Probe,
    /// The same, of a float in which only a large slip has shown.
    SmallSlip,
    /// The port's node differs from this one of the original, and that reaches an output.
    Parting(Value),
    /// The port's node is undefined, and that reaches an output.
    Hazard,
}

pub struct Goal {
    /// An index into the open places.
    pub place: usize,
    pub side: usize,
    pub node: Value,
    pub aim: Aim,
    /// They are about the node's operands.
    pub needs: Vec<Need>,
    pub progress: Progress,
    /// The trials that seemed to meet it, but whose samples the device set aside.
    pub rejected: Vec<Trial>,
    /// How often its case was reached in vain: it counts twice if all held that the node needs to decide
    /// an output, and once if each of those conditions held, but never all together.
    pub idle: usize,
    /// Whether the sides were seen to differ at it, by more than rounding.
    pub has_parted: bool,
    /// Whether it holds no slip of its own: the other side computes it alike, or does but for a NaN.
    pub is_excused: bool,
    /// Whether the code shows that the sides differ in its case, as at another bound of a loop.
    pub is_firm: bool,
}

pub enum Progress {
    Open,
    /// On the CPU, these samples of this trial showed it.
    Shown(Trial, Vec<Sample>),
    Met,
}

impl Goal {
    pub fn new(place: usize, side: usize, node: Value, aim: Aim, needs: Vec<Need>) -> Self {
        Self {
            place,
            side,
            node,
            aim,
            needs,
            progress: Progress::Open,
            rejected: Vec::new(),
            idle: 0,
            has_parted: false,
            is_excused: false,
            is_firm: false,
        }
    }

    /// What it would show, if it is evidence that is still missing.
    pub fn lack(&self) -> Option<Lack> {
        match (self.aim, &self.progress) {
            (Aim::Evidence(lack), Progress::Open | Progress::Shown(..)) => Some(lack),
            (Aim::Parting(_), Progress::Open | Progress::Shown(..)) if self.has_parted => {
                Some(Lack::Difference)
            }
            _ => None,
        }
    }

    /// Whether it is a case of a comparison or a clamp that makes no difference, as where threads that
    /// have nothing to add are kept from adding it.
    pub fn is_idle_case(&self) -> bool {
        self.idle >= IDLE
            && !self.is_firm
            && matches!(self.aim, Aim::Evidence(Lack::Outcome(_) | Lack::Tie | Lack::Arm))
    }

    pub fn is_open(&self) -> bool {
        matches!(self.progress, Progress::Open)
    }

    /// Whether it is met by a slip in the node that shows.
    pub fn takes_slip(&self) -> bool {
        matches!(self.aim, Aim::Evidence(_) | Aim::Probe | Aim::SmallSlip)
    }

    /// Whether two floats have to be equal for it.
    pub fn needs_float_tie(&self) -> bool {
        let is_tie = |it: &Relation| (it.test, it.scalar) == (Test::Equal, Scalar::Float);
        self.needs.iter().any(|it| matches!(it, Need::Relation(it) if is_tie(it)))
    }

    /// Whether it is about the very place where the node's result steps.
    pub fn is_at_step(&self) -> bool {
        self.aim == Aim::Evidence(Lack::Tie) || self.needs.contains(&Need::Step(self.node))
    }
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

/// The goals of the places that a proof leaves open. A node that only a NaN keeps open is still worth
/// a try, but needs no evidence.
pub fn goals(sides: &[Side; 2], proof: &Proof, is_strict: bool) -> Vec<Goal> {
    let mut goals = of_places(sides, &proof.open, is_strict);
    let Some(narrow) = &proof.open_for_numbers else { return goals };
    let homes = proof.open.iter().enumerate().flat_map(|(at, place)| {
        (0..2).flat_map(move |side| place.nodes[side].iter().map(move |&node| ((side, node), at)))
    });
    let homes = FxHashMap::from_iter(homes);
    let mut first = of_places(sides, narrow, is_strict);
    first.iter_mut().for_each(|it| it.place = homes.get(&(it.side, it.node)).copied().unwrap_or(0));
    let nodes = FxHashSet::from_iter(first.iter().map(|it| (it.side, it.node)));
    goals
        .retain(|it| !nodes.contains(&(it.side, it.node)) && it.aim != Aim::Evidence(Lack::Effect));
    for goal in &mut goals {
        goal.aim = if goal.lack().is_some() { Aim::Probe } else { goal.aim };
        goal.is_excused = true;
    }
    first.extend(goals);
    first
}

fn of_places(sides: &[Side; 2], places: &[Place], is_strict: bool) -> Vec<Goal> {
    let mut goals = Vec::new();
    for (at, side) in sides.iter().enumerate() {
        let mut seen = FxHashSet::default();
        let nodes = places
            .iter()
            .enumerate()
            .flat_map(|(place, it)| it.nodes[at].iter().map(move |&node| (place, node)));
        let mut open = Vec::from_iter(nodes.filter(|it| seen.insert(it.1)));
        let bounds = loop_bounds(sides, at, &open);
        open.extend(bounds.iter().filter(|it| seen.insert(it.1)));
        let facts = Facts::new(side, &open);
        for &(place, value) in &open {
            let mut aims = facts.aims(sides, at, value, is_strict);
            let is_loop_bound = bounds.iter().any(|it| it.1 == value);
            // No input moves a counter, but one more turn or one fewer has to show.
            let last_turn = (Aim::Evidence(Lack::Tie), vec![Need::Step(value)]);
            if is_loop_bound && is_stepped(side.program[value].op) && !aims.contains(&last_turn) {
                aims.push(last_turn);
            }
            goals.extend(aims.into_iter().map(|(aim, needs)| Goal {
                is_firm: is_loop_bound,
                ..Goal::new(place, at, value, aim, needs)
            }));
        }
        // A place that no input moves has to be reached too. The sides then part there, or never do.
        let with_evidence =
            FxHashSet::from_iter(goals.iter().filter(|it| it.lack().is_some()).map(|it| it.place));
        for (place, it) in
            places.iter().enumerate().filter(|it| at == PORT && !with_evidence.contains(&it.0))
        {
            let is_fixed = |it: &Value| facts.is_live[it.index()] && !facts.is_free[it.index()];
            let reach = |node| Goal::new(place, at, node, Aim::Evidence(Lack::Effect), Vec::new());
            goals.extend(it.carriers[at].filter(is_fixed).map(reach));
        }
    }
    // These come last, since the trials that give evidence are their best starts.
    for (place, it) in places.iter().enumerate() {
        if let [Some(theirs), Some(ours)] = it.carriers
            && sides[PORT].kind(ours) != Kind::State
        {
            goals.push(Goal::new(place, PORT, ours, Aim::Parting(theirs), Vec::new()));
        }
    }
    goals
}

/// What is known of the nodes of one side.
struct Facts {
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
    fn new(side: &Side, open: &[(usize, Value)]) -> Self {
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
    fn aims(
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
            }
        }
        aims.retain(|it| it.0 != Aim::Evidence(Lack::Effect) || !self.implied.contains(&value));
        // A clamp that the other side has elsewhere is in no place, though only this side may have it here.
        let bounds = node.operands.iter().flat_map(|&it| at_bounds(side.program, it));
        let is_narrow = self.open.len() <= NARROW;
        let bounds = bounds.filter(|&it| is_live && is_free && is_narrow && self.allow(&[it]));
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

/// The comparisons with a literal that end a loop whose results are open, where the other side has no
/// such comparison. A proof that unrolls the loop has no term for them.
fn loop_bounds(sides: &[Side; 2], at: usize, open: &[(usize, Value)]) -> Vec<(usize, Value)> {
    let bound = |side: usize, node: &Node| {
        let literal = node.operands.iter().find_map(|&it| sides[side].program.literal(it));
        literal.filter(|_| node.op.is_test()).map(|bits| (node.op, bits))
    };
    let theirs =
        FxHashSet::from_iter(sides[1 - at].program.nodes.iter().filter_map(|it| bound(1 - at, it)));
    let (program, mut bounds) = (sides[at].program, Vec::new());
    for (id, it) in (0..).map(LoopId).zip(&program.loops) {
        let Some(&(place, _)) = open.iter().find(|it| program[it.1].op == Op::Exit(id)) else {
            continue;
        };
        let ends = program.slice([program[it.repeat].operands[0]]);
        let own = (it.running.0..it.repeat.0).map(Value).filter(|&value| {
            ends[value.index()]
                && bound(at, &program[value]).is_some_and(|it| !theirs.contains(&it))
        });
        bounds.extend(own.map(|value| (place, value)));
    }
    bounds
}
