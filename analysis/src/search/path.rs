//! Finds the easiest way by which a step of a trace could decide an output, and all that has to hold on it.
//!
//! One sweep gives each later step the cost of carrying a change to it. Each need on the way that does
//! not hold in the trace costs one, or more if it has resisted before.

use super::{
    Random,
    invert::knobs,
    needs::{Need, Rules},
    relation::{Reading, Relation, Term},
    side::Kind,
    trace::Trace,
};
use d3d11::Register;
use ir::{Memory, Op, Value};
use rand::RngExt;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Reverse, collections::BinaryHeap};

/// The cost of a condition that cannot be met.
const IMPOSSIBLE: f32 = 1e4;
/// That of passing through one operation, so that short paths win.
const STRIDE: f32 = 1.0 / 64.0;
/// That of a comparison which no input moves, and which is far from its threshold.
const FAR_STEP: f32 = 8.0;
/// That of giving a loop one more turn, which is the last resort: there is always room for another.
pub const ANOTHER_TURN: f32 = 400.0;

/// What has to hold for a change to reach an output.
#[derive(Clone, Default)]
pub struct Path {
    /// The steps that hand the change on, in order.
    pub nodes: Vec<Value>,
    pub relations: Vec<Relation>,
    /// The first of the steps whose result changes only in steps.
    pub step: Option<Value>,
    /// The textures that have to vary, and whether one of them does not.
    pub varied: Vec<Register>,
    pub is_flat: bool,
    /// How much of it is still to be done.
    pub cost: f32,
}

/// A step at which a path may start, what has to hold there, and what that start costs besides.
pub struct Site {
    pub step: Value,
    pub needs: Vec<Need>,
    pub cost: f32,
}

pub struct Planner<'a> {
    trace: &'a Trace,
    rules: Rules<'a>,
    reading: Reading<'a>,
    /// For each node of the shader.
    grudges: &'a [f32],
    /// For each step, the cost of making it zero, and of making it anything else.
    costs: Vec<[f32; 2]>,
    /// That of a step whose result changes only in steps.
    step_cost: f32,
}

impl<'a> Planner<'a> {
    pub fn new(
        rules: Rules<'a>,
        reading: Reading<'a>,
        grudges: &'a [f32],
        shuns_steps: bool,
    ) -> Self {
        let (trace, step_cost) = (rules.trace, if shuns_steps { 24.0 } else { 1.5 });
        let costs = Vec::with_capacity(trace.steps.len());
        let mut own = Self { trace, rules, reading, grudges, costs, step_cost };
        for (step, node) in trace.program.iter() {
            let of = |at: usize| own.costs[node.operands[at].index()];
            let flip = |cost| if trace.word(step) != 0 { [cost, 0.0] } else { [0.0, cost] };
            own.costs.push(match (node.op, trace.kind(step)) {
                (Op::And, Kind::Condition) => {
                    [of(0)[0].min(of(1)[0]), (of(0)[1] + of(1)[1]).min(IMPOSSIBLE)]
                }
                (Op::Or, Kind::Condition) => {
                    [(of(0)[0] + of(1)[0]).min(IMPOSSIBLE), of(0)[1].min(of(1)[1])]
                }
                (Op::Not, Kind::Condition) => [of(0)[1], of(0)[0]],
                (Op::Select, Kind::Condition) => [0, 1].map(|holds| {
                    (of(0)[1] + of(1)[holds]).min(of(0)[0] + of(2)[holds]).min(IMPOSSIBLE)
                }),
                (Op::Running(_) | Op::Repeat(_) | Op::Variable(..), _) => of(0),
                (Op::Defined(_) | Op::Exit(_), _) => of(1),
                (op, _) if op.is_test() => flip(own.effort(node.operands.iter().copied())),
                _ => flip(own.effort([step].into_iter())),
            });
        }
        own
    }

    /// The easiest path from any of some sites to an output, if there is one.
    pub fn path(&self, sites: &[Site], random: &mut Random) -> Option<Path> {
        let program = &self.trace.program;
        // The cost of each step, and the operand that a change comes by.
        let mut best = vec![(f32::INFINITY, None::<usize>); program.nodes.len()];
        let mut needs = Vec::new();
        for site in sites {
            let own = self.cost_at(site) + random.random_range(0.0..0.5);
            best[site.step.index()].0 = own;
        }
        for (user, node) in program.iter().skip(sites.iter().map(|it| it.step.index()).min()?) {
            for (at, operand) in node.operands.iter().enumerate() {
                let so_far = best[operand.index()].0;
                if so_far < best[user.index()].0
                    && let Some(cost) = self.cost_through(user, at, &mut needs, random)
                    && so_far + cost < best[user.index()].0
                {
                    best[user.index()] = (so_far + cost, Some(at));
                }
            }
        }
        let ends = program.outputs.iter().map(|(&output, &(step, _))| {
            self.rules.of_output(output, step, &mut needs);
            let cost = best[step.index()].0 + self.cost(needs.drain(..));
            (cost + random.random_range(0.0..0.25), output, step)
        });
        let (cost, output, end) =
            ends.filter(|it| it.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))?;

        let before = |&it: &Value| Some(program[it].operands[best[it.index()].1?]);
        let mut nodes = Vec::from_iter(std::iter::successors(Some(end), before));
        nodes.reverse();
        needs.extend(&sites.iter().find(|it| it.step == nodes[0])?.needs);
        for &user in &nodes[1..] {
            self.rules.of_operand(user, best[user.index()].1?, &mut needs);
        }
        self.rules.of_output(output, end, &mut needs);
        Some(Path { nodes, cost, ..self.expand(needs, random) })
    }

    /// That the easiest of some sites is reached, whether or not it shows, and that each store to a view lands.
    pub fn visit(&self, sites: &[Site], random: &mut Random) -> Option<Path> {
        let (program, costs) = (&self.trace.program, sites.iter().map(|it| (self.cost_at(it), it)));
        let (cost, site) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let stores =
            program.nodes.iter().filter(|it| matches!(it.op.writes(), Some(Memory::View(_))));
        let inside = stores.flat_map(|it| Relation::inside(program, it)).map(Need::Relation);
        let needs = site.needs.iter().copied().chain(inside).collect();
        Some(Path { nodes: vec![site.step], cost: cost + IMPOSSIBLE, ..self.expand(needs, random) })
    }

    /// What has to hold before any input can move a relation. A value that a branch has left at its
    /// default gives a solver no hold.
    pub fn behind(&self, relation: &Relation, random: &mut Random) -> Vec<Relation> {
        // Each step that was seen, with the user and position by which it moves the relation. What moves
        // one term by way of the other does not part them.
        let mut onward =
            FxHashMap::from_iter(relation.nodes().map(|it| (it, None::<(Value, usize)>)));
        let mut pending = BinaryHeap::from_iter(relation.nodes().map(|it| (Reverse(0), it, None)));
        let mut needs = Vec::new();
        relation.nodes().for_each(|it| self.rules.of_result(it, &mut needs));
        if !needs.is_empty() {
            return self.expand(needs, random).relations;
        }
        while let Some((Reverse(cost), step, edge)) = pending.pop() {
            if !self.trace.is_free(step) || (edge.is_some() && onward.contains_key(&step)) {
                continue;
            }
            onward.insert(step, edge);
            let node = &self.trace.program[step];
            if !knobs(self.trace, step).is_empty() {
                for (user, at) in std::iter::successors(edge, |it| onward[&it.0]) {
                    self.rules.of_operand(user, at, &mut needs);
                }
                break;
            }
            for (at, &operand) in node.operands.iter().enumerate() {
                let more = self.cost_through(step, at, &mut needs, random);
                // The bits of floats above zero are in their order.
                let total = more.map(|it| (f32::from_bits(cost) + it).to_bits());
                pending.extend(total.map(|it| (Reverse(it), operand, Some((step, at)))));
            }
        }
        self.expand(needs, random).relations
    }

    /// The relations that some needs come down to.
    fn expand(&self, mut needs: Vec<Need>, random: &mut Random) -> Path {
        let (mut path, mut seen) = (Path::default(), FxHashSet::default());
        needs.reverse();
        while let Some(need) = needs.pop() {
            let (value, holds) = match need {
                Need::Holds(value, holds) if seen.insert((value, holds)) => (value, holds),
                Need::Holds(..) => continue,
                Need::Relation(relation) => {
                    path.relations.push(relation);
                    continue;
                }
                Need::Varied(view) => {
                    path.varied.push(view);
                    path.is_flat |= self.is_flat(view);
                    continue;
                }
                Need::Step(value) => {
                    path.step = path.step.or(Some(value));
                    continue;
                }
            };
            let node = &self.trace.program[value];
            let operand = |at: usize| Need::Holds(node.operands[at], holds);
            let mut cost = |at: usize, holds: bool| {
                self.costs[node.operands[at].index()][usize::from(holds)]
                    * random.random_range(1.0..3.0)
            };
            match (node.op, self.trace.kind(value)) {
                _ if !self.trace.is_free(value) && (self.trace.word(value) != 0) == holds => {}
                (Op::Not, Kind::Condition) => needs.push(Need::Holds(node.operands[0], !holds)),
                (Op::And | Op::Or, Kind::Condition) if holds == (node.op == Op::And) => {
                    needs.extend([operand(1), operand(0)]);
                }
                (Op::And | Op::Or, Kind::Condition) => {
                    needs.push(operand(usize::from(cost(1, holds) < cost(0, holds))));
                }
                (Op::Select, Kind::Condition) => {
                    let is_first = cost(0, true) + cost(1, holds) < cost(0, false) + cost(2, holds);
                    needs.extend([
                        operand(if is_first { 1 } else { 2 }),
                        Need::Holds(node.operands[0], is_first),
                    ]);
                }
                (Op::Running(_) | Op::Repeat(_) | Op::Variable(..), _) => needs.push(operand(0)),
                (Op::Defined(_) | Op::Exit(_), _) => needs.push(operand(1)),
                _ => path
                    .relations
                    .push(Relation::outcome(node, holds).unwrap_or(Relation::truth(value, holds))),
            }
        }
        path
    }

    fn is_flat(&self, view: Register) -> bool {
        let [a, b] = [0, 1].map(|x| self.reading.world.texel(self.reading.lane, view, &[x]));
        a == b
    }

    /// The cost of moving any of some steps.
    fn effort(&self, steps: impl Iterator<Item = Value>) -> f32 {
        let grudges = steps
            .filter(|&it| self.trace.is_free(it))
            .map(|it| self.grudges[self.trace.moment(it).node.index()]);
        grudges.reduce(f32::max).map_or(IMPOSSIBLE, |it| 1.0 + it)
    }

    /// How far a comparison is from its tie, if no input moves it.
    fn fixed_gap(&self, step: Value) -> Option<f64> {
        let comparison = Relation::outcome(&self.trace.program[step], true)?;
        (!self.trace.is_free(step)).then(|| comparison.residual(self.reading).abs())
    }

    fn cost(&self, needs: impl Iterator<Item = Need>) -> f32 {
        let each = needs.map(|need| match need {
            Need::Holds(value, holds) => self.costs[value.index()][usize::from(holds)],
            Need::Relation(it) if it.holds(self.reading) => 0.0,
            Need::Relation(Relation { terms: [_, Term::Size { .. }], .. }) => 1.0,
            Need::Relation(it) => self.effort(it.nodes()),
            Need::Step(step) => match self.fixed_gap(step) {
                Some(gap) => {
                    if gap <= 1.0 {
                        0.0
                    } else {
                        FAR_STEP
                    }
                }
                None => self.step_cost + self.effort([step].into_iter()).min(FAR_STEP) - 1.0,
            },
            Need::Varied(_) => 0.5,
        });
        each.sum()
    }

    fn cost_at(&self, site: &Site) -> f32 {
        let misses_tie = site.needs.contains(&Need::Step(site.step))
            && self.fixed_gap(site.step).is_some_and(|it| it != 0.0);
        site.cost + if misses_tie { IMPOSSIBLE } else { self.cost(site.needs.iter().copied()) }
    }

    /// That of a change in an operand, if one can pass at all. `needs` is only room to work in.
    fn cost_through(
        &self,
        user: Value,
        at: usize,
        needs: &mut Vec<Need>,
        random: &mut Random,
    ) -> Option<f32> {
        let is_open = self.rules.of_operand(user, at, needs);
        let is_turn_count = at == 0
            && self.trace.program[user].operands.len() > 2
            && matches!(self.trace.program[user].op, Op::Exit(_));
        let doubt = self.grudges[self.trace.moment(user).node.index()] / 2.0
            + if is_turn_count { ANOTHER_TURN } else { 0.0 };
        let cost = self.cost(needs.drain(..)).min(IMPOSSIBLE / 8.0) + doubt;
        is_open
            .then(|| STRIDE + if cost > 0.0 { cost * random.random_range(1.0..2.0) } else { 0.0 })
    }
}

/// A trace, and a path in it.
pub struct Plan {
    pub trace: Trace,
    pub path: Path,
}

impl Plan {
    /// The same path in the trace of another trial, without the relations of turns that this one lacks.
    pub fn moved(&self, trace: Trace) -> Option<Self> {
        let Path { nodes, relations, step, .. } = &self.path;
        let steps = relations.iter().flat_map(Relation::reads).chain([nodes[0]]).chain(*step);
        let mut found = FxHashMap::from_iter(steps.map(|it| (self.trace.moment(it), None)));
        for (step, _) in trace.program.iter() {
            found.entry(trace.moment(step)).and_modify(|it| *it = Some(step));
        }
        let to = |step| found[&self.trace.moment(step)];
        let path = Path {
            nodes: vec![to(nodes[0])?],
            relations: relations.iter().filter_map(|it| it.map(to)).collect(),
            step: Some(to((*step)?)?),
            ..Path::default()
        };
        Some(Self { trace, path })
    }
}
