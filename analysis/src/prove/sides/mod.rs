//! Reads the original and then the port into terms, and checks that they meet.

mod access;
mod guards;
mod hazards;
mod induction;
mod read;
mod unroll;
mod uses;

use super::{
    Assumption, Options, Role, STEPS,
    equal::Given,
    terms::{Term, Terms},
};
use access::Memories;
use guards::Guards;
use hazards::Hazards;
use induction::Induction;
use ir::{Op, Output, Program, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use uses::Uses;

pub use unroll::MAX_TURNS;

pub const ORIGINAL: usize = 0;
pub const PORT: usize = 1;
/// The steps that one output or one step of an induction may take.
const GOAL_STEPS: u64 = 30_000;
/// How many readings that use all their steps a proof can afford.
const READINGS: u64 = 2;

/// A node in one turn of the unrolled loops around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub value: Value,
    turn: u64,
}

/// Two terms that must be equal for the sides to be.
#[derive(Clone, Copy)]
pub struct Goal {
    pub role: Role,
    pub terms: [Term; 2],
    /// The nodes that the terms were read from.
    pub heads: [Option<Value>; 2],
    /// The port's loop, or its variable.
    pub of: Option<Occurrence>,
}

pub struct Sides<'a> {
    pub programs: [&'a Program; 2],
    pub terms: Terms,
    /// For each side, the term of each node as it was last read.
    pub logs: [Vec<(Occurrence, Term)>; 2],
    /// The original's terms that nodes of the port are taken to be.
    pub conceded: FxHashMap<Occurrence, Term>,
    pub hazards: Hazards,
    /// The goals that are taken to hold.
    pub waived: Vec<(Role, Option<Occurrence>)>,
    /// For the variable of an induction, the terms that it follows from.
    pub definitions: FxHashMap<Term, [Term; 3]>,
    /// Whether a loop was left to induction that a higher limit would unroll.
    pub has_counted_loop: bool,
    options: &'a Options,
    /// Loops that take no more turns than this are unrolled.
    turn_limit: u32,
    /// A zero that is not taken to hide what it multiplies.
    lone_zero: Term,
    /// What the original multiplies by a zero that is not lone.
    zeroed: FxHashSet<Term>,
    /// The original's terms are older than this.
    first_of_port: Term,
    uses: [Vec<Uses>; 2],
    /// Which nodes of a side with loops may differ between the pixels of a quad.
    varying: [Vec<bool>; 2],
    guards: [Guards; 2],
    /// For each side, the values that it multiplies by a constant other than zero.
    scaled: [FxHashSet<Value>; 2],
    memories: Memories,
    /// The original's outputs and loops.
    outputs: FxHashMap<Output, Term>,
    inductions: Vec<Induction>,
    /// For each of the original's terms that may be undefined, when it is not.
    granted: FxHashMap<Term, Vec<Term>>,
    /// The original's reads of tables, by their index: each `Pick`, and what is made of it.
    tables: FxHashMap<Term, Vec<[Term; 2]>>,
    /// The conditions that each texture whose size was asked for has a texel.
    bound: Vec<Term>,
    failed: Vec<Goal>,
    assumptions: BTreeSet<Assumption>,
}

impl<'a> Sides<'a> {
    /// Reads the original.
    pub fn new(programs: [&'a Program; 2], options: &'a Options, turn_limit: u32) -> Self {
        let mut terms = Terms::new(programs[ORIGINAL].header.clone());
        terms.is_strict = options.strict || tests_for_nan(programs[ORIGINAL]);
        terms.is_strict &= !options.ignores_nan;
        (terms.has_pins, terms.ignores_nan) = (options.has_pins, options.ignores_nan);
        let uses = programs.map(|it| Uses::of(it, &options.floats));
        if options.are_compilers_different && !options.strict {
            terms.folded = uses::float_literals(programs, &uses);
        }
        let lone_zero = terms.unknown(ir::Floats::between(0.0, 0.0).into());
        let mut sides = Self {
            programs,
            terms,
            logs: Default::default(),
            conceded: FxHashMap::default(),
            hazards: Hazards::default(),
            waived: Vec::new(),
            definitions: FxHashMap::default(),
            has_counted_loop: false,
            options,
            turn_limit,
            lone_zero,
            zeroed: Default::default(),
            first_of_port: lone_zero,
            uses,
            varying: programs.map(|it| if it.loops.is_empty() { Vec::new() } else { it.varying() }),
            guards: programs.map(Guards::of),
            scaled: programs.map(uses::scaled),
            memories: Memories::of(programs),
            outputs: FxHashMap::default(),
            inductions: Vec::new(),
            granted: FxHashMap::default(),
            tables: FxHashMap::default(),
            bound: Vec::new(),
            failed: Vec::new(),
            assumptions: BTreeSet::new(),
        };
        sides.outputs = sides
            .read_side(ORIGINAL)
            .into_iter()
            .map(|(output, (_, term))| (output, term))
            .collect();
        sides.terms.is_port = true;
        sides.first_of_port = sides.terms.unknown(ir::Range::ANY);
        sides
    }

    /// Forgets the terms of the port, unless a concession needs one. After a long part that was not
    /// matched they are many, and look so like the original's that they keep new terms from those.
    pub fn forget_port(&mut self) {
        let latest = self.conceded.values().copied().chain(self.hazards.terms()).max();
        if latest < Some(self.first_of_port) {
            let fresh = Self::new(self.programs, self.options, self.turn_limit);
            let old = std::mem::replace(self, fresh);
            (self.conceded, self.waived, self.hazards) = (old.conceded, old.waived, old.hazards);
            self.terms.spend(old.terms.steps() as usize);
        }
    }

    /// Reads the port, and returns the goals that were not proved.
    pub fn read_port(&mut self) -> &[Goal] {
        self.failed.clear();
        self.inductions.iter_mut().for_each(|it| it.is_taken = false);
        let own = self.read_side(PORT);
        let [original, port] = self.programs;
        let theirs = original.outputs.keys().map(|&it| self.memories.output(ORIGINAL, it));
        let outputs = BTreeSet::from_iter(theirs.chain(own.keys().copied()));

        let never = self.terms.truth(false);
        let is_kept =
            self.terms.not(self.outputs.get(&Output::Discarded).copied().unwrap_or(never));
        for output in outputs {
            let absent = match output {
                Output::Discarded => never,
                Output::Memory(memory) => self.terms.make(Op::Initial(memory), &[]),
                _ => self.terms.make(Op::Undefined, &[]),
            };
            let theirs = match self.outputs.get(&output) {
                Some(&term) => term,
                None if matches!(output, Output::Discarded | Output::Memory(_))
                    || is_spare(output, original) =>
                {
                    absent
                }
                // The port alone writes it, and the pipeline would notice.
                None => self.terms.unknown(ir::Range::ANY),
            };
            let (head, ours) =
                own.get(&output).map_or((None, absent), |&(head, term)| (Some(head), term));
            let goal = Goal {
                role: Role::Output(output),
                terms: [theirs, ours],
                heads: [original.outputs.get(&output).map(|it| it.0), head],
                of: None,
            };
            let matters = !matches!(output, Output::Discarded | Output::Memory(_));
            self.require(
                goal,
                &if matters { Given::SIDES.and(&self.terms, is_kept) } else { Given::SIDES },
            );
        }
        if (original.header.stage, original.header.threads)
            != (port.header.stage, port.header.threads)
            || !self.memories.are_large_enough
        {
            let terms = [(); 2].map(|()| self.terms.unknown(ir::Range::ANY));
            self.require(
                Goal { role: Role::Declaration, terms, heads: [None; 2], of: None },
                &Given::SIDES,
            );
        }
        &self.failed
    }

    pub fn failed(&self) -> &[Goal] {
        &self.failed
    }

    /// How many of the port's nodes have a term that the original has not.
    pub fn unmatched(&self) -> usize {
        let own = self.logs[PORT].iter().filter(|it| it.1 > self.first_of_port);
        FxHashSet::from_iter(own.map(|it| it.0.value)).len()
    }

    /// Whether reading the port once more is within the steps of a proof.
    pub fn can_afford_reading(&self) -> bool {
        self.terms.steps() < READINGS * self.steps_of_reading()
    }

    fn steps_of_reading(&self) -> u64 {
        STEPS.0 + STEPS.1 * self.programs.iter().map(|it| it.nodes.len() as u64).sum::<u64>()
    }

    pub fn assumptions(&self) -> BTreeSet<Assumption> {
        let finite = self.terms.has_assumed_finite.then_some(Assumption::FiniteInputs);
        self.assumptions.iter().copied().chain(finite).collect()
    }

    /// The node and the term of each output.
    fn read_side(&mut self, side: usize) -> FxHashMap<Output, (Value, Term)> {
        let program = self.programs[side];
        self.logs[side].clear();
        self.memories.loaded.clear();
        self.terms.grant(self.steps_of_reading());
        let mut reading = read::Reading::new(side, program);
        self.read(&mut reading, 0..program.nodes.len());
        let outputs = program.outputs.iter().map(|(&output, &(value, _))| {
            let term = reading.term(value);
            let term = if uses::is_float(output, &self.options.floats) {
                self.terms.float(term)
            } else {
                term
            };
            (self.memories.output(side, output), (value, term))
        });
        outputs.collect()
    }

    /// Claims that follow one which has failed mostly fail for its sake, so each doubt halves their steps.
    fn holds(&mut self, [a, b]: [Term; 2], given: &Given, doubts: usize) -> bool {
        let steps = GOAL_STEPS >> (doubts + self.failed.len() / 2).min(7);
        self.terms.within(steps, |terms| terms.equal(a, b, given))
    }

    fn require(&mut self, goal: Goal, given: &Given) {
        let is_lost = self.options.skips_places && !self.failed.is_empty();
        if !is_lost
            && !self.waived.contains(&(goal.role, goal.of))
            && !self.holds(goal.terms, given, 0)
        {
            self.failed.push(goal);
        }
    }
}

/// A shader that looks for NaN or infinity expects to be given them.
fn tests_for_nan(program: &Program) -> bool {
    // The conditions under which results are defined are not the shader's own.
    let program =
        program.rewrite(|_, op, operands| matches!(op, Op::Defined(_)).then(|| operands[1]));
    let is_infinite =
        |&it: &Value| program.literal(it).is_some_and(|it| f32::from_bits(it).is_infinite());
    program.nodes.iter().any(|node| match (node.op, &node.operands[..]) {
        (Op::Equal, [a, b]) if a == b => true,
        (op, operands) => op.is_test() && operands.iter().any(is_infinite),
    })
}

/// Whether the port may put anything in an output that the original never writes.
fn is_spare(output: Output, original: &Program) -> bool {
    let mut written = original.outputs.keys();
    match output {
        Output::Target(own) => {
            written.any(|it| matches!(it, Output::Target(lane) if lane.location == own.location))
        }
        _ => matches!(output, Output::Varying(_) | Output::Position(_)),
    }
}
