//! Finds the easiest way by which a node could decide an output, and all that has to hold on it.
//!
//! One sweep from the outputs back gives each node the cost of carrying a change from there. An
//! operation passes a change on only under some conditions: a select takes that arm, the other factor
//! is not zero, a clamp is not at its bound. Each that does not hold in the present run costs one.

use super::{
    Random,
    relation::{Reading, Relation, Term, Test},
    side::{Kind, Side},
};
use d3d11::{Register, Scalar};
use ir::{Access, Layout, Level, LoopId, Memory, Op, Output, Query, Value};
use rand::RngExt;
use rustc_hash::FxHashSet;

/// The cost of a condition that cannot be met.
const IMPOSSIBLE: f32 = 1e4;

/// What one operation asks before it passes a change on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// That a condition has an outcome.
    Holds(Value, bool),
    Relation(Relation),
    /// That the operand of this comparison or rounding lies where its result changes.
    Step(Value),
    /// That the texels of a texture differ, so that it shows where it is read.
    Varied(Register),
}

/// What has to hold for a change to reach an output.
#[derive(Default)]
pub struct Path {
    pub relations: Vec<Relation>,
    /// The first node on it whose result changes only in steps.
    pub step: Option<Value>,
    /// The textures that have to vary, and whether one of them does not.
    pub varied: Vec<Register>,
    pub is_flat: bool,
}

/// Plans from one lane of a run.
pub struct Planner<'a> {
    side: &'a Side<'a>,
    reading: Reading<'a>,
    /// For each node, the cost of making it zero, and of making it anything else.
    costs: Vec<[f32; 2]>,
    /// Whether a result has to be a defined number.
    wants_numbers: bool,
    /// That of a node whose result changes only in steps.
    step_cost: f32,
}

/// Where a change goes from a node.
#[derive(Clone, Copy)]
enum Onward {
    Nowhere,
    Output(Output),
    Operand(Value, usize),
    /// To a variable, in the next turn.
    Carried(Value),
}

/// Whether an operation's result changes only in steps.
pub fn is_stepped(op: Op) -> bool {
    use Op::*;
    matches!(op, Less | LessEqual | Equal | ILess | ULess | IEqual)
        || matches!(op, Floor | Ceil | Trunc | Round | ToInt | ToUint)
}

impl<'a> Planner<'a> {
    pub fn new(
        side: &'a Side<'a>,
        reading: Reading<'a>,
        wants_numbers: bool,
        shuns_steps: bool,
    ) -> Self {
        let mut costs = Vec::<[f32; 2]>::with_capacity(side.program.nodes.len());
        for (value, node) in side.program.iter() {
            let of = |at: usize| costs[node.operands[at].index()];
            let own = |cost| if (reading.word)(value) != 0 { [cost, 0.0] } else { [0.0, cost] };
            costs.push(match (node.op, side.kind(value)) {
                (Op::Literal(_), _) => own(IMPOSSIBLE),
                (Op::And, Kind::Condition) => {
                    [of(0)[0].min(of(1)[0]), (of(0)[1] + of(1)[1]).min(IMPOSSIBLE)]
                }
                (Op::Or, Kind::Condition) => {
                    [(of(0)[0] + of(1)[0]).min(IMPOSSIBLE), of(0)[1].min(of(1)[1])]
                }
                (Op::Not, Kind::Condition) => [of(0)[1], of(0)[0]],
                (Op::Running(_), _) => own(of(0)[1].max(1.0)),
                _ => own(1.0),
            });
        }
        Self {
            side,
            reading,
            costs,
            wants_numbers,
            step_cost: if shuns_steps { 24.0 } else { 1.5 },
        }
    }

    /// The way from a node on which some `needs` hold as well, if it reaches an output at all.
    pub fn path(&self, from: Value, mut needs: Vec<Need>, random: &mut Random) -> Option<Path> {
        let (program, onward) = (self.side.program, self.sweep(random));
        needs
            .extend(self.side.homes[from.index()].map(|id| Need::Holds(program[id].running, true)));
        // What holds in later turns of this loop cannot be read from the turn that was kept.
        let (mut at, mut passed) = (from, None::<LoopId>);
        loop {
            at =
                match onward[at.index()] {
                    Onward::Nowhere => return None,
                    Onward::Output(output) => break self.of_output(output, at, &mut needs),
                    Onward::Carried(variable) => {
                        let home = self.side.homes[variable.index()]?;
                        needs.extend(passed.is_none().then_some(Need::Holds(
                            program[program[home].repeat].operands[0],
                            true,
                        )));
                        passed = passed.or(Some(home));
                        variable
                    }
                    Onward::Operand(user, position) => {
                        match passed {
                            Some(id) if program[user].op == Op::Exit(id) => passed = None,
                            Some(_) => {}
                            None => drop(self.of_operand(user, position, &mut needs)),
                        }
                        user
                    }
                };
        }
        Some(self.expand(needs, random))
    }

    /// For a node that reaches no output: that some needs hold, and that each store to a view lands.
    pub fn visit(&self, mut needs: Vec<Need>, random: &mut Random) -> Path {
        let program = self.side.program;
        let stores =
            program.nodes.iter().filter(|it| matches!(it.op.writes(), Some(Memory::View(_))));
        needs.extend(stores.flat_map(|it| Relation::inside(program, it)).map(Need::Relation));
        self.expand(needs, random)
    }

    /// The relations that some needs come down to.
    pub fn expand(&self, mut needs: Vec<Need>, random: &mut Random) -> Path {
        let (mut path, mut seen) = (Path::default(), FxHashSet::default());
        needs.reverse();
        while let Some(need) = needs.pop() {
            let (value, holds) = match need {
                Need::Holds(value, holds) if seen.insert(value) => (value, holds),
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
            let node = &self.side.program[value];
            let operand = |at: usize| Need::Holds(node.operands[at], holds);
            let mut cost = |at: usize, holds: bool| {
                self.costs[node.operands[at].index()][usize::from(holds)]
                    * random.random_range(1.0..3.0)
            };
            match (node.op, self.side.kind(value)) {
                (Op::Literal(_) | Op::Variable(..), _) => {}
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
                (Op::Running(_) | Op::Repeat(_), _) => needs.push(operand(0)),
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

    fn cost(&self, needs: &mut Vec<Need>) -> f32 {
        let each = needs.drain(..).map(|need| match need {
            Need::Holds(value, holds) => self.costs[value.index()][usize::from(holds)],
            Need::Relation(relation) => f32::from(!relation.holds(self.reading)),
            Need::Step(_) => self.step_cost,
            Need::Varied(_) => 0.5,
        });
        each.sum()
    }

    fn sweep(&self, random: &mut Random) -> Vec<Onward> {
        let program = self.side.program;
        let mut best = vec![(f32::INFINITY, Onward::Nowhere); program.nodes.len()];
        let mut needs = Vec::new();
        for (output, value) in self.side.sinks() {
            self.of_output(output, value, &mut needs);
            let cost = self.cost(&mut needs) + random.random_range(0.0..0.25);
            if cost < best[value.index()].0 {
                best[value.index()] = (cost, Onward::Output(output));
            }
        }
        // Each round carries a change once around every loop.
        for _ in 0..if program.loops.is_empty() { 1 } else { 4 } {
            for (user, node) in program.iter().rev() {
                let from_here = best[user.index()].0 + 1.0 / 64.0;
                let mut offer = |value: Value, cost: f32, onward| {
                    if cost < best[value.index()].0 {
                        best[value.index()] = (cost, onward);
                    }
                };
                if from_here.is_infinite() {
                    continue;
                }
                for (position, &operand) in node.operands.iter().enumerate() {
                    let is_open = program.literal(operand).is_some()
                        || self.of_operand(user, position, &mut needs);
                    let cost = self.cost(&mut needs).min(IMPOSSIBLE / 8.0);
                    if is_open {
                        let jitter = if cost > 0.0 { random.random_range(1.0..2.0) } else { 1.0 };
                        offer(operand, from_here + cost * jitter, Onward::Operand(user, position));
                    }
                }
                if let Op::Variable(id, at) = node.op {
                    offer(
                        program[id].variables[at as usize].next,
                        from_here + 0.25,
                        Onward::Carried(user),
                    );
                }
            }
        }
        best.into_iter().map(|it| it.1).collect()
    }

    /// An output counts if its pixel is kept, and if it is a number.
    fn of_output(&self, output: Output, value: Value, needs: &mut Vec<Need>) {
        let discarded = self.side.program.outputs.get(&Output::Discarded);
        if !matches!(output, Output::Discarded | Output::Memory(_)) {
            needs.extend(discarded.map(|it| Need::Holds(it.0, false)));
        }
        self.of_result(value, needs);
    }

    /// What would mend the first operation on the way to a result that makes it no number, or undefined.
    fn of_result(&self, value: Value, needs: &mut Vec<Need>) {
        if !self.wants_numbers {
            return;
        }
        let (program, word) = (self.side.program, self.reading.word);
        if let Some(why) = self.side.evaluator.columns().word(value, self.reading.lane).undefined {
            let node = &program[why.node()];
            let below =
                |index, length| Relation::new(Scalar::Uint, index, Test::Less, f64::from(length));
            match node.op {
                Op::Pick => needs
                    .push(Need::Relation(below(node.operands[0], node.operands.len() as u32 - 1))),
                Op::Index(bounds) => {
                    needs.push(Need::Relation(below(node.operands[1], bounds.length)))
                }
                Op::Defined(_) => needs.push(Need::Holds(node.operands[0], true)),
                _ => needs.extend(Relation::inside(program, node).into_iter().map(Need::Relation)),
            }
        }
        let is_wild = |it: &Value| {
            self.side.kind(*it) == Kind::Float && !f32::from_bits(word(*it)).is_finite()
        };
        let mut first = Some(value).filter(is_wild);
        while let Some(node) = first.map(|it| &program[it]) {
            let taken = match node.op {
                Op::Select => &node.operands[if word(node.operands[0]) != 0 { 1..2 } else { 2..3 }],
                _ => &node.operands[..],
            };
            first = taken.iter().copied().find(is_wild);
            needs.extend(
                match node.op {
                    _ if first.is_some() => None,
                    Op::Log2 | Op::Sqrt | Op::Rsq => {
                        Some(Relation::floats(0.0, Test::Less, taken[0]))
                    }
                    Op::Div | Op::Rcp => {
                        Some(Relation::floats(taken[taken.len() - 1], Test::Unequal, 0.0))
                    }
                    Op::Exp2 => Some(Relation::floats(taken[0], Test::Less, 16.0)),
                    _ => None,
                }
                .map(Need::Relation),
            );
        }
    }

    /// Adds what a node asks of a change in one of its operands, and says whether one can pass at all.
    fn of_operand(&self, user: Value, at: usize, needs: &mut Vec<Need>) -> bool {
        let (program, node) = (self.side.program, &self.side.program[user]);
        let (operands, own) = (&node.operands[..], node.operands[at]);
        let mut relation = |it| needs.push(Need::Relation(it));
        let nonzero = |value| Relation::floats(value, Test::Unequal, 0.0);
        match (node.op, at) {
            (Op::Defined(_) | Op::Index(_), 0) | (Op::Converged, _) | (Op::Fence(..), 1) => {
                return false;
            }
            // The condition is part of the guard of each effect in its arms.
            (Op::Select, _) if self.side.kind(user) == Kind::State => return at != 0,
            (Op::Select, 0) => relation(Relation::apart(self.side, operands[1], operands[2])),
            (Op::Select, _) => needs.push(Need::Holds(operands[0], at == 1)),
            (Op::Pick, 1..) => {
                relation(Relation::new(Scalar::Uint, operands[0], Test::Equal, at as f64 - 1.0))
            }
            (Op::Pick, _) => {
                relation(Relation::new(Scalar::Uint, own, Test::Less, operands.len() as f64 - 1.0))
            }
            (Op::Index(it), _) => {
                relation(Relation::new(Scalar::Uint, own, Test::Less, f64::from(it.length)))
            }
            (Op::And | Op::IMul, _) => needs.push(Need::Holds(operands[1 - at], true)),
            (Op::Or, _) if self.side.kind(user) == Kind::Condition => {
                needs.push(Need::Holds(operands[1 - at], false))
            }
            (Op::Mul | Op::Dot, _) => {
                relation(nonzero(operands[(at + operands.len() / 2) % operands.len()]))
            }
            (Op::Div, 1) => relation(nonzero(operands[0])),
            (Op::Add, _) if (self.reading.word)(own) << 1 != 0 => {
                relation(Relation::floats(own, Test::Outweighs, operands[1 - at]));
            }
            (Op::Saturate, _) => {
                relation(Relation::floats(0.0, Test::Less, own));
                relation(Relation::floats(own, Test::Less, 1.0));
            }
            (Op::Exp2, _) => relation(Relation::floats(-24.0, Test::Less, own)),
            (op, _) if is_stepped(op) => {
                needs.extend(
                    (op == Op::ToUint)
                        .then(|| Need::Relation(Relation::floats(0.0, Test::Less, own))),
                );
                needs.push(Need::Step(user));
            }
            (Op::Sample(it), _)
                if it.level == Level::Explicit
                    && at + it.offsets() + usize::from(it.compares) + 1 == operands.len() =>
            {
                let mips = Term::Size { view: it.texture, query: Query::Mips, mip: None, unit: 1 };
                relation(Relation::floats(0.0, Test::LessEqual, own));
                relation(Relation::floats(own, Test::Less, mips));
            }
            (Op::Sample(it), _) if at < it.axes() => needs.push(Need::Varied(it.texture)),
            (Op::Store(_) | Op::Atomic(..), 0) => {}
            (Op::Store(_) | Op::Atomic(..) | Op::Load(_) | Op::Constant(_), _) => {
                needs.extend(Relation::inside(program, node).into_iter().map(Need::Relation));
                if let Op::Load(Access { memory: Memory::View(view), layout: Layout::Texels(_) }) =
                    node.op
                    && at > 0
                {
                    needs.push(Need::Varied(view));
                }
                if node.op.writes().is_some() && at > 1 {
                    needs.push(Need::Holds(operands[1], true));
                    self.of_result(own, needs);
                }
            }
            (Op::Exit(id), 1) => {
                needs.push(Need::Holds(program[program[id].repeat].operands[0], false))
            }
            (Op::Variable(id, _), _) => needs.push(Need::Holds(program[id].running, true)),
            _ => needs.extend(Relation::arm(node, at).map(Need::Relation)),
        }
        true
    }
}
