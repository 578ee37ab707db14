//! What has to be shown of each open place, and what else is worth a try there.

use super::{
    PORT, Sample, Trial,
    aims::Facts,
    needs::{Need, is_stepped},
    parting::weigh_differently,
    relation::{Relation, Test},
    side::{Kind, Side},
};
use crate::prove::{Place, Proof};
use d3d11::{RegisterClass, Scalar};
use ir::{Access, LoopId, Memory, Node, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// From this [`Goal::idle`] on, a case is taken to make no difference.
const IDLE: usize = 6;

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
    /// The same, of a sum or product while one of its operands makes a difference to it.
    Operand,
    /// The same, of a table that gives this entry.
    Entry(u32),
    /// The same, on an input for which the sides differ at it. There are such inputs.
    Difference,
    /// That the other side makes the same read. It has no open read of that resource.
    Counterpart,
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
    /// The same, where finite inputs make a NaN before them.
    Singular(Value),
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
    /// Whether the sides are known to differ at it, by more than rounding.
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

    /// If it is to part two heads, the goal of doing so by a NaN.
    fn singular(&self) -> Option<Self> {
        let Aim::Parting(theirs) = self.aim else { return None };
        Some(Self::new(self.place, self.side, self.node, Aim::Singular(theirs), Vec::new()))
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
            && matches!(
                self.aim,
                Aim::Evidence(Lack::Outcome(_) | Lack::Tie | Lack::Arm | Lack::Operand)
            )
    }

    pub fn is_open(&self) -> bool {
        matches!(self.progress, Progress::Open)
    }

    /// Whether it is met by a slip in the node that shows.
    pub fn takes_slip(&self) -> bool {
        matches!(self.aim, Aim::Evidence(_) | Aim::Probe | Aim::SmallSlip) && self.can_be_pursued()
    }

    /// No trial can show a read that is not there.
    pub fn can_be_pursued(&self) -> bool {
        self.aim != Aim::Evidence(Lack::Counterpart)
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

/// The goals of the places that a proof leaves open. Where only a NaN keeps one open, it needs no
/// evidence, and all that is left to try is to part the sides.
pub fn goals(sides: &[Side; 2], proof: &Proof, is_strict: bool) -> Vec<Goal> {
    let mut goals = of_places(sides, &proof.open, is_strict);
    let Some(narrow) = &proof.open_for_numbers else {
        let singular =
            Vec::from_iter(goals.iter().filter(|_| is_strict).filter_map(Goal::singular));
        goals.extend(singular);
        return goals;
    };
    let homes = proof.open.iter().enumerate().flat_map(|(at, place)| {
        (0..2).flat_map(move |side| place.nodes[side].iter().map(move |&node| ((side, node), at)))
    });
    let homes = FxHashMap::from_iter(homes);
    let mut first = of_places(sides, narrow, is_strict);
    first.iter_mut().for_each(|it| it.place = homes.get(&(it.side, it.node)).copied().unwrap_or(0));
    let nodes = FxHashSet::from_iter(first.iter().map(|it| (it.side, it.node)));
    goals.retain(|it| {
        !nodes.contains(&(it.side, it.node)) && matches!(it.aim, Aim::Parting(_) | Aim::Hazard)
    });
    first.extend(goals.iter().filter_map(Goal::singular));
    goals.iter_mut().for_each(|it| it.is_excused = true);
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
            let reach = |node| Goal::new(place, at, node, Aim::Evidence(Lack::Effect), Vec::new());
            goals.extend(it.carriers[at].filter(|&it| facts.is_fixed(it)).map(reach));
        }
    }
    goals.extend(lone_reads(sides, places));
    // These come last, since the trials that give evidence are their best starts.
    for (place, it) in places.iter().enumerate() {
        if let [Some(theirs), Some(ours)] = it.carriers
            && sides[PORT].kind(ours) != Kind::State
        {
            goals.push(Goal {
                has_parted: weigh_differently(sides, [theirs, ours]),
                ..Goal::new(place, PORT, ours, Aim::Parting(theirs), Vec::new())
            });
        }
    }
    goals
}

/// A slip in a read can show though a wrong address would not, as where the texels are alike or the
/// addresses are clamped. So a read that only one side makes is a difference that has yet to be found.
fn lone_reads(sides: &[Side; 2], places: &[Place]) -> Vec<Goal> {
    let reads = [0, 1].map(|side| {
        let nodes = places.iter().enumerate();
        let nodes = nodes.flat_map(|(at, it)| it.nodes[side].iter().map(move |&node| (at, node)));
        Vec::from_iter(nodes.filter_map(|(place, node)| match sides[side].program[node].op {
            Op::Sample(it) => Some((it.texture, place, node)),
            Op::Load(Access { memory: Memory::View(view), .. }) => {
                (view.class == RegisterClass::Resource).then_some((view, place, node))
            }
            _ => None,
        }))
    });
    let lone = |side: usize| {
        let theirs = FxHashSet::from_iter(reads[1 - side].iter().map(|it| it.0));
        let own = reads[side].iter().filter(move |it| !theirs.contains(&it.0));
        own.map(move |it| Goal::new(it.1, side, it.2, Aim::Evidence(Lack::Counterpart), Vec::new()))
    };
    (0..2).flat_map(lone).collect()
}

/// The comparisons with a literal that end a loop whose results are open, where the other side has no
/// such comparison. A proof that unrolls the loop has no term for them.
fn loop_bounds(sides: &[Side; 2], at: usize, open: &[(usize, Value)]) -> Vec<(usize, Value)> {
    let bound = |side: usize, node: &Node| {
        let literals =
            Vec::from_iter(node.operands.iter().map(|&it| sides[side].program.literal(it)));
        (node.op.is_test() && literals.iter().any(Option::is_some)).then_some((node.op, literals))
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
