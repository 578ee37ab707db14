//! Turns knobs until a relation holds, and finds the very place where a result steps.

use super::{
    Knob, Search, Trial,
    invert::{knobs, propose},
    relation::{Reading, Relation, Term, Test, bits, number},
    side::{Side, Turn},
};
use d3d11::Scalar;
use ir::{Op, Value, flushed};
use rand::{RngExt, seq::IndexedRandom};
use std::collections::VecDeque;

/// The most knobs that are looked for behind a relation.
const NEAREST_KNOBS: usize = 256;
/// The most moves towards a tie.
const TIE_MOVES: usize = 5;

/// Which values of a run are watched.
#[derive(Clone, Copy)]
pub struct Watch {
    pub side: usize,
    /// Within its team.
    pub lane: usize,
    pub turn: Turn,
}

/// A trial that was made from another, and the knob that sets them apart if there is just one.
#[derive(Clone)]
pub struct Move {
    pub trial: Trial,
    pub knob: Option<Knob>,
}

/// The knobs that some nodes depend on in a lane, the nearest first. A select counts only by its
/// condition and the arm that it takes.
pub fn slice(side: &Side, roots: impl IntoIterator<Item = Value>, reading: Reading) -> Vec<Knob> {
    let (mut found, mut pending) = (Vec::new(), VecDeque::from_iter(roots));
    let mut is_seen = vec![false; side.program.nodes.len()];
    while let Some(value) = pending.pop_front().filter(|_| found.len() < NEAREST_KNOBS) {
        if std::mem::replace(&mut is_seen[value.index()], true) {
            continue;
        }
        found.extend(knobs(side, value, reading));
        match (side.program[value].op, &side.program[value].operands[..]) {
            (Op::Select, &[condition, yes, no]) => {
                pending.extend([if (reading.word)(condition) != 0 { yes } else { no }, condition]);
            }
            (Op::Defined(_) | Op::Index(_), &[_, value]) => pending.push_back(value),
            _ => pending.extend(side.program.sources(value)),
        }
    }
    found
}

/// Words in the order of the floats that they are, or as they stand.
fn ordinal(word: u32, is_float: bool) -> i64 {
    if is_float && word >> 31 != 0 { -i64::from(word << 1 >> 1) } else { word.cast_signed().into() }
}

fn of_ordinal(ordinal: i64, is_float: bool) -> u32 {
    let word = if is_float && ordinal < 0 { -ordinal as u32 | 1 << 31 } else { ordinal as u32 };
    if is_float { flushed(word).to_bits() } else { word }
}

impl Search<'_> {
    /// Runs trials on one side, and gives what `read` makes of each that ends.
    pub(super) fn watch<T>(
        &mut self,
        trials: &[Trial],
        watch: Watch,
        mut read: impl FnMut(&Side, Reading, &mut super::Random) -> T,
    ) -> Vec<Option<T>> {
        let (world, side) = (self.space.world(trials, self.team), &mut self.pair.sides[watch.side]);
        self.steps += side.run(&*world, trials.len(), Some(watch.turn), &mut ());
        let each = (0..trials.len()).map(|nth| {
            let lane = nth * self.team + watch.lane;
            let reading = Reading { word: &|value| side.word(value, lane), world: &*world, lane };
            side.has_ended(nth).then(|| read(side, reading, &mut self.random))
        });
        each.collect()
    }

    /// Does some work on trials that were made from one whose loops took `steps`. A batch takes as long
    /// as its longest trial, so those that run much longer are cut off.
    pub(super) fn keeping_short<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.pair.sides.each_ref().map(|it| it.evaluator.step_limit);
        for side in self.pair.sides.iter_mut().filter(|_| self.is_thrifty) {
            let near = 2 * steps + 6 * side.program.nodes.len() as u64;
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
    pub(super) fn mutant(&mut self, trial: &Trial, knobs: &[Knob]) -> Option<Move> {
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
        Some(Move { trial: self.turned(trial, &[(knob, new)], false)?, knob: Some(knob) })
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

    /// The best of some moves towards the `target` among `relations`, and whether that then holds with
    /// all that held before. With `is_single`, each move turns one knob.
    pub(super) fn improve(
        &mut self,
        trial: &Trial,
        relations: &[Relation],
        target: &Relation,
        watch: Watch,
        is_single: bool,
    ) -> Option<(Move, bool)> {
        let count = self.batch_size(32).max(6);
        let (held, start, proposals, mut knobs, steps) = self
            .watch(std::slice::from_ref(trial), watch, |side, reading, random| {
                let held = Vec::from_iter(relations.iter().map(|it| it.holds(reading)));
                let proposals = Vec::from_iter(
                    (0..count * 5 / 8).map(|_| propose(side, reading, target, random)),
                );
                (
                    held,
                    target.residual(reading),
                    proposals,
                    slice(side, target.nodes(), reading),
                    side.evaluator.loop_steps(reading.lane),
                )
            })
            .pop()??;
        if let Term::Size { view, query, .. } = target.terms[1] {
            knobs.push(Knob::Size(view, query));
        }
        let allows_nan = watch.side == super::ORIGINAL
            && target.is_about_nan(self.pair.sides[watch.side].program);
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
            moves.extend(self.turned(trial, turns, allows_nan).map(|trial| Move { trial, knob }));
        }
        for _ in moves.len()..count {
            moves.extend(self.mutant(trial, &knobs));
        }

        let distance = |residual: f64| {
            if residual.is_finite() { (residual.abs() + 1e-38).ln() / 512.0 } else { 0.2 }
        };
        let usual = self.pair.sides[watch.side].length(watch.lane);
        let mut best = (1.5 + distance(start) - 1e-5, None);
        for is_last in [false, true] {
            let trials = Vec::from_iter(moves.iter().map(|it| it.trial.clone()));
            let read = |side: &Side, reading: Reading, _: &mut _| {
                let changes =
                    relations.iter().zip(&held).map(|(it, &held)| (held, it.holds(reading)));
                let (broken, mended) = changes.fold((0, 0), |(broken, mended), it| {
                    (
                        broken + u32::from(it == (true, false)),
                        mended + u32::from(it == (false, true)),
                    )
                });
                (
                    target.holds(reading),
                    target.residual(reading),
                    broken,
                    mended,
                    side.length(reading.lane),
                )
            };
            let outcomes = self.keeping_short(steps, |it| it.watch(&trials, watch, read));
            let mut secants = Vec::new();
            for (made, (holds, residual, broken, mended, length)) in
                moves.drain(..).zip(outcomes).filter_map(|it| Some((it.0, it.1?)))
            {
                let price = if self.space.is_costly(&made.trial) { 0.3 } else { 0.0 }
                    + (length - usual).max(-2.0) / 16.0;
                let cost = f64::from(broken) - f64::from(mended) / 4.0
                    + price
                    + if holds { 0.0 } else { 1.5 + distance(residual) };
                secants.extend(made.knob.and_then(|knob| {
                    self.secant([trial, &made.trial], knob, [start, residual], target.test)
                }));
                if cost < best.0 {
                    best = (cost, Some((made, holds && broken == 0)));
                }
            }
            if is_last
                || secants.is_empty()
                || (best.0 <= 0.0 && best.1.as_ref().is_some_and(|it| it.1))
            {
                break;
            }
            moves = secants;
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
        Some(Move { trial, knob: Some(knob) })
    }

    /// Two trials on either side of a step of a node, with one knob at neighbouring values.
    pub(super) fn straddle(
        &mut self,
        mut trial: Trial,
        relations: &[Relation],
        node: Value,
        watch: Watch,
    ) -> Option<([Trial; 2], Knob)> {
        let (before, target) = self
            .watch(std::slice::from_ref(&trial), watch, |side, reading, random| {
                let (own, word) = (&side.program[node], (reading.word)(node));
                let x = own.operands[0];
                let whole = f64::from(flushed((reading.word)(x))).floor();
                let rounding = match random.random() {
                    true => Relation::floats(whole + 1.5, Test::Less, x),
                    false => Relation::floats(x, Test::Less, whole - 0.5),
                };
                (word, Relation::outcome(own, word == 0).unwrap_or(rounding))
            })
            .pop()??;
        let (far, knob) = (0..8).find_map(|_| {
            match self.improve(&trial, relations, &target, watch, true)? {
                (Move { trial, knob }, true) => Some((trial, knob?)),
                (nearer, false) => {
                    let is_same =
                        self.watch(std::slice::from_ref(&nearer.trial), watch, |_, it, _| {
                            (it.word)(node) == before
                        });
                    trial = if is_same == [Some(true)] { nearer.trial } else { trial.clone() };
                    None
                }
            }
        })?;
        let is_float = self.space.is_float(knob);
        let [mut low, mut high] =
            [&trial, &far].map(|it| ordinal(self.space.get(it, knob).unwrap_or(0), is_float));
        let mut ends = [trial, far];
        while low.abs_diff(high) > 1 && !self.is_spent() {
            let parts = (self.batch_size(16).max(2) as i64).min((high - low).abs());
            let places = Vec::from_iter((1..parts).map(|nth| low + (high - low) * nth / parts));
            let made = places
                .iter()
                .map(|&it| self.turned(&ends[1], &[(knob, of_ordinal(it, is_float))], false));
            let trials = made.collect::<Option<Vec<_>>>()?;
            let words = self.watch(&trials, watch, |_, reading, _| (reading.word)(node));
            for ((place, trial), word) in places.into_iter().zip(trials).zip(words) {
                if word != Some(before) {
                    (high, ends[1]) = (place, trial);
                    break;
                }
                (low, ends[0]) = (place, trial);
            }
        }
        Some((ends, knob))
    }

    /// A trial on which the operands of a comparison are equal, and some relations still hold.
    pub(super) fn tie(
        &mut self,
        mut trial: Trial,
        relations: &[Relation],
        node: Value,
        watch: Watch,
    ) -> Option<Trial> {
        let comparison = Relation::outcome(&self.pair.sides[watch.side].program[node], true)?;
        let target = Relation { test: Test::Equal, ..comparison };
        for _ in 0..TIE_MOVES {
            let (made, holds) = self.improve(&trial, relations, &target, watch, false)?;
            trial = made.trial;
            let all_hold = |_: &Side, reading: Reading, _: &mut _| {
                relations.iter().all(|it| it.holds(reading))
            };
            if holds && self.watch(std::slice::from_ref(&trial), watch, all_hold) == [Some(true)] {
                return Some(trial);
            }
        }
        None
    }

    /// Trials ever further from one along a knob. A threshold that the other side has a little
    /// elsewhere shows best in the middle of the gap.
    pub(super) fn fan(&self, trial: &Trial, knob: Knob) -> Vec<Trial> {
        let is_float = self.space.is_float(knob);
        let centre = ordinal(self.space.get(trial, knob).unwrap_or(0), is_float);
        let distances = if is_float {
            &[1, 2, 3, 4, 6, 9, 16, 32, 128, 512, 1 << 11, 1 << 14, 1 << 17][..]
        } else {
            &[1, 2]
        };
        let places = distances.iter().flat_map(|it| [centre - it, centre + it]);
        places
            .filter_map(|it| self.turned(trial, &[(knob, of_ordinal(it, is_float))], false))
            .collect()
    }
}
