//! Finds a difference that the judge cannot see.
//!
//! After a noise function, any rounding changes a result beyond recognition, so the judge sets the sample
//! aside. The values before it still tell a slip from rounding.

use super::{
    ORIGINAL, PORT, Search, Trial,
    goals::Aim,
    side::{Kind, Side, gap, is_nan, results},
};
use crate::rounding::Run;
use ir::{Value, eval::Columns};
use rustc_hash::FxHashMap;
use std::slice::from_ref;

/// Results that are this many ULP apart differ in their third digit.
const FAR_ULPS: f64 = 16_384.0;
/// The nudged runs, and how many times what they move it a difference of two floats has to be.
const NUDGES: u8 = 8;
const CLEAR: f64 = 32.0;

/// The original's value at each open place, by the port's.
type Heads = FxHashMap<Value, Value>;

/// The widest gap between the numbers that the sides of a run put out, if both ended.
fn widest([original, port]: &[Side; 2]) -> Option<f64> {
    let words = original.samples(0).filter_map(|it| results([(original, 0), (port, 0)], it));
    let numbers =
        words.filter(|it| it[ORIGINAL].undefined.is_none() && !it.iter().any(|it| is_nan(it.bits)));
    let gaps = numbers.map(|it| gap(it[ORIGINAL].bits, it[PORT].bits).abs());
    (original.has_ended(0) && port.has_ended(0)).then(|| gaps.fold(0.0, f64::max))
}

impl Search<'_> {
    /// Whether the results of a trial are unstable and far apart, and only because the sides clearly differ
    /// at their open places.
    pub(super) fn is_masked(&mut self, trial: &Trial) -> bool {
        let mut heads = Heads::from_iter(self.goals.iter().filter_map(|goal| match goal.aim {
            Aim::Parting(theirs) => Some((goal.node, theirs)),
            _ => None,
        }));
        self.run_both(from_ref(trial), None);
        if widest(&self.pair.sides).is_none_or(|it| it <= FAR_ULPS)
            || self.compare(from_ref(trial))[0] > 1.0
        {
            return false;
        }
        self.keep_apart(&mut heads, trial);
        self.is_mended_by(&heads, trial)
    }

    /// Whether the port gives the original's very results, given its values.
    fn is_mended_by(&mut self, heads: &Heads, trial: &Trial) -> bool {
        let (world, [original, port]) =
            (self.space.world(from_ref(trial), self.team), &mut self.pair.sides);
        let mut turns = FxHashMap::from_iter(heads.values().map(|&it| (it, Vec::new())));
        self.steps += original.run(&*world, 1, None, &mut |value: Value, columns: &mut Columns| {
            turns.entry(value).and_modify(|it| it.push(columns.words(value).to_vec()));
        });
        let mut left =
            FxHashMap::from_iter(heads.iter().map(|(&ours, theirs)| (ours, turns[theirs].iter())));
        self.steps += port.run(&*world, 1, None, &mut |value: Value, columns: &mut Columns| {
            if let Some(words) = left.get_mut(&value).and_then(Iterator::next) {
                columns.words_mut(value)[..words.len()].copy_from_slice(words);
            }
        });
        widest(&self.pair.sides) == Some(0.0)
    }

    /// Keeps the places whose values differ by more than rounding moves them.
    fn keep_apart(&mut self, heads: &mut Heads, trial: &Trial) {
        let runs = Vec::from_iter([Run::Plain].into_iter().chain((0..NUDGES).map(Run::Nudged)));
        let trials = vec![trial.clone(); runs.len()];
        self.steps += self.pair.run(&*self.space.world(&trials, self.team), &runs);
        let [original, port] = &self.pair.sides;
        heads.retain(|&ours, &mut theirs| {
            let [a, b] = [(original, theirs), (port, ours)]
                .map(|(side, it)| side.evaluator.columns().words(it));
            (0..self.team).any(|lane| {
                let gaps = (lane..a.len()).step_by(self.team).map(|it| gap(a[it], b[it]));
                let plain = gap(a[lane], b[lane]);
                let moved = gaps.map(|it| (it - plain).abs()).fold(0.0, f64::max);
                match port.kind(ours) {
                    Kind::Float => plain.abs() > CLEAR * (moved + 2.0),
                    kind => kind == Kind::Integer && plain != 0.0 && moved == 0.0,
                }
            })
        })
    }
}
