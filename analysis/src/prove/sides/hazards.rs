//! The places where a port computes a value of the original, and then may spoil it: its language
//! leaves the result undefined, or clamps a conversion short of where Direct3D does.
//!
//! These need no search, and each would hide all that follows it. So one reading passes over them all.

use super::{ORIGINAL, PORT, Sides};
use crate::prove::{Place, Role, terms::Term};
use ir::{Convertible, Op, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Hazards {
    /// The port's nodes that may be passed over.
    suspects: FxHashSet<Value>,
    /// Those that were, each with the term that it was taken to be.
    passed: BTreeMap<Value, (Term, Role)>,
}

impl Hazards {
    /// The terms that nodes were taken to be.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.passed.values().map(|it| it.0)
    }
}

impl Sides<'_> {
    /// Has later readings pass over the hazards among some terms, and says whether one is in sight.
    pub fn suspect_hazards(&mut self, terms: &FxHashSet<Term>) -> bool {
        let nodes = self.logs[PORT].iter().filter(|it| terms.contains(&it.1));
        self.hazards.suspects = nodes.map(|it| it.0.value).collect();
        terms.iter().any(|&it| self.hazard(it).is_some())
    }

    /// The places that readings have passed over.
    pub fn passed_hazards(&self) -> impl Iterator<Item = Place> {
        self.hazards.passed.iter().map(|(&ours, &(term, role))| {
            let word = self.terms.word_of(term);
            let theirs = self.logs[ORIGINAL].iter().find(|it| it.1 == term || Some(it.1) == word);
            Place::of(self.programs, [theirs.map(|it| it.0.value), Some(ours)], role)
        })
    }

    /// The term of a node, without its hazard if that is to be passed over.
    pub(super) fn past_hazard(&mut self, side: usize, value: Value, term: Term) -> Term {
        let may_pass =
            side == PORT && !self.terms.is_sketching && self.hazards.suspects.contains(&value);
        let Some(hazard) = may_pass.then(|| self.hazard(term)).flatten() else { return term };
        self.hazards.passed.insert(value, hazard);
        hazard.0
    }

    /// The original's term that one of the port's is, but for a hazard.
    fn hazard(&self, term: Term) -> Option<(Term, Role)> {
        let (value, role) = match self.terms[term].op {
            Op::Defined(hazard) => (self.terms[term].operands[1], Role::Undefined(hazard)),
            op @ (Op::IMin | Op::UMin) => {
                let (value, limit) = self.terms.with_literal(term, op)?;
                (Convertible::limits().contains(&limit).then_some(value)?, Role::Value)
            }
            _ => return None,
        };
        // Where the original has a hazard too, their conditions may differ for another place's sake.
        let is_own = term > self.first_of_port && !self.granted.contains_key(&value);
        (is_own && self.terms.facts(value).is_met).then_some((value, role))
    }
}
