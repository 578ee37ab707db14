//! Spends inputs on the places that a proof leaves open: it finds one on which the sides differ, or
//! evidence that each place was put to the test.
//!
//! Each node of a place gives some `goals`. One loop serves them all. In the `trace` of a trial it plans a
//! `path` from the node to an output, which is a list of `relation`s, and `solve`s for the first that does
//! not hold. Then it makes `slips` in the node to see whether it really decides an output, and `compare`s
//! the two sides. Where those are seen `parting`, that very difference has to reach an output.
//!
//! All that runs on the CPU, and decides nothing. A [`Device`] confirms each difference and each piece
//! of evidence. The work is counted in steps of the evaluator, so a result is repeatable.

mod aims;
mod cases;
mod compare;
mod confirm;
mod exact;
mod excuses;
mod goals;
mod hazards;
mod heads;
mod invert;
mod needs;
mod open;
mod parting;
mod path;
mod pursue;
mod relation;
mod replay;
mod side;
mod singular;
mod slips;
mod solo;
mod solve;
mod space;
mod starts;
mod steps;
mod trace;
mod twins;

pub use goals::Lack;
pub use space::{Device, Knob, Sample, Space, Trial};

use crate::{prove::Proof, rounding::Pair};
use goals::{Aim, Goal};
use hazards::Hazards;
use ir::{Hazard, Memory, Op, Program, Value};
use open::Reach;
use rand::SeedableRng;
use rustc_hash::FxHashSet;
pub(crate) use side::{Kind, Side, Turn, gap, is_nan, ordinal, results};
use slips::Slip;
use std::{ops::ControlFlow, time::Instant};

type Random = rand_xoshiro::Xoshiro256PlusPlus;

const ORIGINAL: usize = 0;
const PORT: usize = 1;

/// The steps that a search may take: so many in any case, and so many for each node. A step is one
/// node in one lane. Whole thread groups get twice as many.
const STEPS: (u64, u64) = (100_000_000, 150_000);
/// A search that still lacks evidence goes on until it has taken at least so many.
const EVIDENCE_STEPS: u64 = 500_000_000;
/// A search that has a deadline gets this many times as many.
const STEPS_BY_CLOCK: u64 = 32;
/// The most nodes that earn steps.
const COUNTED_NODES: usize = 12_000;
/// The random trials that are compared, besides those that have run.
const DRAWS: usize = 192;
/// The most attempts at evidence, and at most other goals.
const ROUNDS: usize = 24;
const SPARE_ROUNDS: usize = 4;
/// Those at a difference that a small slip would make.
const FINE_ROUNDS: usize = 12;
/// A difference that is this many times what rounding explains goes to the device at once.
const CLEAR: f64 = 12.0;
/// The words of all columns of one batch.
const BATCH_WORDS: usize = 1 << 22;

/// The terms of a search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The same seed gives the same trials.
    pub seed: u64,
    /// Whether a result counts as undefined that takes a NaN to become so.
    pub strict: bool,
    /// Whether only a difference is wanted, so that missing evidence earns no further steps.
    pub skips_evidence: bool,
    /// When to stop, in place of the usual count of steps. The result is then not repeatable.
    pub deadline: Option<Instant>,
}

/// What a search leaves when no trial differs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// The evidence that is missing, in the order of the places. With none, they are all tested.
    pub untested: Vec<Untested>,
    /// The nodes of the port that make a result undefined where the original's is defined and finite.
    pub undefined: Vec<(Hazard, Value)>,
    /// A node of the port that treats a NaN differently, so that the evaluator gave other results.
    pub by_nan: Option<Value>,
    /// The steps that it took.
    pub steps: u64,
}

/// A node of an open place, and what no trial showed of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Untested {
    /// An index into the places.
    pub place: usize,
    /// What is missing.
    pub lack: Lack,
    /// 0 for the original, 1 for the port.
    pub side: usize,
    /// The node.
    pub node: Value,
}

struct Search<'a> {
    pair: Pair<'a>,
    /// The invocations of a trial that are watched.
    team: usize,
    has_derivatives: bool,
    space: &'a mut dyn Space,
    device: &'a mut dyn Device,
    random: Random,
    is_strict: bool,
    /// Whether no place is open, so that only a clear difference is worth the device.
    is_proved: bool,
    /// Whether the present attempt keeps its loops short.
    is_thrifty: bool,
    /// Whether it shuns paths that pass a change on only in steps.
    shuns_steps: bool,
    /// The knobs that the present attempt leaves alone.
    frozen: FxHashSet<Knob>,
    /// For each side and node, how often a relation of it has resisted of late.
    grudges: [Vec<f32>; 2],
    goals: Vec<Goal>,
    /// The trials that attempts start from.
    pool: Vec<Trial>,
    /// For each place, those on which one of its nodes has decided an output.
    witnesses: Vec<Vec<Trial>>,
    /// For each place, where the last attempt that opened a path ended, or else the last of all.
    footholds: Vec<Option<(Trial, Reach)>>,
    /// Those that have been on the device.
    known: Vec<Trial>,
    /// Those on which the sides seem to differ, each with how clearly.
    suspects: Vec<(f64, Trial)>,
    suspects_left: usize,
    by_nan: Option<Value>,
    attempts: Vec<Trial>,
    hazards: Hazards,
    /// The literals of the open places.
    literals: Vec<u32>,
    steps: u64,
    budget: u64,
    deadline: Option<Instant>,
}

/// Searches the places that a proof of an original and its port leaves open. The trials that are `known` have been on
/// the device, and did not differ. It gives `None` once the device has ended the search.
pub fn search(
    programs: [&Program; 2],
    proof: &Proof,
    (space, device): (&mut dyn Space, &mut dyn Device),
    known: &[Trial],
    options: Options,
) -> Option<Findings> {
    let (team, nodes) = (team(programs), programs[0].nodes.len() + programs[1].nodes.len());
    let (pair, places) = (Pair::new(programs, team), &proof.open);
    let open = (0..2).flat_map(|side| {
        places.iter().flat_map(move |it| &it.nodes[side]).map(move |&it| (programs[side], it))
    });
    let literals = open.flat_map(|(program, node)| {
        program[node].operands.iter().filter_map(|&it| program.literal(it))
    });
    let mut search = Search {
        goals: goals::goals(&pair.sides, proof, options.strict),
        is_strict: options.strict,
        is_proved: proof.is_complete(),
        is_thrifty: true,
        shuns_steps: false,
        frozen: FxHashSet::default(),
        grudges: programs.map(|it| vec![0.0; it.nodes.len()]),
        pair,
        team,
        has_derivatives: programs
            .iter()
            .flat_map(|it| &it.nodes)
            .any(|it| matches!(it.op, Op::Derivative(_))),
        space,
        device,
        random: Random::seed_from_u64(options.seed),
        pool: known.to_vec(),
        witnesses: vec![Vec::new(); places.len()],
        footholds: vec![None; places.len()],
        known: known.to_vec(),
        suspects: Vec::new(),
        suspects_left: confirm::SUSPECTS.1,
        by_nan: None,
        attempts: Vec::new(),
        hazards: Hazards::default(),
        literals: literals.collect(),
        steps: 0,
        budget: (STEPS.0 + STEPS.1 * nodes.min(COUNTED_NODES) as u64)
            * if team > 4 { 2 } else { 1 }
            * if options.deadline.is_some() { STEPS_BY_CLOCK } else { 1 },
        deadline: options.deadline,
    };
    search.run(options.skips_evidence).continue_value()?;
    search.excuse();
    let lacking = |it: &Goal| {
        Some(Untested { place: it.place, lack: it.lack()?, side: it.side, node: it.node })
    };
    let mut untested = Vec::from_iter(search.goals.iter().filter_map(lacking));
    untested.sort_unstable();
    Some(Findings {
        untested,
        undefined: search.hazards.confirmed().collect(),
        by_nan: search.by_nan,
        steps: search.steps,
    })
}

/// The invocations that have to run together: a group that shares memory, a quad, or one.
pub fn team(programs: [&Program; 2]) -> usize {
    let ops = || programs.iter().flat_map(|it| &it.nodes).map(|it| it.op);
    match ops().any(|it| matches!(it, Op::Initial(Memory::Shared(_)))) {
        true => programs[ORIGINAL].header.threads.iter().product::<u32>() as usize,
        false if ops().any(Op::reads_neighbours) => 4,
        false => 1,
    }
}

impl Search<'_> {
    fn run(&mut self, skips_evidence: bool) -> ControlFlow<()> {
        self.limit_loops();
        self.survey()?;
        self.find_twins();
        // The steps that are left for goals other than evidence: the fine ones, the others, and NaNs.
        let mut spare = [self.budget / 3, self.budget / 8, self.budget / 6];
        self.budget = self.budget.max(if skips_evidence { 0 } else { EVIDENCE_STEPS });
        let share = self.budget / 12;
        for round in 0..ROUNDS {
            self.grudges.iter_mut().flatten().for_each(|it| *it /= 2.0);
            for goal in 0..self.goals.len() {
                let own = &self.goals[goal];
                // A tie that chance made may be one that the device rounds away.
                let is_wanted = own.is_open() || own.is_at_step();
                let (purse, rounds) = match own.aim {
                    Aim::Parting(_) | Aim::SmallSlip if !own.is_excused => {
                        (&mut spare[0], FINE_ROUNDS)
                    }
                    Aim::Singular(_) => (&mut spare[2], FINE_ROUNDS),
                    _ => (&mut spare[1], SPARE_ROUNDS),
                };
                let before = self.steps;
                let is_seen_twin = own.is_excused && !self.witnesses[own.place].is_empty();
                if self.is_spent() {
                    break;
                } else if !own.can_be_pursued() {
                    continue;
                } else if own.is_open()
                    && own.lack().is_some()
                    && !own.is_idle_case()
                    && !is_seen_twin
                {
                    self.within(share, |it| it.pursue(goal, round));
                } else if is_wanted && round < rounds && *purse > 0 {
                    self.within(share.min(*purse), |it| it.pursue(goal, round));
                    *purse = purse.saturating_sub(self.steps - before);
                }
                if self.has_clear_suspect() {
                    self.confirm()?;
                }
            }
            self.confirm()?;
        }
        ControlFlow::Continue(())
    }

    /// Has some work end after so many steps, unless the whole search does so before.
    fn within(&mut self, steps: u64, work: impl FnOnce(&mut Self)) {
        let whole = self.budget;
        self.budget = whole.min(self.steps + steps);
        work(self);
        self.budget = whole;
    }

    /// Lets loops take as many steps as ordinary trials need, so that endless ones cost little more.
    fn limit_loops(&mut self) {
        while self.pool.len() < 8 {
            self.pool.push(self.space.draw());
        }
        let trials = self.pool[..8].to_vec();
        let mut limit = 1 << 14;
        loop {
            // The port may be the longer, or unroll less.
            for (side, times) in self.pair.sides.iter_mut().zip([1, 2]) {
                side.evaluator.step_limit = times * limit + 4 * side.program.nodes.len() as u64;
            }
            if self.pair.sides.iter().all(|it| it.program.loops.is_empty())
                || limit >= crate::rounding::STEP_LIMIT
            {
                return;
            }
            let ended = trials.chunks(self.batch_size(8)).map(|trials| {
                self.run_both(trials, None);
                (0..trials.len()).filter(|&nth| self.pair.sides[ORIGINAL].has_ended(nth)).count()
            });
            if ended.sum::<usize>() > trials.len() / 2 || self.is_spent() {
                return;
            }
            limit *= 4;
        }
    }

    /// Sees what chance gives: it compares random trials, and tries all goals on those that have run.
    fn survey(&mut self) -> ControlFlow<()> {
        let (whole, known) = (self.budget, self.known.clone());
        self.budget = self.steps + whole / 16;
        for nth in 0..DRAWS.div_ceil(self.batch_size(32)) {
            let drawn = Vec::from_iter((0..self.batch_size(32)).map(|_| self.space.draw()));
            self.compare(&drawn);
            self.pool.extend(drawn);
            if self.is_spent() || (nth > 0 && self.has_clear_suspect()) {
                break;
            }
        }
        self.confirm()?;
        self.budget = self.steps + whole / 8;
        let mut idle = 0;
        for (nth, trial) in known.iter().enumerate() {
            let open = Vec::from_iter((0..self.goals.len()).filter(|&it| self.goals[it].is_open()));
            self.try_slips(
                trial,
                &open,
                &[Slip::ALL[if nth < 12 { nth % 2 } else { nth % 4 }]],
                false,
            );
            self.settle();
            idle = if open.iter().all(|&it| self.goals[it].is_open()) { idle + 1 } else { 0 };
            if idle > 12 || self.is_spent() {
                break;
            }
        }
        self.budget = whole.max(self.steps + whole / 2);
        ControlFlow::Continue(())
    }

    fn run_both(&mut self, trials: &[Trial], turn: Option<Turn>) {
        let world = self.space.world(trials, self.team);
        for side in &mut self.pair.sides {
            self.steps += side.run(&*world, trials.len(), turn, &mut ());
        }
    }

    /// As many of `wanted` trials as are worth running at once.
    fn batch_size(&self, wanted: usize) -> usize {
        let nodes = self.pair.sides.iter().map(|it| it.program.nodes.len()).fold(1, usize::max);
        wanted.min(1024 / self.team).min(BATCH_WORDS / nodes / self.team).max(1)
    }

    fn is_spent(&self) -> bool {
        self.steps >= self.budget || self.deadline.is_some_and(|it| Instant::now() >= it)
    }
}
