//! The part of the graph in which two terms differ.

use super::{Lanes, Samples, Term, Terms};
use ir::Op;
use std::collections::BTreeMap;

/// The most operands of one term that count as near it.
const MAX_OPERANDS: usize = 4;
/// The most samples in which two conditions that are meant to be opposites agree, as they may at a tie.
const MAX_TIES: u32 = 6;

/// The terms that only one of two depends on, as far as they were followed.
pub struct Region {
    /// Latest first, each with the side that it belongs to.
    pub own: Vec<(Term, usize)>,
    /// The terms that those use and that both sides reach, latest first.
    pub shared: Vec<Term>,
}

/// How far a region reaches.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The most terms that are followed.
    pub terms: usize,
    /// The most of those that both sides compute.
    pub met: usize,
}

impl Terms {
    /// How likely it is that two terms were meant to be the same, from 0 to 128.
    pub fn likeness(&self, a: Term, b: Term) -> u32 {
        let (x, y) = (self.facts(a), self.facts(b));
        let [common, all] = [x.support & y.support, x.support | y.support].map(u128::count_ones);
        let shares = self[a].operands.iter().any(|it| self[b].operands.contains(it));
        let shape = 16 * u32::from(self[a].op == self[b].op) + 8 * u32::from(shares);
        if a == b {
            128
        } else {
            x.agreement(y).count_ones() + (48 * common).checked_div(all).unwrap_or(48) + shape
        }
    }

    /// Whether the samples show no difference between two terms, not even a small one or a tie.
    pub fn look_alike(&self, [a, b]: [Term; 2]) -> bool {
        let lanes = if self.is_condition(a) { Lanes::MAX } else { Samples::TRUTHFUL };
        !self.facts(a).agreement_within(self.facts(b), 1e-4) & lanes == 0
    }

    /// The opposite of a selection's condition, if that is what another condition looks like.
    pub fn opposite_like(&self, condition: Term, other: Term) -> Option<Term> {
        let agreeing = self.facts(condition).agreement(self.facts(other));
        self.opposites.get(&condition).copied().filter(|_| agreeing.count_ones() <= MAX_TIES)
    }

    /// A term and those at most `depth` operations below it, but for constants, in order.
    pub fn near(&self, term: Term, depth: u32) -> Vec<Term> {
        let (mut all, mut start) = (vec![term], 0);
        for _ in 0..depth {
            let end = all.len();
            for at in start..end {
                let operands = self[all[at]].operands.iter().take(MAX_OPERANDS);
                all.extend(operands.filter(|&&it| self.facts(it).support != 0));
            }
            start = end;
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Follows the operands of the terms within a scope whose operations `enters` accepts.
    pub fn region(
        &self,
        [a, b]: [Term; 2],
        mut scope: Scope,
        enters: impl Fn(Op) -> bool,
    ) -> Region {
        let mut region = Region { own: Vec::new(), shared: Vec::new() };
        // Taking the latest first, all that use a term have been seen before it is.
        let mut pending = BTreeMap::from([(a, 1)]);
        *pending.entry(b).or_default() |= 2;
        while let Some((term, sides)) =
            pending.pop_last().filter(|_| region.own.len() < scope.terms)
        {
            let is_met = self.facts(term).is_met;
            if sides == 3 || (is_met && scope.met == 0) {
                region.shared.push(term);
                continue;
            }
            scope.met -= usize::from(is_met);
            region.own.push((term, sides - 1));
            for &operand in self[term].operands.iter().filter(|_| enters(self[term].op)) {
                *pending.entry(operand).or_default() |= sides;
            }
        }
        region
    }
}
