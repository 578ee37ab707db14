//! Makes the two sides differ at a place, and a small difference of their results a clear one.

use super::{
    Knob, ORIGINAL, PORT, Search, Trial,
    relation::Reading,
    side::{Kind, Side, gap},
    solve::{Watch, slice},
};
use ir::Value;
use rand::seq::IndexedRandom;

use std::slice::from_ref;

/// Two values that are this many ULP apart have parted.
const PARTED_ULPS: f64 = 24.0;
/// The batches of mutants that try to part two values, and to widen the difference of two results.
const CLIMBS: usize = 4;

impl Search<'_> {
    /// A trial on which a value of the original and one of the port differ by more than rounding.
    pub(super) fn part(
        &mut self,
        place: usize,
        heads: [Value; 2],
        watch: Watch,
        round: usize,
    ) -> Option<Trial> {
        let is_float = self.pair.sides[PORT].kind(heads[PORT]) == Kind::Float;
        let witnesses = if round % 4 == 2 { Vec::new() } else { self.witnesses[place].clone() };
        let (mut trials, mut nearest) = (Vec::new(), (0.0, None));
        for _ in 0..=CLIMBS {
            // Near a witness the place still decides an output, so a difference may show at once.
            let witness = witnesses.choose(&mut self.random);
            trials = match witness.or(trials.choose(&mut self.random)).cloned() {
                _ if self.is_spent() => break,
                Some(base) => {
                    // No input moves a loop's counter, but inputs decide whether its last turn shows.
                    let knobs =
                        Some(self.knobs_behind(heads, &base, watch)).filter(|it| !it.is_empty());
                    let knobs = knobs.unwrap_or_else(|| self.knobs_of_results(&base, watch));
                    self.mutants(&base, &knobs, 32)
                }
                None => self.some_of_pool(self.batch_size(48)),
            };
            let steps = if witness.is_some() {
                self.pair.sides[PORT].evaluator.loop_steps(watch.lane)
            } else {
                0
            };
            if witness.is_some() {
                let scores = self.keeping_short(steps, |it| it.compare(&trials));
                let best = scores.into_iter().zip(&trials).max_by(|a, b| a.0.total_cmp(&b.0));
                if let Some((score, trial)) = best.filter(|it| it.0 > nearest.0) {
                    nearest = (score, Some(trial.clone()));
                }
                if nearest.0 > 1.0 {
                    break;
                }
            }
            let [theirs, ours] = [ORIGINAL, PORT].map(|side| {
                let read = |_: &Side, reading: Reading, _: &mut _| (reading.word)(heads[side]);
                self.keeping_short(steps, |it| it.watch(&trials, Watch { side, ..watch }, read))
            });
            let gaps = theirs
                .into_iter()
                .zip(ours)
                .map(|(a, b)| a.zip(b).map_or(0.0, |(a, b)| gap(a, b).abs()));
            let parted = Vec::from_iter(
                trials
                    .iter()
                    .zip(gaps)
                    .filter(|it| it.1 >= if is_float { PARTED_ULPS } else { 1.0 }),
            );
            let cheap = parted.iter().find(|it| !self.space.is_costly(it.0));
            if let Some(&(trial, _)) = cheap.or(parted.first()) {
                return Some(trial.clone());
            }
        }
        nearest.1
    }

    pub(super) fn knobs_behind(
        &mut self,
        heads: [Value; 2],
        trial: &Trial,
        watch: Watch,
    ) -> Vec<Knob> {
        let knobs = [ORIGINAL, PORT].map(|side| {
            self.watch(from_ref(trial), Watch { side, ..watch }, |it, reading, _| {
                slice(it, [heads[side]], reading)
            })
        });
        // The nearest of both come first.
        let [theirs, ours] = knobs.map(|it| it.into_iter().flatten().flatten().enumerate());
        let mut knobs = Vec::from_iter(theirs.chain(ours));
        knobs.sort_by_key(|it| it.0);
        knobs.into_iter().map(|it| it.1).collect()
    }

    fn knobs_of_results(&mut self, trial: &Trial, watch: Watch) -> Vec<Knob> {
        let knobs = self.watch(from_ref(trial), watch, |side, reading, _| {
            slice(side, side.sinks().map(|it| it.1), reading)
        });
        knobs.into_iter().flatten().flatten().collect()
    }

    /// Some copies of a trial, each with one or two knobs turned at random.
    fn mutants(&mut self, trial: &Trial, knobs: &[Knob], count: usize) -> Vec<Trial> {
        let each = (0..self.batch_size(count)).filter_map(|nth| {
            let once = self.mutant(trial, knobs)?.trial;
            Some(if nth % 3 == 2 { self.mutant(&once, knobs)?.trial } else { once })
        });
        each.collect()
    }

    /// Looks around a trial on which the results differ a little for one on which they differ clearly.
    /// Where the sides `have_parted`, it looks even if the results are alike: a format may round it away.
    pub(super) fn widen(&mut self, mut trial: Trial, watch: Watch, have_parted: bool) {
        let mut best = self.compare(from_ref(&trial))[0];
        for _ in 0..CLIMBS {
            if (best == 0.0 && !have_parted) || best > super::CLEAR || self.is_spent() {
                return;
            }
            let knobs = self.knobs_of_results(&trial, watch);
            let mutants = self.mutants(&trial, &knobs, 24);
            let steps = self.pair.sides[watch.side].evaluator.loop_steps(watch.lane);
            let before = best;
            for (score, mutant) in
                self.keeping_short(steps, |it| it.compare(&mutants)).into_iter().zip(mutants)
            {
                if score > best {
                    (best, trial) = (score, mutant);
                }
            }
            // Mere rounding stays below what it is measured against.
            if best < 0.6 && best < 2.0 * before {
                return;
            }
        }
    }
}
