//! Runs a program for many invocations at once.
//!
//! Each invocation is a *lane*, and each node has a column with a word for each lane. Lanes run in
//! lockstep: a node is computed for all of them before the next is, which is one of the orders that
//! a barrier allows. Both arms of a branch are computed, so a node has a value even where nothing
//! selects it. Only a sample is then left out, and gives [`UNSAMPLED`].

mod arithmetic;
mod columns;
mod demand;
mod memory;
mod reads;
mod undefined;
mod world;

pub use columns::Columns;
pub use memory::{Cell, Change, Written};
pub use undefined::{Undefined, Word};
pub use world::{Detail, Fetched, Lookup, World};

use crate::{LoopId, Op, Output, Program, TRUE, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Each channel of a sample that no result needs.
pub const UNSAMPLED: f32 = 0.5;

/// How many times its limit a whole batch may take.
const ENDLESS_LOOPS: u64 = 8;

/// How many lanes run, and which belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    /// Draws or dispatches, each with views of its own.
    pub trials: usize,
    /// The quads, groups or vertices of each trial.
    pub teams: usize,
    /// The lanes of each of those, which share their shared memory. A quad's are its top left, top
    /// right, bottom left and bottom right pixel. A pixel that runs alone has derivatives of zero.
    pub team: usize,
}

impl Batch {
    /// The lanes of one trial.
    pub fn trial(self) -> usize {
        self.teams * self.team
    }

    /// The lanes of all trials.
    pub fn lanes(self) -> usize {
        self.trials * self.trial()
    }
}

/// Sees each node right after it is computed: within a loop, in each turn.
pub trait Observer {
    /// It may change the node's words, and what follows then sees the change. A lane takes part in a
    /// turn only where the loop's [`Op::Running`] holds.
    fn observe(&mut self, value: Value, columns: &mut Columns);

    /// Whether a store or an atomic whose guard holds in a lane takes place there.
    fn allows(&mut self, _effect: Value, _lane: usize) -> bool {
        true
    }
}

impl Observer for () {
    fn observe(&mut self, _: Value, _: &mut Columns) {}
}

impl<F: FnMut(Value, &mut Columns)> Observer for F {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        self(value, columns);
    }
}

/// A program that is ready to run, and what its last run left.
pub struct Evaluator<'a> {
    /// The nodes that the loops of one lane may compute. After that it takes no further turn.
    pub step_limit: u64,

    program: &'a Program,
    /// The [`Op::Exit`]s of each loop.
    exits: Vec<Vec<Value>>,
    guards: FxHashMap<Value, Vec<demand::Guard>>,
    batch: Batch,
    columns: Columns,
    /// For each trial.
    views: Vec<Written>,
    /// For each team.
    shared: Vec<Written>,
    is_cut_off: Vec<bool>,
    /// For each lane.
    loop_steps: Vec<u64>,
    steps: u64,
    lookups: u64,
    accesses: u64,
}

impl<'a> Evaluator<'a> {
    /// Well under a second of work for a few lanes.
    pub const DEFAULT_STEP_LIMIT: u64 = 1 << 22;

    /// Prepares a program.
    pub fn new(program: &'a Program) -> Self {
        let mut exits = vec![Vec::new(); program.loops.len()];
        for (value, node) in program.iter() {
            if let Op::Exit(id) = node.op {
                exits[id.0 as usize].push(value);
            }
        }
        Self {
            step_limit: Self::DEFAULT_STEP_LIMIT,

            program,
            exits,
            guards: demand::guards(program),
            batch: Batch { trials: 0, teams: 1, team: 1 },
            columns: Columns::new(program),
            views: Vec::new(),
            shared: Vec::new(),
            is_cut_off: Vec::new(),
            loop_steps: Vec::new(),
            steps: 0,
            lookups: 0,
            accesses: 0,
        }
    }

    /// Runs a batch, and forgets the one before.
    pub fn run(&mut self, batch: Batch, world: &dyn World, observer: &mut dyn Observer) {
        (self.batch, self.steps, self.lookups, self.accesses) = (batch, 0, 0, 0);
        self.columns.resize(batch.lanes());
        for (memories, count) in
            [(&mut self.views, batch.trials), (&mut self.shared, batch.trials * batch.teams)]
        {
            memories.resize_with(count, Written::default);
            memories.iter_mut().for_each(Written::clear);
        }
        self.is_cut_off.clear();
        self.is_cut_off.resize(batch.lanes(), false);
        self.loop_steps.clear();
        self.loop_steps.resize(batch.lanes(), 0);
        self.block(0..self.program.nodes.len() as u32, world, observer);
    }

    /// The program that it runs.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// Each node's words. One within a loop has those of the last turn that any lane took.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// What a lane put out, if the program has that output. That of a memory has no bits, and is
    /// undefined if the lane may have written anywhere.
    pub fn output(&self, output: Output, lane: usize) -> Option<Word> {
        Some(self.columns.word(self.program.outputs.get(&output)?.0, lane))
    }

    /// What a trial wrote to its views and counters.
    pub fn written(&self, trial: usize) -> &Written {
        &self.views[trial]
    }

    /// Whether a lane was still in a loop at the step limit, so that its results mean nothing.
    pub fn is_cut_off(&self, lane: usize) -> bool {
        self.is_cut_off[lane]
    }

    /// The nodes that the last run computed, each of them for every lane.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The nodes that the turns of one lane's loops held.
    pub fn loop_steps(&self, lane: usize) -> u64 {
        self.loop_steps[lane]
    }

    /// About how long the last run took, in what one lane's sum takes.
    pub fn work(&self) -> u64 {
        /// What a node costs besides its lanes, what a load or a store costs in one, and a sample.
        const COSTS: [u64; 3] = [12, 30, 200];
        self.steps * (self.batch.lanes() as u64 + COSTS[0])
            + self.accesses * COSTS[1]
            + self.lookups * COSTS[2]
    }

    fn block(&mut self, nodes: Range<u32>, world: &dyn World, observer: &mut dyn Observer) {
        let mut value = Value(nodes.start);
        while value.0 < nodes.end {
            self.steps += 1;
            match self.program[value].op {
                Op::Running(id) => {
                    self.repeat(id, world, observer);
                    value = Value(self.program[id].repeat.0 + 1);
                    continue;
                }
                // Their loop has set them.
                Op::Variable(..) | Op::Exit(_) => {}
                _ => self.compute(value, world, observer),
            }
            observer.observe(value, &mut self.columns);
            value.0 += 1;
        }
    }

    fn compute(&mut self, value: Value, world: &dyn World, observer: &mut dyn Observer) {
        let node = &self.program[value];
        match node.op {
            Op::Channel(nth) => return self.columns.copy(value, node.operands[0], nth.into()),
            Op::Previous => return self.columns.copy(value, node.operands[0], 1),
            Op::Load(access) => return self.load(value, access, world),
            Op::Store(access) => return self.store(value, access, None, world, observer),
            Op::Atomic(access, op) => return self.store(value, access, Some(op), world, observer),
            Op::Input(_) | Op::Constant(_) | Op::Query(..) => self.read(value, world),
            Op::Sample(sampling) => self.sample(value, sampling, world),
            _ => self.calculate(value),
        }
        self.spread_undefined(value);
    }

    fn repeat(&mut self, id: LoopId, world: &dyn World, observer: &mut dyn Observer) {
        let program = self.program;
        let crate::Loop { running, repeat, ref variables } = program[id];
        for value in variables.iter().map(|it| it.value).chain([running]) {
            self.columns.copy(value, program[value].operands[0], 0);
        }
        // Where the loop is not entered, nothing selects these.
        self.exits[id.0 as usize].iter().for_each(|&exit| self.columns.clear(exit));
        let mut carried = Vec::new();
        while self.columns.words(running).iter().any(|&it| it != 0) {
            observer.observe(running, &mut self.columns);
            self.block(running.0 + 1..repeat.0, world, observer);
            self.columns.copy(repeat, program[repeat].operands[0], 0);
            observer.observe(repeat, &mut self.columns);
            self.steps += 2 + variables.len() as u64;
            for lane in 0..self.batch.lanes() {
                let columns = &mut self.columns;
                if columns.words(running)[lane] == 0 {
                    continue;
                }
                let (is_running, again) = (columns.word(running, lane), columns.word(repeat, lane));
                // After a turn that may or may not have been taken, all that the loop gives is in doubt.
                let doubt = is_running.undefined.max(again.undefined);
                self.loop_steps[lane] += u64::from(repeat.0 - running.0) + 1;
                // Lanes that are endless in different loops add up.
                let has_time = self.loop_steps[lane] < self.step_limit
                    && self.steps / ENDLESS_LOOPS < self.step_limit;
                let goes_on = again.bits != 0 && has_time;
                if goes_on {
                    carried.extend(variables.iter().map(|it| columns.word(it.next, lane)));
                    for (variable, word) in variables.iter().zip(carried.drain(..)) {
                        columns.set(variable.value, 0, lane, word);
                    }
                } else {
                    self.is_cut_off[lane] |= again.bits != 0;
                    for &exit in &self.exits[id.0 as usize] {
                        let last = columns.word(program[exit].operands[1], lane);
                        columns.set(exit, 0, lane, last.doubted(doubt));
                    }
                }
                let next = Word { bits: TRUE, undefined: doubt };
                columns.set(running, 0, lane, if goes_on { next } else { Word::default() });
            }
        }
    }
}
