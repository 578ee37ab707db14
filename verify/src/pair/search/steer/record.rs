//! What steering has learnt of one comparison, and when that is enough.

use crate::pair::{
    inputs::Knob,
    search::watcher::{Seen, Test, bit},
};
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// An outcome is rare if no more than one in this many random inputs give it.
const RARE: u32 = 6;

pub struct Record {
    pub test: Test,
    /// How many of the first inputs gave each outcome.
    counts: [u32; 3],
    /// The outcomes that kept inputs give.
    kept: u8,
    /// Whether kept inputs lie on its threshold, or on a choice's rare side, where that bears on the
    /// results; and beside it.
    pub is_hit: bool,
    pub is_flanked: bool,
    /// The knobs that move its operands, and how often that was looked into.
    pub knobs: Vec<Knob>,
    pub surveys: usize,
}

impl Record {
    pub fn new(test: Test) -> Self {
        Self {
            test,
            counts: [0; 3],
            kept: 0,
            is_hit: false,
            is_flanked: false,
            knobs: Vec::new(),
            surveys: 0,
        }
    }

    /// Only random inputs are counted, since they tell what is rare.
    pub fn note(&mut self, seen: &Seen, is_kept: bool, is_counted: bool) {
        self.kept |= if is_kept { seen.outcomes } else { 0 };
        for (index, count) in self.counts.iter_mut().enumerate() {
            *count += u32::from(is_counted && seen.outcomes >> index & 1 != 0);
        }
    }

    /// Whether a comparison goes a way that matters to it and that no kept input goes.
    pub fn is_news(&self, seen: &Seen) -> bool {
        let known = self.kept;
        let unequal = bit(Less) | bit(Greater);
        let known = match seen.test {
            Test::Order => known,
            Test::Equality if known & unequal != 0 => known | unequal,
            Test::Equality => known,
            Test::Choice => known | bit(Equal),
            Test::Rounding | Test::Clamp => known | unequal,
        };
        seen.outcomes & !known != 0
    }

    pub fn goes_both_ways(&self) -> bool {
        match self.test {
            Test::Equality => self.kept & bit(Equal) != 0 && self.kept != bit(Equal),
            _ => self.kept.count_ones() > 1,
        }
    }

    pub fn is_settled(&self) -> bool {
        match self.test {
            Test::Choice => {
                self.kept | bit(Equal) == 7 && (self.is_hit || self.rare_outcome(0).is_none())
            }
            Test::Clamp => self.is_hit,
            Test::Equality => self.is_hit && self.goes_both_ways(),
            Test::Order | Test::Rounding => self.is_hit && self.is_flanked,
        }
    }

    /// Where no random input came, whatever has not happened `now` is rare.
    pub fn rare_outcome(&self, now: u8) -> Option<Ordering> {
        let [less, equal, greater] = self.counts;
        let outcomes = match self.test {
            Test::Equality => [(equal, Equal), (less + greater, Greater)],
            Test::Order | Test::Choice => [(less, Less), (greater, Greater)],
            Test::Clamp => [(equal, Equal); 2],
            Test::Rounding => return None,
        };
        let (count, outcome) =
            outcomes.into_iter().min_by_key(|&(count, it)| (count, now & bit(it)))?;
        (count * RARE <= less + equal + greater).then_some(outcome)
    }
}
