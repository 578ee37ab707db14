//! Proves terms equal where a condition holds, and where it does not.

use super::Given;
use crate::prove::terms::{Samples, Term, Terms};
use ir::{Op, Operands};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most terms that are made again under a condition.
const MAX_REGION: usize = 3_000;
/// The same while the original is read, when nothing yet shows where two terms stop differing.
const OWN_REGION: usize = 32;
/// How far from two terms a condition is looked for on a hunch.
const NEAR_REGION: usize = 12;

/// Makes terms again, knowing the values of some.
struct Restriction<'a> {
    given: &'a Given,
    /// What each term has become.
    known: FxHashMap<Term, Term>,
    /// The terms that may be looked into. The others are both sides', and stay as they are.
    open: FxHashSet<Term>,
}

impl Terms {
    pub(super) fn equal_by_cases(&mut self, a: Term, b: Term, given: &Given) -> bool {
        // Their operands have been held against each other already.
        let is_echo =
            self[a].op == self[b].op && self[a].op != Op::Select && self.operands_look_alike(a, b);
        let choice = if given.is_hunch && given.conditions.is_empty() && is_echo {
            None
        } else {
            self.first_choice([a, b], given)
        };
        let Some(condition) = choice else { return false };
        let opposite = self.not(condition);
        let mut cases = [condition, opposite].map(|it| given.and(self, it));
        // The case that the samples say least of is the likelier to fail.
        cases.sort_by_key(|it| (it.lanes & Samples::TRUTHFUL).count_ones());
        cases.iter().all(|case| self.equal(a, b, case) || self.is_impossible(case))
    }

    fn operands_look_alike(&self, a: Term, b: Term) -> bool {
        let looks_like =
            |x: Term, y: Term| self.facts(x).agreement(self.facts(y)).count_zeros() <= 1;
        self[a].operands.iter().all(|&x| self[b].operands.iter().any(|&y| looks_like(x, y)))
    }

    /// The latest condition by which only one of two terms chooses.
    fn first_choice(&mut self, terms: [Term; 2], given: &Given) -> Option<Term> {
        let limit = if given.is_hunch { NEAR_REGION } else { MAX_REGION };
        let region = self.region(terms, given.scope(limit), |op| !op.reads_neighbours());
        self.spend(region.own.len() / 4);
        let known = self.consequences(given);
        let choice = |term: Term| {
            let node = &self[term];
            let is_open = |it: &Term| {
                self.is_condition(*it) && self.literal(*it).is_none() && !known.contains_key(it)
            };
            let chooses = (node.op == Op::Select || !self.is_connective(term))
                && !node.op.reads_neighbours()
                && !matches!(node.op, Op::Defined(_));
            node.operands.iter().copied().find(is_open).filter(|_| chooses)
        };
        let shared = region.shared.iter().copied().filter(|&it| self[it].op == Op::Select).take(2);
        region.own.iter().map(|it| it.0).chain(shared).find_map(choice)
    }

    /// The terms whose values follow at once from what is given.
    fn consequences(&mut self, given: &Given) -> FxHashMap<Term, Term> {
        let mut known = FxHashMap::default();
        let mut pending = Vec::from_iter(given.conditions.iter().map(|&it| (it, true)));
        while let Some((condition, holds)) = pending.pop() {
            if self.literal(condition).is_some()
                || known.insert(condition, self.truth(holds)).is_some()
            {
                continue;
            }
            pending.push((self.not(condition), !holds));
            match (self[condition].op, &self[condition].operands[..], holds) {
                (Op::And, &[a, b], true) | (Op::Or, &[a, b], false) => {
                    pending.extend([(a, holds), (b, holds)])
                }
                (Op::IEqual, _, true) => {
                    if let Some((term, bits)) = self.with_literal(condition, Op::IEqual) {
                        known.insert(term, self.word(bits));
                    }
                }
                _ => {}
            }
        }
        known
    }

    /// Two terms as they are where `given` holds, as far as they differ.
    pub(super) fn restricted(&mut self, terms: [Term; 2], given: &Given) -> [Term; 2] {
        if given.conditions.is_empty() {
            return terms;
        }
        let known = self.consequences(given);
        // An arm that is not taken would make the other side's terms look shared.
        let mut restriction =
            Restriction { given, known: known.clone(), open: FxHashSet::default() };
        let terms = terms.map(|it| restriction.apply(self, it));
        let limit = if self.is_port { MAX_REGION } else { OWN_REGION };
        let region = self.region(terms, given.scope(limit), |op| !op.reads_neighbours());
        self.spend(region.own.len() / 4);
        let mut restriction =
            Restriction { given, known, open: region.own.iter().map(|it| it.0).collect() };
        terms.map(|it| restriction.apply(self, it))
    }
}

impl Restriction<'_> {
    fn apply(&mut self, terms: &mut Terms, term: Term) -> Term {
        if let Some(&known) = self.known.get(&term) {
            return known;
        }
        let (op, operands) = (terms[term].op, terms[term].operands.clone());
        let is_open = (terms.is_connective(term) || self.open.contains(&term))
            && !op.reads_neighbours()
            && !terms.is_spent();
        let result = match (op, &operands[..]) {
            (Op::Select, &[condition, yes, no])
                if let Some(holds) = self.outcome(terms, condition) =>
            {
                self.apply(terms, if holds { yes } else { no })
            }
            (Op::Defined(_), &[holds, value]) if is_open && terms.implies(self.given, holds) => {
                self.apply(terms, value)
            }
            _ if is_open => {
                let new = Operands::from_iter(operands.iter().map(|&it| self.apply(terms, it)));
                let term = if new == operands { term } else { terms.make(op, &new) };
                if terms[term].op == Op::Select {
                    term
                } else {
                    let chosen = terms.chosen(term, self.given);
                    chosen.or_else(|| terms.guarded_root(term, self.given)).unwrap_or(term)
                }
            }
            _ => term,
        };
        self.known.insert(term, result);
        result
    }

    fn outcome(&mut self, terms: &mut Terms, condition: Term) -> Option<bool> {
        let condition = self.apply(terms, condition);
        terms.literal(condition).map(|bits| bits != 0)
    }
}
