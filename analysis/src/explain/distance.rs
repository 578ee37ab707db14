//! Measures how far the results of two programs are apart.

use super::{Failures, trace::separation};
use crate::{
    rounding::{Pair, Run},
    search::{Sample, Side, gap, is_nan, results, team},
};
use ir::{
    Output, Program,
    eval::{Word, World},
};
use std::collections::BTreeSet;

/// The nudged runs that a clear difference lasts through, and how many times further it is than they move it.
const NUDGES: u8 = 4;
const CLEAR: f64 = 12.0;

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

/// Tells the trials that fail clearly from the rest, among those that take about as long as one that is known.
pub struct Sieve<'a> {
    pair: Pair<'a>,
    /// The nudged runs that it makes; 0 if neither side rounds anywhere.
    nudges: u8,
    /// Those that it has taken. A step is one node in one lane.
    pub steps: u64,
}

impl<'a> Sieve<'a> {
    /// The world's one trial is known to end. Others may be endless.
    pub fn new(programs: [&'a Program; 2], known: &dyn World) -> Self {
        let mut pair = Pair::new(programs, team(programs));
        let steps = pair.run(known, &[Run::Plain]);
        let longest = pair.sides.iter().map(|it| it.evaluator.steps()).fold(0, u64::max);
        pair.sides.iter_mut().for_each(|it| it.evaluator.step_limit = 3 * longest);
        let nudges = if pair.is_exact() { 0 } else { NUDGES };
        Self { pair, nudges, steps }
    }

    /// For each trial of a world, whether two defined numbers differ on it by far more than rounding explains.
    pub fn differ_clearly(&mut self, world: &dyn World, trials: usize) -> Vec<bool> {
        let Self { pair, nudges, steps } = self;
        *steps += pair.run(world, &vec![Run::Plain; trials]);
        let ignored = doubtful(pair.sides.each_ref(), trials);
        let words = |pair: &Pair, trial, sample| {
            Some(results(pair.sides.each_ref().map(|it| (it, trial)), sample)?.map(|it| it.bits))
        };
        let worst = |trial| {
            let own = distance(pair.sides.each_ref(), trial, 0.0, &ignored);
            let (sample, _) = own.worst.filter(|_| own.sum.is_finite())?;
            let [a, b] = words(pair, trial, sample)?;
            (!is_nan(a) && !is_nan(b)).then(|| (sample, gap(a, b)))
        };
        let mut clear = Vec::from_iter((0..trials).map(worst));
        for run in 0..*nudges {
            let Some(last) = clear.iter().rposition(Option::is_some) else {
                break;
            };
            *steps += pair.run(world, &vec![Run::Nudged(run); last + 1]);
            for (trial, own) in clear.iter_mut().enumerate() {
                own.take_if(|&mut (sample, plain)| {
                    words(pair, trial, sample).is_none_or(|[a, b]| {
                        CLEAR * ((gap(a, b) - plain).abs() + 1.0) >= plain.abs()
                    })
                });
            }
        }
        clear.iter().map(Option::is_some).collect()
    }
}
