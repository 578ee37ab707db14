//! Measures how far the results of two programs are apart.

use super::{Failures, trace::separation};
use crate::search::{Sample, Side, results};
use ir::{Output, Program, eval::Word};
use std::collections::BTreeSet;

/// How far the results of a trial are apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distance {
    /// The sum of their separations.
    pub sum: f64,
    /// The result that is furthest apart, and its separation.
    pub worst: Option<(Sample, f64)>,
}

/// What both sides left in each result of a trial that the original defines.
pub fn compared(sides: [&Side; 2], trial: usize) -> impl Iterator<Item = (Sample, [Word; 2])> {
    let mut samples = Vec::from_iter(sides.iter().flat_map(|side| side.samples(trial)));
    samples.push(Sample::Output(Output::Discarded, 0));
    samples.sort_unstable();
    samples.dedup();
    let words = move |sample| Some((sample, results(sides.map(|side| (side, trial)), sample)?));
    samples.into_iter().filter_map(words).filter(|it| it.1[0].undefined.is_none())
}

/// The results that the port leaves to its driver, each with its trial.
pub type Doubtful = BTreeSet<(usize, Sample)>;

pub fn doubtful(sides: [&Side; 2], trials: usize) -> Doubtful {
    let of_trial = |trial| {
        compared(sides, trial).filter(|it| it.1[1].undefined.is_some()).map(move |it| (trial, it.0))
    };
    (0..trials).flat_map(of_trial).collect()
}

pub fn distance(sides: [&Side; 2], trial: usize, rounding: f64, ignored: &Doubtful) -> Distance {
    let mut own = Distance::default();
    if !sides[0].has_ended(trial) {
        return own;
    }
    for (sample, words) in compared(sides, trial).filter(|it| !ignored.contains(&(trial, it.0))) {
        let apart = separation(words.map(|it| it.bits));
        own.sum += if apart > rounding { apart } else { 0.0 };
        if apart > own.worst.map_or(rounding, |it| it.1) {
            own.worst = Some((sample, apart));
        }
    }
    Distance { sum: if sides[1].has_ended(trial) { own.sum } else { f64::INFINITY }, ..own }
}

/// How far each trial is apart, with no allowance for rounding.
pub fn distances(programs: [&Program; 2], failures: &Failures) -> Vec<f64> {
    let mut sides = [0, 1].map(|it| Side::new(programs[it], failures.teams[it]));
    for (side, world) in sides.iter_mut().zip(failures.worlds) {
        side.run(world, failures.trials, None, &mut ());
    }
    (0..failures.trials)
        .map(|trial| distance(sides.each_ref(), trial, 0.0, &Doubtful::default()).sum)
        .collect()
}
