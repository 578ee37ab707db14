//! Makes a new term an older one that it looks like, if the two are proved equal.

use super::{Term, Terms};
use crate::prove::equal::Given;
use ir::{Op, Value};
use std::cell::OnceCell;

/// The steps that proving a new term equal to one older term may take.
const MERGE_STEPS: u64 = 6_000;
/// After so many misses in a row, only a selection can still hide the first from what follows.
const MAX_MISSES: u32 = 12;
/// From so many inputs on, those that two terms depend on say little of whether they are related.
const MANY_INPUTS: u32 = 64;
/// How many operations down two such conditions must have an operand in common.
const NEARNESS: u32 = 4;
/// The wasted steps that each term which both sides compute makes up for.
const FORGIVEN_STEPS: u64 = 40;

impl Terms {
    /// Notes that the port computes a term of the original.
    pub fn meet(&mut self, term: Term) {
        self.facts_mut(term).is_met = true;
        self.wasted = self.wasted.saturating_sub(FORGIVEN_STEPS);
    }

    /// Tries to prove a new term equal to one that it looks like. The more that such tries have wasted,
    /// and the deeper that they are nested, the less they get.
    fn follow_hunch(&mut self, older: Term, new: Term) -> bool {
        let doubt = 2 * self.hunches + self.wasted / (4 * MERGE_STEPS);
        let steps = (MERGE_STEPS >> doubt.min(6)).min(self.steps_left() as u64);
        let before = self.steps;
        self.hunches += 1;
        let is_equal = self.within(steps, |terms| terms.equal(older, new, &Given::HUNCH));
        self.hunches -= 1;
        if !is_equal && self.is_port && steps < MERGE_STEPS {
            self.hurried.push(new);
        }
        self.wasted = match is_equal {
            true => self.wasted.saturating_sub(self.steps - before),
            false => self.wasted + if self.hunches == 0 { self.steps - before } else { 0 },
        };
        is_equal
    }

    /// An older term that is equal to a node, or else the node.
    pub(super) fn merge(&mut self, node: Value) -> Term {
        self.note(node, None);
        let facts = self.facts(node);
        match (facts.range.word(), facts.number) {
            _ if self.literal(node).is_some() => return node,
            (_, Some(number)) if number.is_exact() => {
                return self.constant(number.value as f32 + 0.0);
            }
            (Some(bits), _) => return self.word(bits),
            (_, Some(_)) => return node,
            _ if self.is_sketching => {
                self.sketched.insert(node);
                return node;
            }
            _ => {}
        }
        self.file(node)
    }

    /// A term that has not had its full chance to be merged gets it when it is next made.
    pub(super) fn revisit(&mut self, term: Term) -> Term {
        match self.is_sketching {
            false if self.sketched.remove(&term) => self.file(term),
            false if self.to_retry.remove(&term) => self.older_twin(term),
            _ => term,
        }
    }

    /// As [`older_twin`](Self::older_twin), and lets later terms find one that stays.
    fn file(&mut self, node: Term) -> Term {
        let is_condition = self.is_condition(node);
        let term = self.older_twin(node);
        if term == node {
            let facts = self.facts[node.index()].as_ref().expect("just noted");
            self.lookalikes.add(node, facts, is_condition);
        }
        term
    }

    /// The first older term that looks like one and is proved to be it, or else that one.
    fn older_twin(&mut self, term: Term) -> Term {
        let candidates = self.candidates(term);
        let operands = self[term].operands.iter().map(|&it| self.facts(it).misses);
        let misses = if candidates.is_empty() { 0 } else { 1 + operands.max().unwrap_or(0) };
        let choice = self.operands::<3>(term, Op::Select);
        let may_hide =
            choice.is_some_and(|it| it[1..].iter().any(|&it| self.facts(it).misses == 0));
        if misses > MAX_MISSES && !may_hide {
            self.hurried.push(term);
        } else if let Some(older) = candidates.into_iter().find(|&it| self.follow_hunch(it, term)) {
            let is_arithmetic = |it: Term| matches!(self[it].op, Op::Add | Op::Mul);
            let is_made_of_older = self[term].operands.iter().all(|&it| it < older);
            if is_arithmetic(term) && !is_arithmetic(older) && is_made_of_older {
                self.spellings.entry(older).or_insert(term);
            }
            return older;
        }
        self.facts_mut(term).misses = if self.is_port { misses } else { 0 };
        term
    }

    fn candidates(&mut self, term: Term) -> Vec<Term> {
        let (facts, is_condition) = (self.facts(term), self.is_condition(term));
        let near = OnceCell::new();
        let may_be = |other: Term| match self[term].op {
            _ if other >= term || self.settled[other.index()] != Some(other) => false,
            // What an atomic found is read from the atomic itself.
            op @ Op::Atomic(..) => self[other].op == op,
            _ if !is_condition => true,
            // Among the many conditions of a long shader, some have the same outcomes by chance.
            _ if facts.support.count_ones() < MANY_INPUTS => self.is_condition(other),
            _ => {
                let near = near.get_or_init(|| self.near(term, NEARNESS));
                let is_near = |it: &Term| near.binary_search(it).is_ok();
                self.is_condition(other) && self.near(other, NEARNESS).iter().any(is_near)
            }
        };
        let mut candidates = self.lookalikes.of(facts, is_condition, |it| self.facts(it), may_be);
        if let Some(bits) = facts.samples.constant().filter(|_| !self[term].operands.is_empty()) {
            candidates.insert(0, self.word(bits));
        }
        candidates
    }
}
