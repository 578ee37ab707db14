//! Makes a NaN at a place that only a NaN keeps open.
//!
//! From finite inputs it takes a divisor of exactly zero, as a vector of no length is. Chance seldom
//! gives one deep in a shader, and a solver only creeps towards it. Later attempts put the NaN or an
//! infinity in an input.

use super::{
    CLEAR, Knob, ORIGINAL, PORT, Search, Trial,
    goals::Progress,
    invert::propose,
    relation::{Relation, Test},
    solve::slice,
    trace::{Trace, Watch},
};
use crate::rounding::Run;
use ir::{Op, Value};
use rand::seq::IndexedRandom;
use std::{collections::VecDeque, mem, slice::from_ref};

/// The divisors behind a place that are tried on each side, the nearest first.
const DIVISORS: usize = 8;
/// The same of the inputs.
const INPUTS: usize = 8;

/// A trial that may have a NaN at a place, and the knobs that make it so.
type Degenerate = (Trial, Vec<Knob>);

impl Search<'_> {
    /// One attempt to part two heads by a NaN, and to carry that to an output.
    pub(super) fn pursue_singular(&mut self, goal: usize, heads: [Value; 2], round: usize) {
        let is_special = round % 2 == 1 && self.by_nan.is_none();
        let Some(start) = self.start(goal, round) else { return };
        let (plan, reach) = self.open_path(goal, start);
        let base = plan.trace;
        self.note_foothold(goal, &base.trial, reach);
        let watch = Watch::new(PORT, base.watch.lane);
        self.frozen.clear();
        let parted = self.parted_by_nan(heads, &base.trial, watch.lane, is_special);

        // What these trials show is the NaN's doing, whatever else they leave undefined.
        let (ordinary, hazards) = (mem::take(&mut self.suspects), mem::take(&mut self.hazards));
        self.compare(&Vec::from_iter(parted.iter().map(|it| it.0.clone())));
        let chosen = parted.choose(&mut self.random).filter(|_| !self.has_clear_suspect());
        if let Some((trial, knobs)) = chosen
            && let Some(plan) = self.plan(goal, trial, watch)
        {
            self.frozen.extend(knobs);
            let opened = self.open_path(goal, plan).0.trace.trial;
            self.widen(opened, heads[PORT], watch, true);
            self.frozen.clear();
        }

        let found = mem::replace(&mut self.suspects, ordinary);
        self.hazards = hazards;
        for (score, trial) in found.into_iter().filter(|it| it.0 > CLEAR) {
            self.goals[goal].progress = Progress::Met;
            match self.is_strict || (!is_special && self.has_lone_nan(&trial)) {
                true => self.suspects.push((score, trial)),
                false => self.by_nan = self.by_nan.or(Some(heads[PORT])),
            }
        }
    }

    /// Copies of a trial in which a zero divisor parts two heads, or an input that `is_special`.
    fn parted_by_nan(
        &mut self,
        heads: [Value; 2],
        trial: &Trial,
        lane: usize,
        is_special: bool,
    ) -> Vec<Degenerate> {
        let traces = [ORIGINAL, PORT].map(|side| self.trace(trial, Watch::new(side, lane)));
        let mut all = Vec::<Degenerate>::new();
        for trace in traces.iter().flatten() {
            let head = heads[trace.watch.side];
            let ways = if is_special {
                self.ways_to_nan(trace, head)
            } else {
                self.ways_to_zero(trace, head)
            };
            for turns in ways {
                let made = self.turned(trial, &turns, is_special);
                let new = made.filter(|made| all.iter().all(|it| it.0 != *made));
                all.extend(new.map(|it| (it, turns.iter().map(|it| it.0).collect())));
            }
        }
        let mut parted = Vec::new();
        for batch in all.chunks(self.batch_size(64)) {
            let trials = Vec::from_iter(batch.iter().map(|it| it.0.clone()));
            let words = self.words_of(heads, &trials, &vec![Run::Plain; trials.len()]);
            let own = batch.iter().zip(words.iter().skip(lane).step_by(self.team));
            let apart = own.filter(|it| it.1.iter().any(|&it| self.are_apart(heads, it)));
            parted.extend(apart.map(|it| it.0.clone()));
        }
        parted
    }

    /// For each divisor behind a node: all its floats at zero, which survives interpolation, and the
    /// fewer turns that running it backwards proposes.
    fn ways_to_zero(&mut self, trace: &Trace, node: Value) -> Vec<Vec<(Knob, u32)>> {
        let mut ways = Vec::new();
        for step in divisions(trace, node) {
            let floats = slice(trace, [step]).into_iter().filter(|&it| self.space.is_float(it));
            ways.push(floats.map(|it| (it, 0)).collect());
            ways.push(self.read(trace, |reading, random| {
                let operands = trace.program[step].operands.iter();
                let zeros = operands.map(|&it| Relation::floats(it, Test::Equal, 0.0));
                zeros.flat_map(|it| propose(trace, reading, &it, random)).collect()
            }));
        }
        ways
    }

    /// Some of the nearest inputs of a node, each as a NaN, and as an infinity.
    fn ways_to_nan(&mut self, trace: &Trace, node: Value) -> Vec<Vec<(Knob, u32)>> {
        let floats = slice(trace, trace.of(node)).into_iter().filter(|&it| self.space.is_float(it));
        let ways = |knob| [f32::NAN, f32::INFINITY].map(|it| vec![(knob, it.to_bits())]);
        let floats = Vec::from_iter(floats.take(4 * INPUTS));
        floats.sample(&mut self.random, INPUTS).copied().flat_map(ways).collect()
    }

    /// Whether a result is a NaN on one side alone.
    fn has_lone_nan(&mut self, trial: &Trial) -> bool {
        self.run_both(from_ref(trial), None);
        let differences = self.differences(from_ref(trial), 0);
        differences.iter().any(|it| it.1.into_iter().any(super::is_nan))
    }
}

/// The nearest steps behind a node that a zero makes NaN or infinite.
fn divisions(trace: &Trace, node: Value) -> Vec<Value> {
    let (mut found, mut pending) = (Vec::new(), VecDeque::from_iter(trace.of(node)));
    let mut is_seen = vec![false; trace.steps.len()];
    while let Some(step) = pending.pop_front().filter(|_| found.len() < DIVISORS) {
        if trace.is_free(step) && !mem::replace(&mut is_seen[step.index()], true) {
            let divides = matches!(trace.program[step].op, Op::Div | Op::Rcp | Op::Rsq | Op::Log2);
            found.extend(divides.then_some(step));
            pending.extend(trace.sources(step));
        }
    }
    found
}
