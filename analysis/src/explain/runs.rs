//! Runs both sides on the failures, and tells whether a change to the port mends them.

use super::{
    Failures,
    distance::{Distance, Doubtful, compared, distance, doubtful},
    roots::{differing_effects, differing_turns},
    strays::Strays,
    trace::{Trace, separation},
};
use crate::search::{Sample, Side, Turn};
use ir::{Op, Program, Value, eval::Columns};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The part of a difference that may be left of it once it is mended.
pub const REMNANT: f64 = 0.02;
/// A difference that is no more than this part of its values may be rounding.
const ROUNDING: f64 = 3e-6;
/// What rounding often leaves of the differences of a trial in all, and what it seldom does.
pub const SLIGHT: f64 = 2e-5;
const GROSS: f64 = 1e-2;
/// The trials that a change is tried on first.
const FIRST_TRIALS: usize = 2;
/// The steps that one run of all trials may take, and the trials that run in any case.
const RUN_STEPS: u64 = 4_000_000;
const LEAST_TRIALS: usize = 3;
/// The turns of a loop in which a value is handed over.
const MAX_TURNS: usize = 4096;
/// What it costs to make a node ready to run, in steps of the evaluator.
const NODE_STEPS: u64 = 60;
/// The lanes of a run that is traced.
const TRACED_LANES: usize = 64;

/// How many of the trials a change mends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mends {
    None,
    /// The first ones. Others may take another path, which has the same fault elsewhere.
    First,
    All,
}

pub struct Runs<'a> {
    pub failures: Failures<'a>,
    /// The original: one to run again, and one that keeps the results of all trials.
    originals: [Side<'a>; 2],
    /// How far each trial is apart with the port as it is.
    pub apart: Vec<Distance>,
    ignored: Doubtful,
    /// The separation that is taken for rounding.
    rounding: f64,
    step_limit: u64,
    /// Those of the evaluator so far. A step is one node in one lane.
    pub steps: u64,
}

impl<'a> Runs<'a> {
    pub fn new(programs: [&'a Program; 2], failures: &Failures<'a>) -> Self {
        let side = |at: usize| Side::new(programs[at], failures.teams[at]);
        // The trials that the device has not run may be endless.
        let mut sides = [0, 1].map(side);
        let steps = sides.iter_mut().zip(failures.worlds).map(|(side, world)| {
            side.run(world, failures.confirmed, None, &mut ());
            side.evaluator.steps()
        });
        let step_limit = 3 * steps.max().unwrap_or(0);
        let affordable = (RUN_STEPS / (step_limit * failures.teams[0] as u64).max(1)) as usize;
        let trials = failures.trials.min(affordable.max(LEAST_TRIALS));
        let failures = Failures { trials, confirmed: failures.confirmed.min(trials), ..*failures };
        let differ = |rounding, ignored: &Doubtful| {
            (0..failures.confirmed)
                .any(|it| distance(sides.each_ref(), it, rounding, ignored).sum > 0.0)
        };
        // The device need not have shown what the evaluator makes of an undefined result.
        let is_defined = differ(ROUNDING, &doubtful(sides.each_ref(), failures.confirmed));
        let rounding = if differ(ROUNDING, &Doubtful::default()) { ROUNDING } else { 0.0 };
        let ([first, mut port], (apart, ignored)) = (sides, Default::default());
        let originals = [first, side(0)];
        let mut own = Self { failures, originals, apart, ignored, rounding, step_limit, steps: 0 };
        for (side, world) in [&mut own.originals[1], &mut port].into_iter().zip(failures.worlds) {
            side.evaluator.step_limit = step_limit;
            side.run(world, failures.trials, None, &mut ());
        }
        if is_defined {
            own.ignored = doubtful([own.original(), &port], failures.trials);
        }
        own.apart = own.distances(&port, failures.trials);
        own
    }

    fn distances(&self, port: &Side, trials: usize) -> Vec<Distance> {
        let of = |trial| distance([self.original(), port], trial, self.rounding, &self.ignored);
        (0..trials).map(of).collect()
    }

    /// Takes the distances of another port as those to be mended, and gives the former ones.
    pub fn hold_to(&mut self, port: &Program) -> Vec<Distance> {
        let apart = self.left(&mut self.side(port), self.failures.trials);
        std::mem::replace(&mut self.apart, apart)
    }

    pub fn original(&self) -> &Side<'a> {
        &self.originals[1]
    }

    pub fn side<'p>(&self, program: &'p Program) -> Side<'p> {
        let mut side = Side::new(program, self.failures.teams[1]);
        side.evaluator.step_limit = self.step_limit;
        side
    }

    fn left(&mut self, port: &mut Side, trials: usize) -> Vec<Distance> {
        self.steps += port.run(self.failures.worlds[1], trials, None, &mut ());
        self.distances(port, trials)
    }

    fn are_mended(&self, left: &[Distance]) -> bool {
        let mut pairs = left.iter().zip(&self.apart);
        pairs.all(|(left, apart)| left.sum <= REMNANT * apart.sum.min(1.0) + self.rounding)
    }

    /// How an edited port does.
    pub fn mends(&mut self, port: &Program) -> Mends {
        let mut side = self.side(port);
        self.steps += NODE_STEPS * port.nodes.len() as u64;
        self.judge(|own, trials| own.left(&mut side, trials))
    }

    /// How the port does if some of its nodes get the values of the original's.
    pub fn mends_by_grafts(&mut self, port: &mut Side, grafts: &BTreeMap<Value, Value>) -> Mends {
        let worlds = self.failures.worlds;
        self.judge(|own, trials| {
            let mut recorded = FxHashMap::from_iter(grafts.values().map(|&it| (it, Vec::new())));
            own.steps += own.originals[0].run(
                worlds[0],
                trials,
                None,
                &mut |node: Value, columns: &mut Columns| {
                    if let Some(turns) = recorded.get_mut(&node).filter(|it| it.len() < MAX_TURNS) {
                        turns.push(columns.words_mut(node).to_vec());
                    }
                },
            );
            // What the original computes once, the port may compute in each turn.
            let turns =
                |model| recorded[model].iter().chain(recorded[model].last().into_iter().cycle());
            let mut turns =
                FxHashMap::from_iter(grafts.iter().map(|(&node, model)| (node, turns(model))));
            own.steps +=
                port.run(worlds[1], trials, None, &mut |node: Value, columns: &mut Columns| {
                    if let Some(words) = turns.get_mut(&node).and_then(Iterator::next) {
                        columns
                            .words_mut(node)
                            .iter_mut()
                            .zip(words)
                            .for_each(|(own, &it)| *own = it);
                    }
                });
            own.distances(port, trials)
        })
    }

    /// `run` tells what a change leaves of the differences of so many trials.
    fn judge(&mut self, mut run: impl FnMut(&mut Self, usize) -> Vec<Distance>) -> Mends {
        let Failures { trials, confirmed, .. } = self.failures;
        let left = run(self, FIRST_TRIALS.min(confirmed));
        if !self.are_mended(&left) {
            return Mends::None;
        }
        let left = run(self, trials);
        // Rounding alone can part the sides on a trial that the device has not judged.
        let (judged, drawn) = left.split_at(confirmed);
        let count = |least| drawn.iter().filter(|it| it.sum > least).count();
        let mut pairs = left.iter().zip(&self.apart);
        if pairs.any(|(now, was)| now.sum > GROSS && was.sum < SLIGHT) {
            Mends::None
        } else if self.are_mended(judged)
            && count(GROSS) <= drawn.len() / 16
            && count(SLIGHT) <= drawn.len().div_ceil(2)
        {
            Mends::All
        } else {
            Mends::First
        }
    }

    /// The trials that differ, those first in which values are least likely to agree by chance. The
    /// very first may have been simplified.
    pub fn telling_trials(&self) -> Vec<usize> {
        let differs = |&it: &usize| {
            self.apart[it].sum > if it < self.failures.confirmed { 0.0 } else { GROSS }
        };
        let mut trials = Vec::from_iter((0..self.apart.len()).filter(differs));
        trials.sort_by_key(|&it| {
            (
                it >= self.failures.confirmed,
                it == 0,
                self.apart[it].worst.is_none_or(|it| it.1 == 1.0),
            )
        });
        trials
    }

    /// What an invocation of a trial has at a node of an edited port, in the last turn that it takes.
    pub fn last_word(&mut self, port: &Program, node: Value, trial: usize, nth: usize) -> u32 {
        let mut side = self.side(port);
        self.steps += side.run(self.failures.worlds[1], trial + 1, Some(Turn::LAST), &mut ());
        side.word(node, trial * side.team + nth)
    }

    /// The traces of an invocation of a trial.
    pub fn traces<'p>(&mut self, port: &mut Side<'p>, trial: usize, nth: usize) -> [Trace<'p>; 2]
    where
        'a: 'p,
    {
        let Failures { worlds, trials, teams, .. } = self.failures;
        let trials = trials.min((TRACED_LANES / teams[0]).max(trial + 1));
        // Groups of other sizes share their work out in other ways, so their threads are not alike.
        let all = if teams[0] == teams[1] { trials * teams[0] } else { 0 };
        let lanes = teams.map(|team| Trace::lanes(trial * team + nth, all));
        let original = Trace::new(&mut self.originals[0], worlds[0], trials, &lanes[0]);
        let traces = [original, Trace::new(port, worlds[1], trials, &lanes[1])];
        self.steps += 3 * (self.originals[0].evaluator.work() + port.evaluator.work());
        traces
    }

    /// What lies behind the differences of a trial. Values that are a `share` of those apart are one.
    pub fn strays<'p>(&mut self, port: &'p Program, trial: usize, share: f64) -> Strays<'p>
    where
        'a: 'p,
    {
        let mut side = self.side(port);
        let nth = self.lane(&mut side, trial);
        let traces = self.traces(&mut side, trial, nth);
        let outputs =
            compared([self.original(), &side], trial).filter_map(|(sample, words)| match sample {
                Sample::Output(output, own)
                    if own == nth && !self.ignored.contains(&(trial, sample)) =>
                {
                    (separation(words.map(|it| it.bits)) > self.rounding).then_some(output)
                }
                _ => None,
            });
        let written =
            |output| traces.each_ref().map(|it| it.last(it.program.outputs.get(&output)?.0));
        let mut roots = Vec::from_iter(outputs.map(written));
        let worst = self.apart[trial].worst.map_or(1.0, |it| it.1);
        let tolerance = share * worst.min(1.6e-4);
        roots.extend(differing_effects(&traces, tolerance, self.failures.has_one_world()));
        roots.extend(differing_turns(&traces));
        Strays::new(traces, roots, tolerance)
    }

    /// The invocation of a trial that is nearest to its difference.
    pub fn lane(&mut self, port: &mut Side, trial: usize) -> usize {
        match (self.apart[trial].worst, self.failures.teams) {
            (Some((Sample::Output(_, nth), _)), _) => nth,
            (_, [team, own]) if team > 1 && team == own => {
                self.first_to_store_apart(port, trial).unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// Threads hand values to each other, so the one that writes a wrong result may not have made it.
    fn first_to_store_apart(&mut self, port: &mut Side, trial: usize) -> Option<usize> {
        let Failures { worlds, teams: [team, _], .. } = self.failures;
        let stored = |side: &mut Side, world| {
            let (program, mut words) = (side.program, Vec::new());
            side.run(world, trial + 1, None, &mut |node: Value, columns: &mut Columns| {
                let (Op::Store(_) | Op::Atomic(..), [_, guard, rest @ ..]) =
                    (program[node].op, &program[node].operands[..])
                else {
                    return;
                };
                for nth in (0..team).filter(|nth| columns.words(*guard)[trial * team + nth] != 0) {
                    words.extend(
                        rest.iter().map(|&it| (nth, columns.words(it)[trial * team + nth])),
                    );
                }
            });
            words
        };
        let all = [stored(&mut self.originals[0], worlds[0]), stored(port, worlds[1])];
        [1, 0].into_iter().find_map(|side| {
            let mut others = all[1 - side].clone();
            others.sort_unstable();
            let is_alone = |own: &&(usize, u32)| {
                let at = others.partition_point(|it| it < *own);
                let mut near = others[at.saturating_sub(1)..].iter().take(2);
                !near.any(|it| it.0 == own.0 && separation([it.1, own.1]) <= self.rounding)
            };
            all[side].iter().find(is_alone).map(|it| it.0)
        })
    }
}
