//! Finds the terms that have the same samples as a new one.

use super::{Facts, Lanes, Samples, Term};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// The most terms that one term is held against, and the most of one key that are looked at.
const CANDIDATES: usize = 3;
const SCANNED: usize = 24;
/// The width of the cells in which sums of samples are filed. Rounding moves a sum far less.
const CELL: f32 = 1e-3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Words(u64),
    /// A condition's outcomes where comparisons are right.
    Outcomes(Lanes),
    Cell(i32),
}

#[derive(Default)]
pub struct Lookalikes(FxHashMap<Key, SmallVec<[Term; 2]>>);

/// A sum of floats in which no sample outweighs the others, in cells.
fn place(samples: &Samples) -> f32 {
    let bounded = |bits: u32| {
        let float = f32::from_bits(bits);
        if float.is_finite() { float / (1.0 + float.abs()) } else { 0.0 }
    };
    let weighted = samples
        .words
        .iter()
        .enumerate()
        .map(|(lane, &bits)| bounded(bits) * (1.0 + lane as f32 / 16.0));
    weighted.sum::<f32>() / CELL
}

/// The keys of a term, with its sum moved by some part of a cell.
fn keys(facts: &Facts, is_condition: bool, shift: f32) -> impl Iterator<Item = Key> {
    let outcomes = facts.samples.holds() & Samples::TRUTHFUL;
    let is_telling = is_condition && outcomes != 0 && outcomes != Samples::TRUTHFUL;
    let words = match is_telling {
        true => Key::Outcomes(outcomes),
        false => Key::Words(FxBuildHasher.hash_one(facts.samples.words)),
    };
    let cell = facts.is_float.then(|| Key::Cell((place(&facts.samples) + shift).floor() as i32));
    std::iter::once(words).chain(cell)
}

impl Lookalikes {
    pub fn add(&mut self, term: Term, facts: &Facts, is_condition: bool) {
        keys(facts, is_condition, 0.0).for_each(|key| self.0.entry(key).or_default().push(term));
    }

    /// The most promising first.
    pub fn of<'a>(
        &self,
        facts: &Facts,
        is_condition: bool,
        known: impl Fn(Term) -> &'a Facts,
        may_be: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let mut own = SmallVec::<[_; 4]>::from_iter(keys(facts, is_condition, -0.5));
        own.extend(keys(facts, is_condition, 0.5).skip(1));
        let filed = own.iter().filter_map(|key| self.0.get(key));
        let filed = filed.flat_map(|terms| terms.iter().rev().take(SCANNED).copied());
        let rated = filed.filter_map(|term| {
            let other = known(term);
            let lanes = facts.agreement(other).count_zeros();
            let inputs = (facts.support ^ other.support).count_ones();
            // Sixteen outcomes often agree by chance.
            let is_likely = if is_condition { lanes == 0 || inputs == 0 } else { lanes <= 1 };
            is_likely.then_some((inputs, lanes, term))
        });
        let mut rated = Vec::from_iter(rated);
        rated.sort_unstable();
        rated.dedup();
        rated.into_iter().map(|it| it.2).filter(|&it| may_be(it)).take(CANDIDATES).collect()
    }
}
