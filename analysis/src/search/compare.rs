//! Holds the two sides against each other on the CPU, and foretells what the device will make of it.
//!
//! The device lets a difference pass if rounding errors can explain it. So a trial is a suspect only
//! if its difference stands out from what such errors do to it here.

use super::{
    ORIGINAL, PORT, Sample, Search, Trial,
    side::{Side, gap, is_nan, results},
};
use crate::rounding::Run;
use ir::{Hazard, Op, eval::Undefined};

/// The nudged runs of each trial that differs, and then of those that still stand out. The last are
/// for a proved pair, where a suspect is the least likely to be real.
const NUDGES: [usize; 3] = [2, 10, 40];
/// The samples of a trial that are looked at: those that differ most, and some of the others.
const SAMPLES: usize = 8;
/// The score of a difference that rounding does not move at all.
const EXACT: f64 = 64.0;
/// That of a NaN which rounding sometimes takes away.
const FLEETING_NAN: f64 = 4.0;

/// A sample that differs, what the sides have there, and any operation of the port on the way to it
/// that left its domain. Such a one gives Direct3D's NaN here, so it counts only if the sides then part.
type Difference = (Sample, [u32; 2], Option<Undefined>);

impl Search<'_> {
    /// For each trial, how many times its clearest difference is what rounding explains. It keeps those
    /// above one as suspects, and notes where only the port is undefined.
    pub(super) fn compare(&mut self, trials: &[Trial]) -> Vec<f64> {
        let mut scores = Vec::new();
        for trials in trials.chunks(self.batch_size(64)) {
            self.run_both(trials, None);
            let mut differences =
                Vec::from_iter((0..trials.len()).map(|nth| self.differences(trials, nth)));
            let mut own = vec![0.0; trials.len()];
            for &runs in &NUDGES[..2 + usize::from(self.is_proved)] {
                let differing =
                    Vec::from_iter((0..trials.len()).filter(|&it| !differences[it].is_empty()));
                for group in differing.chunks((self.batch_size(128) / runs).max(1)) {
                    self.run_nudged(
                        &Vec::from_iter(
                            group.iter().flat_map(|&it| vec![trials[it].clone(); runs]),
                        ),
                        runs,
                    );
                    for (nth, &trial) in group.iter().enumerate() {
                        let scores = differences[trial]
                            .iter()
                            .map(|it| score(&self.pair.sides, it, nth * runs..(nth + 1) * runs));
                        own[trial] = scores.fold(0.0, f64::max);
                        differences[trial].retain(|_| own[trial] > 1.0);
                    }
                }
            }
            for (nth, trial) in trials.iter().enumerate().filter(|it| own[it.0] > super::CLEAR) {
                if let Some(&(sample, _, Some(why))) = differences[nth].first() {
                    self.hazards.note(why, trial, sample);
                }
            }
            let suspects = trials.iter().zip(&own).filter(|it| *it.1 > 1.0);
            self.suspects.extend(suspects.map(|(trial, &score)| (score, trial.clone())));
            scores.extend(own);
        }
        scores
    }

    fn run_nudged(&mut self, trials: &[Trial], runs: usize) {
        // The judge also lets pass what an overflow has made.
        let run = |nth: usize| match nth + 1 == runs && runs > NUDGES[0] && !self.is_strict {
            true => Run::Extremes,
            false => Run::Nudged(nth as u8),
        };
        let runs = Vec::from_iter((0..trials.len()).map(|nth| run(nth % runs)));
        self.steps += self.pair.run(&*self.space.world(trials, self.team), &runs);
    }

    pub(super) fn differences(&mut self, trials: &[Trial], nth: usize) -> Vec<Difference> {
        let [original, port] = &self.pair.sides;
        if !original.has_ended(nth) || !port.has_ended(nth) {
            return Vec::new();
        }
        let only_ports = port
            .samples(nth)
            .filter(|it| matches!(it, Sample::Cell(..)) || original.result(nth, *it).is_none());
        let mut differences = Vec::new();
        for sample in original
            .samples(nth)
            .chain(only_ports)
            .chain([Sample::Output(ir::Output::Discarded, 0)])
        {
            let Some(words) = results([(original, nth), (port, nth)], sample) else { continue };
            let bits = words.map(|it| it.bits);
            if words[ORIGINAL].undefined.is_some() {
                continue;
            }
            let is_finite =
                !is_nan(bits[ORIGINAL]) && !f32::from_bits(bits[ORIGINAL]).is_infinite();
            let counts = |it: &Undefined| match it.hazard() {
                _ if !is_finite => false,
                Hazard::Nan | Hazard::Domain => self.is_strict,
                _ => true,
            };
            if let Some(why) = words[PORT].undefined.filter(counts) {
                self.hazards.note(why, &trials[nth], sample);
            }
            let strayed = words[PORT].undefined.filter(|it| {
                is_finite && it.hazard() == Hazard::Domain && !has_left_domain(original, nth)
            });
            differences.extend((gap(bits[0], bits[1]) != 0.0).then_some((sample, bits, strayed)));
        }
        differences.sort_by(|a, b| {
            gap(b.1[0], b.1[1]).abs().total_cmp(&gap(a.1[0], a.1[1]).abs()).then(a.0.cmp(&b.0))
        });
        let step = differences.len().div_ceil(SAMPLES).max(1);
        differences.into_iter().step_by(step).collect()
    }
}

/// Whether the original makes a NaN in a trial as well. If the port then parts from it, that is by
/// how it treats a NaN, and not by a domain that only it has.
fn has_left_domain(original: &Side, trial: usize) -> bool {
    use Op::*;
    let mut partial =
        original.program.iter().filter(|it| matches!(it.1.op, Sqrt | Rsq | Log2 | Asin | Acos));
    partial.any(|(value, _)| {
        let words =
            &original.evaluator.columns().words(value)[trial * original.team..][..original.team];
        words.iter().any(|&it| is_nan(it))
    })
}

/// How far a difference stands out from those of its nudged runs.
fn score(sides: &[Side; 2], &(sample, plain, _): &Difference, runs: std::ops::Range<usize>) -> f64 {
    // The judge blames a NaN of the port's that rounding often leaves in place.
    if is_nan(plain[PORT]) && f32::from_bits(plain[ORIGINAL]).is_finite() {
        let has_nan =
            |&run: &usize| sides[PORT].result(run, sample).is_some_and(|it| is_nan(it.bits));
        let lasting = runs.clone().filter(has_nan).count();
        if lasting < runs.len() && 4 * lasting > runs.len() {
            return FLEETING_NAN;
        }
    }
    let (apart, mut noise, mut is_moved) = (gap(plain[0], plain[1]), 0.0_f64, false);
    for run in runs {
        let Some(words) = results([(&sides[0], run), (&sides[1], run)], sample) else { return 0.0 };
        noise = noise.max((gap(words[0].bits, words[1].bits) - apart).abs());
        is_moved |= words.map(|it| it.bits) != plain;
    }
    if is_moved { apart.abs() / (3.0 * noise + 2.0) } else { apart.abs().max(EXACT) }
}
