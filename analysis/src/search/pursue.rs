//! One attempt at one goal: reach its node, make the sides part there, and carry that to an output.

use super::{
    Knob, Search, Trial,
    goals::{Aim, Progress},
    path::{Need, Path, Planner},
    relation::Relation,
    side::{Kind, Turn},
    slips::Slip,
    solve::{Watch, slice},
};
use ir::Memory;
use rand::{RngExt, seq::IndexedRandom};
use std::slice::from_ref;

/// The most moves of one attempt, and those of them that may fail.
const MOVES: usize = 40;
const FAILURES: usize = 4;
/// The moves after which it ends if it only swings between a few relations.
const CONFLICT_MOVES: usize = 10;
/// The trials of the pool that are looked at for a start.
const STARTS: usize = 6;

/// How far the relations of a path were made to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Open,
    /// Each has held, but making the last few hold breaks others.
    Conflict,
    Blocked,
}

impl Search<'_> {
    pub(super) fn pursue(&mut self, goal: usize, round: usize) {
        let (side, node, aim) =
            (self.goals[goal].side, self.goals[goal].node, self.goals[goal].aim);
        // In the last turn of most loops, only the test that ends them runs.
        let turn = match (aim, round % 8) {
            (Aim::LastStep, _) | (_, 5) => Turn::LAST,
            (_, 1) if self.pair.sides[side].ends_loop(node) => Turn::LAST,
            (_, 3 | 7) => Turn(self.random.random_range(1..4)),
            _ => Turn::FIRST,
        };
        (self.is_thrifty, self.shuns_steps) = (turn == Turn::FIRST, round % 3 == 1);
        let lane = if round.is_multiple_of(2) { 0 } else { self.random.random_range(0..self.team) };
        let watch = Watch { side, lane, turn };
        let start = match aim {
            Aim::Parting(theirs) => self.part(self.goals[goal].place, [theirs, node], watch, round),
            _ => self.start(goal, watch, round),
        };
        let Some(start) = start else { return };
        // The easiest way to open a path is often to undo what made the sides part.
        if let Aim::Parting(theirs) = aim {
            self.frozen = self.knobs_behind([theirs, node], &start, watch).into_iter().collect();
        }
        let opened = self.open_path(goal, start, watch);
        self.frozen.clear();
        let opened = match opened {
            Some((trial, _, Reach::Conflict | Reach::Blocked))
                if matches!(aim, Aim::Parting(_)) =>
            {
                self.compare(from_ref(&trial));
                self.open_path(goal, trial, watch)
            }
            opened => opened,
        };
        self.frozen.clear();
        let Some((trial, path, reach)) = opened else { return };
        let is_open = reach == Reach::Open;

        self.compare(from_ref(&trial));
        self.try_slips(&trial, &[goal], &Slip::ALL, false);
        let has_shown = !self.goals[goal].is_open();
        let mut is_reached = is_open && path.step.is_none();
        if let Some(step) =
            path.step.filter(|_| is_open && (!has_shown || self.goals[goal].is_at_step()))
            && let Some((ends, knob)) = self.straddle(trial.clone(), &path.relations, step, watch)
        {
            self.compare(&[&ends[..], &self.fan(&ends[0], knob)].concat());
            ends.iter().for_each(|it| self.try_slips(it, &[goal], &Slip::ALL, step == node));
            is_reached = step == node;
        }
        // No one knob crosses a threshold that is the end of a value's range, or that several terms must meet.
        if is_open
            && !is_reached
            && self.goals[goal].is_open()
            && self.goals[goal].is_at_step()
            && let Some(tied) = self.tie(trial.clone(), &path.relations, node, watch)
        {
            self.compare(from_ref(&tied));
            self.try_slips(&tied, &[goal], &Slip::ALL, false);
            is_reached = true;
        }
        if self.goals[goal].is_open() && !self.is_spent() {
            self.goals[goal].idle +=
                if is_reached { 2 } else { usize::from(reach == Reach::Conflict) };
        }
        match aim {
            Aim::Parting(_) => {
                self.widen(trial.clone(), watch, is_open);
                if !(self.goals[goal].is_masked || self.goals[goal].has_twin) {
                    self.goals[goal].is_masked = self.is_masked(&trial);
                }
            }
            Aim::Hazard if self.hazards.is_confirmed(node) => {
                self.goals[goal].progress = Progress::Met
            }
            // It may still show a race or an endless loop, which only the device's judge can see.
            _ if round == 0
                && self.goals[goal].is_open()
                && self.pair.sides[side].kind(node) == Kind::State =>
            {
                self.attempts.push(trial.clone())
            }
            _ => {}
        }
        if let Progress::Shown(witness, _) = &self.goals[goal].progress {
            // What reaches one node of a place tends to reach the others.
            let (witness, others) = (
                witness.clone(),
                Vec::from_iter(
                    (goal + 1..self.goals.len()).filter(|&it| self.goals[it].is_open()).take(48),
                ),
            );
            self.try_slips(&witness, &others, &[Slip::Up], false);
            if matches!(
                aim,
                Aim::Probe
                    | Aim::SmallSlip
                    | Aim::Evidence(super::Lack::Arm | super::Lack::Entry(_))
            ) {
                self.widen(witness.clone(), watch, false);
            }
            self.pool.push(witness);
        } else if is_open {
            self.pool.push(trial);
        }
    }

    /// What has to hold for a goal on a trial, and which of that does not.
    fn plan(&mut self, goal: usize, trial: &Trial, watch: Watch) -> Option<(Path, Vec<Relation>)> {
        let (node, aim, needs) =
            (self.goals[goal].node, self.goals[goal].aim, self.goals[goal].needs.clone());
        // A sweep costs about as much as this many lanes.
        self.steps += 24 * self.pair.sides[watch.side].program.nodes.len() as u64;
        let shuns_steps = self.shuns_steps;
        let mut planned = self.watch(from_ref(trial), watch, |side, reading, random| {
            let planner = Planner::new(side, reading, aim != Aim::Hazard, shuns_steps);
            let path = match (aim, side.homes[node.index()]) {
                (Aim::LastStep, Some(id)) => planner.expand(
                    [&needs[..], &[Need::Holds(side.program[id].running, true)]].concat(),
                    random,
                ),
                _ => planner
                    .path(node, needs.clone(), random)
                    .unwrap_or_else(|| planner.visit(needs.clone(), random)),
            };
            let unmet = path.relations.iter().filter(|it| !it.holds(reading)).copied().collect();
            Some((path, unmet))
        });
        planned.pop()??
    }

    pub(super) fn some_of_pool(&mut self, count: usize) -> Vec<Trial> {
        self.pool.sample(&mut self.random, count).cloned().collect()
    }

    /// The nearest of some trials of the pool.
    fn start(&mut self, goal: usize, watch: Watch, round: usize) -> Option<Trial> {
        if let Some(alike) = (round % 3 == 2).then(|| self.made_alike(goal, watch)).flatten() {
            return Some(alike);
        }
        let recent = self.pool.last().filter(|_| round.is_multiple_of(2)).cloned();
        let drawn = self.some_of_pool(self.batch_size(STARTS).max(2));
        let mut best = None::<(f64, Trial)>;
        for trial in recent.into_iter().chain(drawn).take(if round % 3 == 2 { 2 } else { STARTS }) {
            let trial = if self.goals[goal].is_at_step() && round % 2 == 1 {
                self.made_exact(trial, goal, watch)
            } else {
                trial
            };
            let is_fresh = !self.goals[goal].rejected.contains(&trial);
            let Some((path, unmet)) = self.plan(goal, &trial, watch).filter(|_| is_fresh) else {
                continue;
            };
            let cost = (unmet.len()
                + 2 * usize::from(self.space.is_costly(&trial))
                + 16 * usize::from(path.is_flat)) as f64
                + self.pair.sides[watch.side].length(watch.lane);
            if best.as_ref().is_none_or(|it| cost < it.0) {
                best = Some((cost, trial));
            }
        }
        best.map(|it| it.1)
    }

    /// The floats that a goal's node depends on.
    fn float_knobs(&mut self, trial: &Trial, goal: usize, watch: Watch) -> Vec<Knob> {
        let node = self.goals[goal].node;
        let knobs =
            self.watch(from_ref(trial), watch, |side, reading, _| slice(side, [node], reading));
        let knobs = knobs.into_iter().flatten().flatten();
        knobs.filter(|&it| self.space.is_float(it) && !matches!(it, Knob::Corner(..))).collect()
    }

    /// A copy with each of some knobs at one of a few values.
    fn with_few_values(&mut self, trial: &Trial, knobs: &[Knob], values: &[f32]) -> Trial {
        let any =
            |&knob: &Knob| (knob, values[self.random.random_range(0..values.len())].to_bits());
        let turns = Vec::from_iter(knobs.iter().map(any));
        self.turned(trial, &turns, false).unwrap_or_else(|| trial.clone())
    }

    /// A copy in which arithmetic on the way to a goal's node needs no rounding, so that a tie there
    /// is one on the device too.
    fn made_exact(&mut self, trial: Trial, goal: usize, watch: Watch) -> Trial {
        let knobs = self.float_knobs(&trial, goal, watch);
        self.with_few_values(&trial, &knobs, &[0.0, 0.5, 0.5, 1.0, 1.0, 2.0])
    }

    /// A trial that is in a goal's case because its inputs are much alike: points then meet, and
    /// vectors are parallel. A solver only creeps towards such an extreme.
    fn made_alike(&mut self, goal: usize, watch: Watch) -> Option<Trial> {
        let relations = self.goals[goal].needs.iter().filter_map(|it| match it {
            Need::Relation(relation) => Some(*relation),
            _ => None,
        });
        let relations = Some(Vec::from_iter(relations)).filter(|it| !it.is_empty())?;
        let base = self.some_of_pool(1).pop()?;
        let knobs = self.float_knobs(&base, goal, watch);
        let trials = Vec::from_iter((0..self.batch_size(4096 / knobs.len().max(16))).map(|_| {
            let value = self.random.random_range(0.1..3.0);
            self.with_few_values(&base, &knobs, &[0.0, value])
        }));
        let hold = self
            .watch(&trials, watch, |_, reading, _| relations.iter().all(|it| it.holds(reading)));
        let mut found = Vec::from_iter(
            trials.into_iter().zip(hold).filter(|it| it.1 == Some(true)).map(|it| it.0),
        );
        // Opening a path from so narrow a case tends to leave it.
        self.compare(&found[..found.len().min(STARTS)]);
        found.pop()
    }

    /// Moves a trial until all holds on the goal's path, or no move helps.
    fn open_path(
        &mut self,
        goal: usize,
        mut trial: Trial,
        watch: Watch,
    ) -> Option<(Trial, Path, Reach)> {
        let (mut failures, mut never_held) = (0, None::<Vec<Relation>>);
        for moves in 0.. {
            let (path, unmet) = self.plan(goal, &trial, watch)?;
            // A knob that sets a whole channel would make such a texture flat.
            let channels = path
                .varied
                .iter()
                .flat_map(|&view| (0..4).map(move |it| Knob::Column(Memory::View(view), it)));
            self.frozen.extend(channels.filter(|_| !path.is_flat && failures < FAILURES / 2));
            let never_held = never_held.get_or_insert_with(|| unmet.clone());
            never_held.retain(|it| unmet.contains(it));
            let is_conflict = never_held.is_empty() && unmet.len() <= 3;
            let most = if is_conflict { CONFLICT_MOVES } else { MOVES };
            if unmet.is_empty() {
                return Some((trial, path, Reach::Open));
            } else if moves >= most || failures == FAILURES || self.is_spent() {
                return Some((
                    trial,
                    path,
                    if is_conflict { Reach::Conflict } else { Reach::Blocked },
                ));
            }
            // What comes later in the program tends to depend on what comes earlier.
            let earliest = unmet.iter().min_by_key(|it| it.nodes().max());
            let target = if failures == 0 { earliest } else { unmet.choose(&mut self.random) }?;
            match self.improve(&trial, &path.relations, target, watch, false) {
                Some((made, _)) => trial = made.trial,
                None => {
                    failures += 1;
                    self.frozen
                        .retain(|it| failures < FAILURES / 2 || !matches!(it, Knob::Column(..)));
                }
            }
        }
        None
    }
}
