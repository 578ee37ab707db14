//! What one invocation computed, turn by turn, as a program without loops.

use super::{
    Search, Space, Trial,
    relation::Reading,
    side::{Kind, Side, is_input},
    solo::Solo,
};
use ir::{
    LoopId, Node, Op, Operands, Program, Value,
    eval::{Columns, Observer, World},
};
use std::{slice::from_ref, sync::Arc};

/// What noting a step costs, in lanes.
const TRACING_STEPS: u64 = 16;

/// An invocation of a trial.
#[derive(Clone, Copy)]
pub struct Watch {
    pub side: usize,
    /// Within its team.
    pub lane: usize,
    /// Whether the rest of its team is left out. What it then computes is only a guide.
    pub is_solo: bool,
}

impl Watch {
    pub fn new(side: usize, lane: usize) -> Self {
        Self { side, lane, is_solo: false }
    }

    /// The lanes that run of a trial with a `team`, and its own among them.
    fn place(self, team: usize) -> (usize, usize) {
        if self.is_solo { (1, 0) } else { (team, self.lane) }
    }

    /// Runs trials, and gives their world and the steps that it took.
    pub fn run<'a>(
        self,
        side: &mut Side,
        space: &'a dyn Space,
        trials: &'a [Trial],
        observer: &mut dyn Observer,
    ) -> (Box<dyn World + 'a>, u64) {
        let (team, mut world) = (side.team, space.world(trials, side.team));
        if self.is_solo {
            world = Box::new(Solo { world, team, lane: self.lane });
        }
        side.team = self.place(team).0;
        let steps = side.run(&*world, trials.len(), None, observer);
        side.team = team;
        (world, steps)
    }
}

/// A node, in one turn of each loop around it. It names the same step in the traces of other trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub node: Value,
    turns: u64,
}

pub struct Step {
    pub moment: Moment,
    pub word: u32,
    pub kind: Kind,
    /// Whether it depends on anything that a trial can change.
    pub is_free: bool,
    /// The step that made it undefined, if it is.
    pub spoiler: Option<Value>,
}

pub struct Trace {
    pub trial: Trial,
    pub watch: Watch,
    /// A node for each step. A variable's operand is the step that it got its word from, and that of a
    /// turn's [`Op::Running`] is the condition that let it begin. A loop that was not entered has only
    /// that, as both operands of each exit. After two turns or more, an exit has those of the last but
    /// one as its third and fourth.
    pub program: Program,
    pub steps: Vec<Step>,
    /// How many of those lie in loops.
    pub loop_steps: u64,
}

impl Trace {
    pub fn word(&self, step: Value) -> u32 {
        self.steps[step.index()].word
    }

    pub fn kind(&self, step: Value) -> Kind {
        self.steps[step.index()].kind
    }

    pub fn is_free(&self, step: Value) -> bool {
        self.steps[step.index()].is_free
    }

    pub fn moment(&self, step: Value) -> Moment {
        self.steps[step.index()].moment
    }

    /// The steps of a node of the shader.
    pub fn of(&self, node: Value) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.program.iter().map(|it| it.0).filter(move |&it| self.moment(it).node == node)
    }

    /// The step of a node that is a given step's own, its operand or an operand of that.
    pub fn near(&self, step: Value, node: Value) -> Option<Value> {
        let operands = |it: Value| self.program[it].operands.iter().copied();
        let mut near =
            [step].into_iter().chain(operands(step)).chain(operands(step).flat_map(operands));
        near.find(|&it| self.moment(it).node == node)
    }

    /// What a step was computed from. A select counts only by its condition and the arm that it took.
    pub fn sources(&self, step: Value) -> Operands {
        let node = &self.program[step];
        match (node.op, &node.operands[..]) {
            (Op::Select, &[test, yes, no]) => {
                [if self.word(test) != 0 { yes } else { no }, test][..].into()
            }
            (Op::Store(_) | Op::Atomic(..), &[state, guard, ..]) if self.word(guard) == 0 => {
                [state, guard][..].into()
            }
            (Op::Defined(_) | Op::Index(_), &[_, value]) => [value][..].into(),
            (Op::Exit(_), own) => own[..2].into(),
            _ => node.operands.clone(),
        }
    }

    /// Whether a step is undefined, a NaN or infinite.
    pub fn is_wild(&self, step: Value) -> bool {
        self.steps[step.index()].spoiler.is_some()
            || (self.kind(step) == Kind::Float && !f32::from_bits(self.word(step)).is_finite())
    }

    /// For each step, whether a result that is not wild was computed from it.
    pub fn used(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.steps.len()];
        self.program.outputs.values().for_each(|it| is_used[it.0.index()] = !self.is_wild(it.0));
        for (step, _) in self.program.iter().rev() {
            if is_used[step.index()] {
                self.sources(step).iter().for_each(|it| is_used[it.index()] = true);
            }
        }
        is_used
    }
}

/// Follows one lane of each trial through the loops of a run.
pub struct Clock<'a> {
    program: &'a Program,
    homes: Arc<[Option<LoopId>]>,
    outer: Arc<[Option<LoopId>]>,
    pub lanes: Vec<usize>,
    /// For each loop and trial.
    counts: Vec<Count>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    /// The turns of the loops around it when it last ran.
    outer: u64,
    turns: u64,
    is_running: bool,
}

impl<'a> Clock<'a> {
    pub fn new(side: &Side<'a>, trials: usize, watch: Watch) -> Self {
        let (team, lane) = watch.place(side.team);
        Self {
            program: side.program,
            homes: side.homes.clone(),
            outer: side.outer.clone(),
            lanes: (0..trials).map(|nth| nth * team + lane).collect(),
            counts: vec![Count::default(); side.program.loops.len() * trials],
        }
    }

    /// Has to see each node that is computed.
    pub fn tick(&mut self, value: Value, columns: &Columns) {
        let Op::Running(id) = self.program[value].op else { return };
        for trial in 0..self.lanes.len() {
            let outer = self.turns(self.outer[id.0 as usize], trial);
            let count = &mut self.counts[id.0 as usize * self.lanes.len() + trial];
            match outer.filter(|_| columns.words(value)[self.lanes[trial]] != 0) {
                Some(outer) => {
                    let turns = if outer == count.outer { count.turns + 1 } else { 1 };
                    *count = Count { outer, turns, is_running: true };
                }
                None => count.is_running = false,
            }
        }
    }

    /// That of a node which was just computed, unless the trial has left its loop.
    pub fn now(&self, node: Value, trial: usize) -> Option<Moment> {
        Some(Moment { node, turns: self.turns(self.homes[node.index()], trial)? })
    }

    /// A hash of the present turn of a loop and of those around it.
    fn turns(&self, home: Option<LoopId>, trial: usize) -> Option<u64> {
        let Some(id) = home else { return Some(0) };
        let count = self.counts[id.0 as usize * self.lanes.len() + trial];
        count.is_running.then(|| (count.outer ^ count.turns).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    /// Those that the first trial has begun of a loop, within the present turn of those around it.
    fn begun(&self, id: LoopId) -> u64 {
        let count = self.counts[id.0 as usize * self.lanes.len()];
        if self.turns(self.outer[id.0 as usize], 0) == Some(count.outer) { count.turns } else { 0 }
    }
}

struct Tracer<'a> {
    clock: Clock<'a>,
    kinds: Arc<[Kind]>,
    team: usize,
    nodes: Vec<Node>,
    steps: Vec<Step>,
    /// The last step of each node.
    latest: Vec<Value>,
    /// The one before.
    previous: Vec<Value>,
    /// What the last turn handed to the variables of the one that begins.
    carried: Vec<Value>,
}

impl Tracer<'_> {
    fn push(
        &mut self,
        moment: Moment,
        operands: Operands,
        word: u32,
        spoiler: Option<Value>,
    ) -> Value {
        let (own, step) = (&self.clock.program[moment.node], Value(self.steps.len() as u32));
        let is_free =
            is_input(own.op, self.team) || operands.iter().any(|it| self.steps[it.index()].is_free);
        self.previous[moment.node.index()] =
            std::mem::replace(&mut self.latest[moment.node.index()], step);
        let (kind, spoiler) =
            (self.kinds[moment.node.index()], spoiler.map(|it| self.latest[it.index()]));
        self.nodes.push(Node { operands, ..*own });
        self.steps.push(Step { moment, word, kind, is_free, spoiler });
        step
    }

    fn operands(&self, node: Value) -> Operands {
        self.clock.program[node].operands.iter().map(|it| self.latest[it.index()]).collect()
    }
}

impl Observer for Tracer<'_> {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        self.clock.tick(value, columns);
        let (Some(moment), program) = (self.clock.now(value, 0), self.clock.program) else {
            return;
        };
        let operands = match program[value].op {
            Op::Running(id) if self.clock.begun(id) > 1 => {
                let next = program[id].variables.iter().map(|it| self.latest[it.next.index()]);
                self.carried = next.collect();
                [self.latest[program[id].repeat.index()]][..].into()
            }
            Op::Variable(id, at) if self.clock.begun(id) > 1 => {
                [self.carried[at as usize]][..].into()
            }
            Op::Exit(id) if self.clock.begun(id) == 0 => {
                let node = program[id].running;
                [self.push(Moment { node, ..moment }, self.operands(node), 0, None); 2][..].into()
            }
            Op::Exit(id) if self.clock.begun(id) > 1 => {
                let before = |&it: &Value| {
                    let is_inside = it > program[id].running;
                    (if is_inside { &self.previous } else { &self.latest })[it.index()]
                };
                self.operands(value)
                    .into_iter()
                    .chain(program[value].operands.iter().map(before))
                    .collect()
            }
            _ => self.operands(value),
        };
        let word = columns.word(value, self.clock.lanes[0]);
        self.push(moment, operands, word.bits, word.undefined.map(|it| it.node()));
    }
}

impl Search<'_> {
    /// `None` if the trial does not end.
    pub(super) fn trace(&mut self, trial: &Trial, watch: Watch) -> Option<Trace> {
        let side = &mut self.pair.sides[watch.side];
        let mut tracer = Tracer {
            clock: Clock::new(side, 1, watch),
            kinds: side.kinds.clone(),
            team: self.team,
            nodes: Vec::with_capacity(side.program.nodes.len()),
            steps: Vec::with_capacity(side.program.nodes.len()),
            latest: vec![Value(0); side.program.nodes.len()],
            previous: vec![Value(0); side.program.nodes.len()],
            carried: Vec::new(),
        };
        self.steps += watch.run(side, self.space, from_ref(trial), &mut tracer).1;
        let Tracer { clock, nodes, steps, latest, .. } = tracer;
        self.steps += TRACING_STEPS * steps.len() as u64;
        let outputs =
            side.sinks().map(|(it, node)| (it, (latest[node.index()], ir::Span::Unknown)));
        let (header, outputs) = (side.program.header.clone(), outputs.collect());
        let program = Program { header, nodes, loops: Vec::new(), outputs };
        let loop_steps = side.evaluator.loop_steps(clock.lanes[0]);
        side.has_ended(0).then(|| Trace { trial: trial.clone(), watch, program, steps, loop_steps })
    }

    /// What `read` makes of the words of a trace and the world of its trial.
    pub(super) fn read<T>(
        &mut self,
        trace: &Trace,
        read: impl FnOnce(Reading, &mut super::Random) -> T,
    ) -> T {
        let world = self.space.world(from_ref(&trace.trial), self.team);
        let reading =
            Reading { word: &|it| trace.word(it), world: &*world, lane: trace.watch.lane };
        read(reading, &mut self.random)
    }
}
