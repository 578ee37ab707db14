//! Turns knobs until a relation holds.

use super::{
    Knob, Search, Trial,
    invert::{knobs, propose},
    path::Plan,
    relation::{Relation, Term, Test, bits, number},
    replay::Replay,
    trace::Trace,
};
use d3d11::Scalar;
use ir::Value;
use rand::{RngExt, seq::IndexedRandom};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The most knobs that are looked for behind a relation.
const NEAREST_KNOBS: usize = 256;
/// The proposals that are tried first. Most relations need no more.
const FIRST_MOVES: usize = 4;

/// A trial that was made from another.
#[derive(Clone)]
pub struct Move {
    pub trial: Trial,
    /// The knob that sets them apart, if there is just one.
    pub knob: Option<Knob>,
    /// Whether its target holds, and whether all that held before still does.
    pub holds: bool,
    pub is_clean: bool,
}

impl Move {
    fn new(trial: Trial, knob: Option<Knob>) -> Self {
        Self { trial, knob, holds: false, is_clean: false }
    }
}

/// The knobs that some steps depend on, the nearest first.
pub fn slice(trace: &Trace, roots: impl IntoIterator<Item = Value>) -> Vec<Knob> {
    let (mut found, mut pending) = (Vec::new(), VecDeque::from_iter(roots));
    let (mut is_seen, mut known) = (vec![false; trace.steps.len()], FxHashSet::default());
    while let Some(step) = pending.pop_front().filter(|_| found.len() < NEAREST_KNOBS) {
        if trace.is_free(step) && !std::mem::replace(&mut is_seen[step.index()], true) {
            found.extend(knobs(trace, step).into_iter().filter(|&it| known.insert(it)));
            pending.extend(trace.sources(step));
        }
    }
    found
}

impl Search<'_> {
    pub(super) fn length(&self, trace: &Trace) -> f64 {
        self.pair.sides[trace.watch.side].length(trace.loop_steps)
    }

    /// Does some work on trials that were made from that of a trace. A batch takes as long as its longest
    /// trial, so those that run much longer are cut off.
    pub(super) fn keeping_short<T>(
        &mut self,
        trace: &Trace,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let usual = self.pair.sides.each_ref().map(|it| it.evaluator.step_limit);
        for side in self.pair.sides.iter_mut().filter(|_| self.is_thrifty) {
            let near = 2 * trace.loop_steps + 6 * side.program.nodes.len() as u64;
            side.evaluator.step_limit = side.evaluator.step_limit.min(near);
        }
        let result = work(self);
        self.pair.sides.iter_mut().zip(usual).for_each(|(side, it)| side.evaluator.step_limit = it);
        result
    }

    fn scalar(&self, knob: Knob) -> Scalar {
        if self.space.is_float(knob) { Scalar::Float } else { Scalar::Int }
    }

    /// A copy with one of some knobs turned at random, more often one of the first.
    fn mutant(&mut self, trial: &Trial, knobs: &[Knob]) -> Option<Move> {
        let reach = self.random.random_range(0..knobs.len().max(1));
        let reach = if self.random.random() { reach } else { self.random.random_range(0..=reach) };
        let knob = *knobs.get(reach)?;
        let (scalar, now) = (self.scalar(knob), self.space.get(trial, knob)?);
        let (value, sign) = (number(now, scalar), if self.random.random() { 1.0 } else { -1.0 });
        let literal = self.literals.choose(&mut self.random).copied().unwrap_or(0);
        let new = match (self.random.random_range(0..10), scalar) {
            (0, _) => 0,
            (1, _) => bits(*[1.0, 1.0, -1.0, 2.0, -0.0].choose(&mut self.random)?, scalar),
            (2 | 3, Scalar::Float) => bits(value + sign * (value.abs() + 1e-3) / 64.0, scalar),
            (4, Scalar::Float) => {
                bits(value * (sign * self.random.random_range(1.0..8.0_f64)).exp2(), scalar)
            }
            (5, Scalar::Float) => bits(-value, scalar),
            (2 | 3, _) => bits(value + sign, scalar),
            (4, _) => now ^ 1 << self.random.random_range(0..32),
            (5, _) => literal.wrapping_add_signed(self.random.random_range(-1..=1)),
            _ => self.space.random(knob),
        };
        Some(Move::new(self.turned(trial, &[(knob, new)], false)?, Some(knob)))
    }

    /// Some copies of a trial, each with one or two knobs turned at random.
    pub(super) fn mutants(&mut self, trial: &Trial, knobs: &[Knob], count: usize) -> Vec<Trial> {
        let each = (0..self.batch_size(count)).filter_map(|nth| {
            let once = self.mutant(trial, knobs)?.trial;
            Some(if nth % 3 == 2 { self.mutant(&once, knobs)?.trial } else { once })
        });
        each.collect()
    }

    /// A copy with those of some turns made that can be; `None` if none can.
    pub(super) fn turned(
        &self,
        trial: &Trial,
        turns: &[(Knob, u32)],
        allows_nan: bool,
    ) -> Option<Trial> {
        let is_allowed = |it: &&(Knob, u32)| {
            allows_nan || !self.space.is_float(it.0) || f32::from_bits(it.1).is_finite()
        };
        turns.iter().filter(is_allowed).filter(|it| !self.frozen.contains(&it.0)).fold(
            None,
            |last: Option<Trial>, &(knob, bits)| {
                self.space.turned(last.as_ref().unwrap_or(trial), knob, bits).or(last)
            },
        )
    }

    /// Moves towards a target: what running operations backwards proposes, and then some at random.
    fn moves(&mut self, trace: &Trace, target: &Relation, is_single: bool) -> Vec<Move> {
        let count = self.batch_size(28).max(8);
        let proposals = self.read(trace, |reading, random| {
            Vec::from_iter((0..count * 5 / 8).map(|_| propose(trace, reading, target, random)))
        });
        let allows_nan = trace.watch.side == super::ORIGINAL && target.is_about_nan(&trace.program);
        let mut moves = Vec::new();
        for (nth, turns) in
            proposals.iter().enumerate().filter(|(nth, it)| !proposals[..*nth].contains(it))
        {
            let turns = if is_single && !turns.is_empty() {
                &turns[nth % turns.len()..][..1]
            } else {
                turns
            };
            let knob = turns.first().map(|it| it.0).filter(|_| turns.len() == 1);
            moves
                .extend(self.turned(&trace.trial, turns, allows_nan).map(|it| Move::new(it, knob)));
        }
        let mut knobs = slice(trace, target.nodes());
        if let Term::Size { view, query, .. } = target.terms[1] {
            knobs.push(Knob::Size(view, query));
        }
        for _ in moves.len()..count {
            moves.extend(self.mutant(&trace.trial, &knobs));
        }
        moves
    }

    /// The best of some moves towards a `target`, if any is better than the plan's own trial. It
    /// breaks few of the `kept` relations. With `is_single`, each turns one knob.
    pub(super) fn improve(
        &mut self,
        Plan { trace, path }: &Plan,
        kept: &[Relation],
        target: &Relation,
        is_single: bool,
    ) -> Option<Move> {
        let (held, start) = self.read(trace, |reading, _| {
            (Vec::from_iter(kept.iter().map(|it| it.holds(reading))), target.residual(reading))
        });
        let (site, relations) = (path.nodes[0], kept.iter().chain([target]));
        let steps = Vec::from_iter(relations.flat_map(Relation::reads).chain([site]));
        // A loop that is not entered has a step that stands for it, and that entering it takes away.
        let has_site = !matches!(trace.program[site].op, ir::Op::Running(_));
        // Where the path asks for one more turn of a loop, several are better still.
        let length_price = if let ir::Op::Repeat(_) = trace.program[site].op { -1.0 } else { 1.0 };
        let read = |replay: Replay| {
            let (mut broken, mut mended) =
                (2 * u32::from(has_site && replay.word(site).is_none()), 0);
            for (now, &held) in kept.iter().map(|it| replay.check(it)).zip(&held) {
                broken += u32::from(held && now.is_some_and(|it| !it.0));
                mended += u32::from(!held && now.is_some_and(|it| it.0));
            }
            Some((replay.check(target)?, broken, mended, replay.length))
        };
        let distance = |residual: f64| {
            if residual.is_finite() { (residual.abs() + 1e-38).ln() / 512.0 } else { 0.2 }
        };

        let (mut moves, usual) = (self.moves(trace, target, is_single), self.length(trace));
        let mut later = moves.split_off(FIRST_MOVES.min(moves.len()));
        let mut best = (1.5 + distance(start) - 1e-5, None::<Move>);
        for _ in 0..3 {
            let trials = Vec::from_iter(moves.iter().map(|it| it.trial.clone()));
            let outcomes =
                self.keeping_short(trace, |it| it.replay(trace, (&steps, &[]), &trials, read));
            let mut next = std::mem::take(&mut later);
            for (made, outcome) in moves.into_iter().zip(outcomes) {
                let Some(((holds, residual), broken, mended, length)) = outcome.flatten() else {
                    continue;
                };
                let price = if self.space.is_costly(&made.trial) { 0.3 } else { 0.0 }
                    + length_price * (length - usual).clamp(-1.0, 4.0) / 6.0;
                let cost = f64::from(broken) - f64::from(mended) / 4.0
                    + price
                    + if holds { 0.0 } else { 1.5 + distance(residual) };
                next.extend(made.knob.and_then(|knob| {
                    self.secant([&trace.trial, &made.trial], knob, [start, residual], target.test)
                }));
                if cost < best.0 {
                    best = (cost, Some(Move { holds, is_clean: broken == 0, ..made }));
                }
            }
            if next.is_empty()
                || (best.0 < 0.25 && best.1.as_ref().is_some_and(|it| it.holds && it.is_clean))
            {
                break;
            }
            moves = next;
        }
        best.1
    }

    /// Where the line through two residuals crosses zero, or for an order a little beyond.
    fn secant(
        &mut self,
        trials: [&Trial; 2],
        knob: Knob,
        [first, second]: [f64; 2],
        test: Test,
    ) -> Option<Move> {
        let scalar = self.scalar(knob);
        let [from, to] =
            trials.map(|it| self.space.get(it, knob).map_or(f64::NAN, |it| number(it, scalar)));
        let reach = if test == Test::Equal {
            1.0
        } else {
            1.0 + self.random.random_range(-8.0..0.0_f64).exp2()
        };
        let step = (to - from) * first / (first - second) * reach;
        let step = if scalar == Scalar::Float || test == Test::Equal {
            step
        } else {
            step + step.signum() / 2.0
        };
        let trial = step
            .is_finite()
            .then(|| self.turned(trials[0], &[(knob, bits(from + step, scalar))], false))??;
        Some(Move::new(trial, Some(knob)))
    }
}
